"""Values, operation declarations, errors and settings. No I/O."""
