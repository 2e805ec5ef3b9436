"""Project memory for coding agents and the people beside them."""

__version__ = "0.1.0"
