"""The file of what was learned. It is apart from the notes, since hooks write to it often and wait for no sync."""

from pathlib import Path

from postil.store.cache_db import CacheDatabase
from postil.store.home import Home

_TABLES = (
    # `program` is what a command must run for a row to matter to it. `data` is JSON.
    """CREATE TABLE IF NOT EXISTS pitfalls (
        id TEXT PRIMARY KEY, program TEXT NOT NULL, seen_at REAL NOT NULL, data TEXT NOT NULL)""",
    """CREATE TABLE IF NOT EXISTS session_records (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, updated_at REAL NOT NULL, branch TEXT,
        data TEXT NOT NULL)""",
    "CREATE INDEX IF NOT EXISTS session_records_by_time ON session_records (updated_at, branch)",
    # `field` says which part of the record holds the term.
    """CREATE TABLE IF NOT EXISTS session_terms (
        term TEXT, field INTEGER, record INTEGER, PRIMARY KEY (term, field, record)) WITHOUT ROWID""",
    "CREATE INDEX IF NOT EXISTS session_terms_by_record ON session_terms (record, field)",
    """CREATE TRIGGER IF NOT EXISTS drop_session_terms AFTER DELETE ON session_records
        BEGIN DELETE FROM session_terms WHERE record = old.number; END""",
    # The ids of what the user has dismissed, which is then never learned again.
    "CREATE TABLE IF NOT EXISTS dismissed (id TEXT PRIMARY KEY) WITHOUT ROWID",
    # The ids of what the user has deleted, which may be learned again but is not imported again.
    "CREATE TABLE IF NOT EXISTS deleted (id TEXT NOT NULL UNIQUE)",
)


def open_learned(home: Home, folder: Path) -> CacheDatabase:
    """Return the database in a project's folder. Its file is made by the first use."""
    return CacheDatabase(home, folder / "learned-1.db", *_TABLES)
