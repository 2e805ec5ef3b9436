"""Documents in, sections out: each with a title, a summary and the names it mentions."""
