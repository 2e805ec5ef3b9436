"""Keeping the index of a work tree true to its files."""
