"""What the optional layers keep beside the index of a work tree. All of it can be rebuilt."""
