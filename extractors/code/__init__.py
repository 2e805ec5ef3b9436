"""Extracting symbols from source code. A language is a row in `languages`, a file in `queries` and a test fixture."""
