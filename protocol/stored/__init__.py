"""What users keep. These types are the notes format."""
