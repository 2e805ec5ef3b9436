"""Sessions and tasks: who is working on what."""
