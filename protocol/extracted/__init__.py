"""The types that the extractors produce."""
