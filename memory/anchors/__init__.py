"""Anchors tie notes to files, symbols and lines, and find them again as the code changes.

**Baselines.** An `Anchor` is a path, perhaps a symbol's name, and a `Baseline`: the code as it was when the note was
written or last confirmed. A baseline holds the commit, the file's digest, and either the symbol's fingerprint or a
sample of the file's lines. One on lines has that sample, their text, and hashes of the lines around them.
A baseline also lists the *look-alikes* that existed then, so that none is later mistaken for the
anchored code. What could not be found when the note was written is stored with no baseline.

**Resolution on reading.** Editing code never rewrites an anchor. Each read compares the baseline with the request's
snapshot and gives a `Location`, so a revert or a change of branch restores an anchor by itself. There are four states:

- `current`: found, with the same code. It may have been moved, renamed or reformatted. A file that is found is
  always current.
- `changed`: found, with other code.
- `missing`: not found. A doubtful match counts as none, since a note on the wrong code is worse than a lost one.
  Such matches are offered as `candidates`.
- `unknown`: its file cannot be read or parsed, its name fits several symbols, or there are candidates and the clone
  lacks the history that would choose among them.

**The order of attempts**, cheapest first:

1. The file of a symbol or of lines has the baseline's digest, or an anchored file or folder exists (`resolver.py`).
2. An earlier result is cached and still valid (`resolver.py`).
3. `locating.py` chooses by the kind of anchor:
   - A symbol with a baseline is looked for by name and signature in its own file, then by its code in the commit
     in which it left, and so on up to the work tree (`matching/symbols.py`).
   - A symbol with no baseline is looked up by name, in its own file and then everywhere (`names.py`).
   - A file is followed by its lines in the commit that deleted it, and a folder by its files (`matching/files.py`,
     `matching/folders.py`).
   - Lines are followed to their file in the same way, and then within it by the lines around them (`lines/`).

**Caches.** They are in memory, and each entry records what it depends on.

- A location is keyed on the anchor's hash. It is valid while the original file and the file where the anchor was found
  are unchanged. A missing anchor could reappear anywhere, so its entry is valid only until any file changes.
  `unknown` is never cached.
- The anchors that may have moved into a file are keyed on its path, and are valid until that file or an anchored note
  changes (`by_file.py`).
- File contents, parsed symbols, git's answers and what a symbol became in each commit belong to the snapshot's
  `FileCache`.

`placing.py` and `baseline.py` make anchors. The weights and thresholds are in `ranking/anchor_thresholds.py`.
"""
