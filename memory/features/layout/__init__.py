"""A folder's layout: its parts, entry points and documents, from the listing and a few small files.

Nothing here needs the index or a parser, so a hook can afford it. `code/folder_map.py` adds what the index knows.
"""
