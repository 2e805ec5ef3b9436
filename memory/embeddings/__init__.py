"""Embeddings: finding notes, pages and documents by what they mean."""
