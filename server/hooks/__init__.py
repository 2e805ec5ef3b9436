"""`postil hook HOST`: a short-lived process that reads one event of a coding agent and prints at most one reply.

The agent waits for every hook. So the event is handed to a running `postil mcp` if there is one, and otherwise each
module here is imported only when the event turns out to need it. What differs between hosts is in `server.hosts`.
"""
