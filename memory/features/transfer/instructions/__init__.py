"""Instructions files such as AGENTS.md, read as rules and notes."""
