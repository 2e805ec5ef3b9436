"""Finds an anchor again once its code has changed.

For a symbol, `symbols.py` gathers the old and the present symbols, from the files that pass `prefilter.py`. Then
`successor.py` decides among them, with the measures in `scoring.py`. `files.py` follows files and folders.
"""
