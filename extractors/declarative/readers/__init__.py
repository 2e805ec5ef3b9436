"""A reader for each declarative format that is not a tree of settings."""
