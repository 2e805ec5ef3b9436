"""Reading code for an agent: `read_code`.

`reading` is the handler. `refs` tells what a `ref` may mean, and `finding` tries each meaning with a `lookup` in the
index. There `names` tells which symbol a name means, `passages` cuts the source, and `outlines` nests a file's entries.
`uses` adds who uses a symbol, and `shown_notes` its notes. `related_tests` chooses among what `reaching_tests` and
`paired_tests` find. `folder_map` describes a folder. `history` adds the commits, of the lines that `committed_lines`
finds.
"""
