"""Judging the symbols, paths, targets and settings that a document mentions. Lines count from 0, except in findings."""
