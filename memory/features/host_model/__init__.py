"""Help from the host's model: what it is asked, and what is made of its replies."""
