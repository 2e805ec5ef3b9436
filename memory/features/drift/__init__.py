"""Finding drift: notes, documents and instruction files that the code has left behind.

A mention is reported only if git shows that its target existed and was removed, and the project no longer has it. So a
name that the project never defined is never a finding, whether it is a library's, the reader's or a typo.

- `commit_diffs` reads what each commit removed, without parsing: words of code, and paths.
- `repo_facts` indexes those removals, and knows the words and the files that the project has now.
- `mentions` matches a document against both. Only then are old versions parsed, to see that a word was a definition.
- `renames` follows a removed symbol or path to its successor. If that is certain, `fixing` can write it in.

Notes need no history: they are reported when their anchors have changed or gone.
"""
