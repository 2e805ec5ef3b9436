"""The index of the project's commits.

Each commit is read from git once, and stored under its id (`reading.py`). Those that are ancestors of `HEAD` are then
packed into a `CommitView` (`packing.py`), which is all that a search reads. A new commit, a rebase or another branch
therefore costs the commits that are new, and one packing. `index.py` says when that is done.
"""
