"""Finds an anchor again once its code has changed.

A successor appears when the original goes. So code is followed along the route of commits from the baseline to the work
tree, and where it leaves its place, only that one *step* is searched (`steps.py`). A twin from an earlier step or a
later one is never taken, and is only offered (`candidates.py`).

`symbols.py` takes a symbol along the route. For one step, `gathering.py` collects the old and the new symbols of the
files that pass `prefilter.py`, and `successor.py` decides among them, with the measures in `scoring.py`. `files.py`
and `folders.py` follow paths.
"""
