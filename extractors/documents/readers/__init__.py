"""The block structure of each text format, as an `Outline`."""
