"""The Model Context Protocol, on the official SDK."""
