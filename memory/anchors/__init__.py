"""Tying notes to files and symbols, and finding those again as the code changes."""
