"""Anchors on lines that no symbol takes, as in a style sheet, a template or a script's top level.

A line has no name, so it is known by its text and by the lines around it. `excerpt.py` reduces those to hashes, which
the baseline stores. `alignment.py` pairs the lines that two versions of a file share, and `edits.py` finds what an
unpaired line was edited into. `following.py` does both for each version of the file, and `locating.py` describes the
result.
"""
