"""What the extractors produce."""
