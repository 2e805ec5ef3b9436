"""`postil bench`."""
