"""Markdown pages that people edit by hand. The files are the truth."""
