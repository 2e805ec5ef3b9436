"""The transports: the command line, hooks, MCP, JSON-RPC with LSP, and the panel's HTTP.

Each decodes a request, calls `memory.service` and encodes the result. Decisions about notes or ranking belong below.
"""
