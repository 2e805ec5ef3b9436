"""What an editor asks about a file: its notes, its symbols and their mentions. Unsaved edits count."""
