"""Readers for the stores of other memory plugins. None of them writes."""
