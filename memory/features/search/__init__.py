"""Answering `query_memory`.

`intent` reads what the query asks for, `sources` fetches each type of hit, and `answer` puts them together. Hits in
code and documents come from `files`, which ranks with `ranker` and checks each citation against the disk.
"""
