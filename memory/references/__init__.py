"""Working out what the names in a project's code mean, with no build and no language server.

`facts` keeps what each file says by itself. `codebase` is the set of files as one version of the index has them, and
`modules` finds what an import names there. `resolver` evaluates a file's expressions to the `values` that they may
have, and `verdicts` says whether a use means a given symbol. Nothing that joins two files is stored.
"""
