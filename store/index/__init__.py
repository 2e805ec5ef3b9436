"""The index of one work tree. It is disposable: all of it can be made again from the files."""
