"""What reaches a prompt."""
