"""Every number that decides the order of code and documents. `postil query --explain` prints the parts."""

from postil.protocol.extracted.records import Role

FEATURES = {
    # Features of the file. Each runs from 0 to 1, except its size.
    "file words": 3.2,  # BM25F, over the best file's
    "file name": 1.75,  # how much of the file's name the query covers
    "folder": 3.5,  # the share of the query in its folders' names
    "defines identifier": 1.25,  # an identifier in the query is defined here
    "uses identifier": 0.75,
    "its test": 0.9,  # the file words of the test that shares its name
    "file size": 0.22,  # the logarithm of its word count
    # Features of the entry, which is a symbol or a section.
    "entry words": 1.1,  # BM25, over the best entry's
    "best line": 1.4,  # the share of the query on one line, over the best line's
    "best passage": 1.6,  # the same for four lines
    "entry name": 0.8,  # the share of the query in its name
    "phrase": 3.0,  # it holds the query word for word
    # The query is the entry's name.
    "test title": 18.0,  # as in `it("rounds a half up", ...)`
    "exact name": 24.0,
    "name's words": 18.0,  # in any order or case
    "name's stems": 6.0,
    "qualifier": 8.0,  # `Cart.total` rather than any `total`
    "path": 24.0,  # the query is the path of its file
    # Penalties.
    "lesser namesake": -1.5,  # for each step below a full definition: a prototype, a variable, a field, a key
    "outside any symbol": -0.7,
    "same file again": -1.5,  # for each better hit in its file
}

STEPS_DOWN = {
    **dict.fromkeys(("constructor", "property", "variable", "module", "table", "query", "resource", "target"), 1),
    "field": 4,
    "key": 5,
}
"""How far a kind stands below a function or a type of the same name. A change takes a new index format."""
DECLARATION_STEPS_DOWN = 2
"""The same for a prototype."""

ROLES = {
    Role.SOURCE: 0.0,
    Role.HEADER: -0.4,
    Role.RESOURCE: -2.0,
    Role.EXAMPLE: -3.0,
    Role.FOREIGN: -3.0,
    Role.TEST: -8.0,
    Role.DOC: -5.0,
    Role.HISTORY: -8.0,
    Role.UNREAD: 0.0,  # It is never ranked.
}
"""What a file's role adds to its score."""
MIN_TEST_FILE_WORDS = 0.3
"""The "file words" that a test needs before it counts for the file that it tests."""
ASKED_ROLE = 0.5
"""Replaces the role's penalty when the query asks for a test, an example or a document."""

# BM25F. Lengths are fixed, not the project's averages, so that a file's postings depend on that file alone.
K1 = 2.0
FILE_B, FILE_WORDS = 0.4, 1200
ENTRY_K1, ENTRY_B, ENTRY_LINES = 1.2, 0.4, 25
NAME_FIELD, FOLDER_FIELD, FILE_NAME_FIELD = 3.0, 2.0, 10.0

# The weights of a query's terms. A plain word weighs 1.
VAGUE_VERB = 0.3
JOINED_NEIGHBOURS = 0.4
CJK_BIGRAM = 0.6
SYNONYM = 0.9
UNKNOWN_CJK_BIGRAM = 0.3  # a further factor, when no text holds it

MIN_QUERY_SHARE = 0.3
"""If no file holds this share of the query's weight, the answer is empty."""

ANSWERING_SHARE = 0.8
"""A test or a document answers the query if one passage holds this share of it, and as much as any code does."""
RESERVED_RANK = 3
"""The best answering test or document comes no lower than this."""
