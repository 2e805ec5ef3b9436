"""Reading code for an agent: `read_code`.

`refs` tells what a `ref` may mean, and `names` which symbol a name does. `passages` chooses the lines to show, and
`outlines` nests a file's entries. `uses` and `reaching_tests` add who uses a symbol, and `shown_notes` its notes.
`reading` is the handler, which puts these together.
"""
