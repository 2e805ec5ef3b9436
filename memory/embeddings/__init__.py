"""Embeddings, for finding notes, pages and documents by what they mean.

A process has at most one `Embedder` (`active.py`), which loads a model that runs either here (`local.py`) or behind an
HTTP endpoint (`endpoint.py`). Each project keeps a table of vectors for each corpus, and updates it in the background
(`vectors.py`). While embeddings are off, only `active.py` and `texts.py` are imported.
"""
