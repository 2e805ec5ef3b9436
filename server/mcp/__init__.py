"""`postil mcp`: the agent's tools over the Model Context Protocol, on the official SDK."""
