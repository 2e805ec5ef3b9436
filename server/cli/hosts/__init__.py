"""Coding agents that `postil setup` connects by editing their settings files."""
