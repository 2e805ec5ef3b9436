"""Judging the symbols, paths and modules that a document mentions. Lines count from 0, except in findings."""
