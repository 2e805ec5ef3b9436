"""Predicting what a shell command would do from its text. A program is a row in `programs`, `paths` or `wrappers`."""
