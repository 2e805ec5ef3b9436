"""Learning from commands and what they print, with no model and no knowledge of any one tool."""
