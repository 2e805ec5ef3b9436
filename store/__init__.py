"""All SQL, and where things are kept."""
