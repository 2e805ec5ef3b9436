"""Formatting values as the text that models and people read. Features and transports share these functions."""
