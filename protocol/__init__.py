"""The value types, operation declarations, errors and settings that every layer shares. Nothing here does I/O."""
