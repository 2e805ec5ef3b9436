"""Everything that Postil keeps on the disk: all of its SQL, and the layout of its home folder."""
