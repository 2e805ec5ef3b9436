"""`postil serve`: JSON-RPC and LSP on standard input and output."""
