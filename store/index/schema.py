"""The index's tables, and the parts of SQL that its queries share."""

from functools import cache

from postil.protocol.extracted.records import CODE_ROLES, DOCUMENT_ROLES, FORMAT, SEARCHED_ROLES, Role

FILE_NAME = f"index-{FORMAT}.db"
ENTRY_BITS = 20
"""An entry's id is its file's id, then this many bits for its position in the file."""
BLOCK_BITS = 16
"""A block's id is its segment's id, then this many bits for its position in the segment."""

TABLES = (
    # A row is one version of a file, and its id is never used again: a cache keyed by id cannot go stale.
    """CREATE TABLE files (
        id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL UNIQUE, digest INTEGER NOT NULL,
        stamp INTEGER NOT NULL, role INTEGER, entries INTEGER NOT NULL, indexed_at REAL NOT NULL, problem TEXT,
        legacy_encoding TEXT, has_text INTEGER NOT NULL)""",
    "CREATE INDEX unread_files ON files (problem, path) WHERE problem NOT NULL",
    "CREATE TABLE texts (file INTEGER PRIMARY KEY, packed BLOB NOT NULL)",
    "CREATE TABLE postings (file INTEGER PRIMARY KEY, traits BLOB NOT NULL, postings BLOB NOT NULL)",
    "CREATE TABLE positions (file INTEGER PRIMARY KEY, positions BLOB NOT NULL)",
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, qualified_name TEXT NOT NULL, name_key INTEGER NOT NULL,
        standing INTEGER NOT NULL, packed BLOB NOT NULL)""",
    "CREATE INDEX entries_by_name ON entries (name_key)",
    "CREATE TABLE mentions (entry INTEGER, name TEXT, PRIMARY KEY (entry, name)) WITHOUT ROWID",
    "CREATE INDEX mentions_by_name ON mentions (name)",
    # A segment is the postings of a range of file ids, sorted by term and cut into blocks by a term's top bits.
    """CREATE TABLE segments (
        id INTEGER PRIMARY KEY AUTOINCREMENT, last_file INTEGER NOT NULL, size INTEGER NOT NULL,
        bits INTEGER NOT NULL, dead BLOB NOT NULL)""",
    "CREATE TABLE segment_files (segment INTEGER PRIMARY KEY, traits BLOB NOT NULL)",
    "CREATE TABLE blocks (id INTEGER PRIMARY KEY, postings BLOB NOT NULL)",
    "CREATE TABLE scanned (folder TEXT PRIMARY KEY)",
)


@cache
def role_condition(roles: frozenset[Role]) -> str:
    """Build the SQL condition that a row of `files` has one of these roles."""
    return f"role IN ({', '.join(str(role.value) for role in sorted(roles))})"


IS_CODE = role_condition(CODE_ROLES)
IS_DOCUMENT = role_condition(DOCUMENT_ROLES)
IS_SEARCHED = role_condition(SEARCHED_ROLES)
IS_UNDER = "(:folder = '' OR path = :folder OR path > :folder || '/' AND path < :folder || '0')"
"""That a row of `files` is, or lies in, the parameter `folder`. `0` is the character after `/`."""
