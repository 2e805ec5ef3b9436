"""Tokenising and scoring, as functions of their arguments."""
