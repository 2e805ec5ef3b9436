"""Standard LSP, on pygls. Each feature converts its parameters, calls `memory` and converts the result back.

Here "the editor" is the LSP client, and a `client` in the code is always a request into `memory.service`.
"""
