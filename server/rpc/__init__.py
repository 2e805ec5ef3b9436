"""`postil serve`: the sidecar, which speaks JSON-RPC and LSP on standard input and output.

`connection.py` explains in what order, and on which threads, messages are handled.
"""
