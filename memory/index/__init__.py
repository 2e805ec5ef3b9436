"""Keeping the search index of a work tree true to its files. `indexer` has the model."""
