"""Writing, changing and finding notes and rules."""
