"""Reading which names a file uses, and what it says about their types.

A language is a row in `rules.py` and a file in `queries/`. `captures.py` lists the captures.
"""
