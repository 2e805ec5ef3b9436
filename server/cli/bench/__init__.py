"""`postil bench`: measure indexing and search on a project."""
