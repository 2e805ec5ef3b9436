"""Project memory for coding agents and the people beside them."""

__version__ = "0.2.0"
