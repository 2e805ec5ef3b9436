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

SCORE_SPREAD, REPORT_SPREAD = 10.0, 3.0
"""A hit this many points behind the best scores 1/e of it, for a short query and for a bug report."""

MIN_QUERY_SHARE = 0.3
"""If no file holds this share of the query's weight, the answer is empty."""

ANSWERING_SHARE = 0.8
"""A test or a document answers the query if one passage holds this share of it, and as much as any code does."""
RESERVED_RANK = 3
"""The best answering test or document comes no lower than this."""

# Bug reports. The two tables are fitted, and a file's score is the logarithm of its odds of being the one to change.
REPORT_FILES = {
    # What the report points at. Each runs from 0 to 1.
    "traceback": 1.6,  # 1 for the innermost frame in the project, 1/2 for the next, and so on
    "named file": 1.4,
    "named module": 0.8,
    "named symbol": 1.0,
    "quoted message": 0.9,  # the report repeats one of its strings
    "copied from": 12.0,  # the whole text is a piece of it
    # Its words, each over the best source file's.
    "file words": 0.3,  # BM25F
    "title words": 0.35,
    "path words": 0.4,
    "entry words": 0.4,  # BM25 of its best entry, in which rare words count twice over
    "best passage": 0.85,
    "entry name": 1.0,
    "likely entries": 0.5,  # the logarithm of its entries' odds under REPORT_ENTRIES, over the best file's
    "large file": -0.75,  # the logarithm of its size, beyond LARGE_FILE_WORDS
    # History.
    "commit history": 1.85,
    "closest commit": 1.4,
    "role": 1.0,  # times REPORT_ROLES
}
"""What orders the files."""
REPORT_ENTRIES = {
    "traceback": 1.5,
    "cited line": 6.0,  # the only frame, on the first line, as in a compiler's message; not fitted
    "named symbol": 1.0,
    "quoted message": 0.6,
    "entry words": 2.9,
    "best passage": 1.7,
    "entry name": 1.4,
    "entry length": 0.6,  # for each doubling
    "function": 1.2,  # rather than a type, a value or loose lines
}
"""What orders the entries of one file."""
ENTRY_GAP = 0.5
"""The share of an entry's gap to its file's best that is taken off the file's score."""
SAME_FILE_AGAIN = -0.4
"""The same for each better entry in its file."""
WORDS_FOR_ENTRIES = 3.0
"""The further weight of "file words" while files are shortlisted."""

REPORT_ROLES = {
    Role.SOURCE: 0.0,
    Role.HEADER: -1.5,
    Role.RESOURCE: -3.0,
    Role.EXAMPLE: -4.0,
    Role.FOREIGN: -4.0,
    Role.TEST: -5.5,
    Role.DOC: -5.0,
    Role.HISTORY: -6.5,
    Role.UNREAD: 0.0,
}
REPORT_ASKED_ROLE = 0.0
"""Replaces the role's penalty when the title is about a test, an example or a document."""
NAMED_FILE_ROLE = 0.6
"""The share of its role's penalty that is left for a file that the report names."""

# A report's terms. A word counts 1 each time that it stands in the prose, up to REPEATS_K1 + 1 in all.
TITLE_WORD, PASTED_WORD, REPEATS_K1 = 2.0, 0.5, 8.0
HALF_WEIGHT_TERMS = 35  # a term that first appears after this many others weighs half
UNNAMED_WORD = 0.4  # a factor, for a word that is in no symbol's or file's name
REPORT_MATCH = 0.6  # the share of a short query's least match that is enough for an answer
GOOD_SHARE = 0.3  # if no file holds this share of the report, its words count for less
REPORT_B, LARGE_FILE_WORDS = 0.85, 3000

# The names that it holds. One that is written in the prose, with its class, weighs 1.
BARE_NAME, PASTED_NAME, NAMED_FIELD = 0.8, 0.4, 0.5
NAMESAKES_POWER = 0.7  # of the count of files that define it, by which a bare name's weight is divided
SURE_POINTER = 0.8  # a frame, name or quotation of this weight is by itself good reason to think of its file
MAX_FRAMES_AS_PATHS = 2  # so few frames are places that the reporter points at, and count as named files too

# A quoted word counts 1, plus half of its rarity.
CHANCE_QUOTE, SURE_QUOTE = 5.0, 12.0

# History.
VOTING_COMMITS, MAX_COMMIT_FILES = 60, 50
VOTE_POWER = 3  # of a commit's score over the best one's
GOOD_COMMIT_SCORE = 15.0  # a best commit that scores less is measured against this
COMMIT_HALF_LIFE, OLD_COMMIT = 400, 0.7  # a commit's score fades to OLD_COMMIT, by half in so many later commits
POINTING_VOTE = 0.5  # a file with such a vote is a result even if it shares no word with the report
SIMILAR_FIX_SCORE = 50.0  # the best commit is named to the reader from this score on
SAME_FIX_SHARE = 0.4  # or if it holds this share of the report, which is also good reason to think of its files
