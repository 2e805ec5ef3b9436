"""What Postil does for a request. A feature is a set of functions of a `Request`, and keeps no state of its own."""
