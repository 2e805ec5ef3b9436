"""What an editor shows beside a file, true of its unsaved text."""
