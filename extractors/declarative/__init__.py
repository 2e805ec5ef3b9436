"""Symbols of files that declare things: schemas, settings, build targets and infrastructure."""
