"""Extracting sections from documents, each with a title, a summary and the names that it mentions."""
