"""Preparing a text file that is not a document: what of it is parsed, what is searched, and what may be shown."""
