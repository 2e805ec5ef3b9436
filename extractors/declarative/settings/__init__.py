"""Settings files. Each format is read into one kind of tree, whose keys become symbols."""
