"""What Postil does, whichever way a request came in."""
