"""Notes, documents and instruction files that the code has left behind."""
