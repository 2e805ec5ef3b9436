"""Adds the types that the TypeScript compiler infers to the signatures in search results.

`inferrer.py` runs the compiler in the background on the files that `targets.py` chooses, and caches the types.
`types.py` puts them into results, if `freshness.py` finds that they are still current.
"""
