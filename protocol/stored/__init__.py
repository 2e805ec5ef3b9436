"""The types of what users keep. They are stored by field name, and together they are the notes format."""
