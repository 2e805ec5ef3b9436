"""Extracting facts from text: symbols from code, sections from documents and effects from shell commands."""
