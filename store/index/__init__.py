"""The index of one work tree. All of it can be rebuilt from the files."""
