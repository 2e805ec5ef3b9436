"""A project's notes and pages as a process holds them: the open stores, and the indexes over them."""
