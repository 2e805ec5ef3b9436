"""What a change puts at risk: `postil impact`.

`revisions` turns what the user typed into two versions, and `files` reads the files that differ between them.
`symbols` compares their symbols. `effects` finds the callers and documents of each change, with `mentions` for what
has no definition to resolve to. `tests` chooses the tests to run, and `notes` the notes. `report` puts these together.
"""
