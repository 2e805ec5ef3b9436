"""Answering `query_memory`."""
