"""Scoring notes and pages, and deciding what to recall."""
