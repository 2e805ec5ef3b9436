"""Readers for the stores of other memory plugins. None of them writes to a store.

Several plugins share a name, so each module is named after the plugin's author.
"""
