"""The `panel/*` operations: what the panel needs beyond the public ones. None of them counts as reading a note."""
