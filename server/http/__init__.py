"""The panel over HTTP, on loopback."""
