"""Judging what a document mentions."""
