"""Scoring code and documents."""
