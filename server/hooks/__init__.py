"""`postil hook`: one event of a coding agent, answered by a process that lives for a moment."""
