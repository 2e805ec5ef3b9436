"""Ranking the code for a bug report. A report's parts say different things, so each is read and weighed apart."""
