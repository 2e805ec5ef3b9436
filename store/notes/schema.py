"""The tables of a notes file, and creating, checking and migrating one."""

import os
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from postil.protocol.errors import NewerFormat, StoreDamaged
from postil.store.database import Connection, Database
from postil.store.files import create_file, writing

TABLES = (
    # Each write takes a new `seq`, which is how other processes find what has changed. `data` is JSON.
    "CREATE TABLE notes (seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, data TEXT NOT NULL)",
    "CREATE TABLE tasks (seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, data TEXT NOT NULL)",
    "CREATE TABLE sessions (seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, data TEXT NOT NULL)",
    "CREATE TABLE accepted (seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, data TEXT NOT NULL)",
    "CREATE TABLE events (seq INTEGER PRIMARY KEY, subject TEXT NOT NULL, data TEXT NOT NULL)",
    "CREATE INDEX events_by_subject ON events (subject)",
)
MIGRATIONS: list[Callable[[Connection], None] | None] = [
    None,  # Format 2 adds `trigger.when.commands`, and anchors on fields, keys and the other secondary kinds.
]
"""The first takes format 1 to format 2, and so on. `TABLES` stays format 1, so every new file tests them all.

None stands for a format that only adds a field. A file takes it when that field is first written, so that older
releases can open the file until then.
"""

# fullfsync is for macOS, whose fsync stops at the drive's cache. secure_delete overwrites what a user deletes.
PRAGMAS = ("synchronous=FULL", "fullfsync=ON", "secure_delete=ON", "journal_size_limit=4194304")
DAMAGE_ADVICE = (
    "It has been left as it is. Move it away to start afresh, or stop Postil and restore a backup as "
    "docs/storage.md says."
)


def current_format() -> int:
    """Return the number of the newest format that this version reads and writes."""
    return len(MIGRATIONS) + 1


def raise_format(connection: Connection, needed: int, back_up: Callable[[], object]) -> None:
    """Give a file the format that a new field needs, unless it has it. Call `back_up` first."""
    if connection.execute("PRAGMA user_version").fetchone()[0] < needed:
        back_up()
        connection.execute(f"PRAGMA user_version = {needed}")


def create(path: Path) -> None:
    """Create a notes file unless it exists. The caller must hold the creation lock.

    The file appears whole or not at all, so one without tables is damaged and is never taken for a new one.
    """

    def build(scratch: Path) -> None:
        with closing(Database(scratch, *PRAGMAS)) as database, database.writing() as connection:
            for table in TABLES:
                connection.execute(table)
            _migrate(connection, 1)

    with writing(path):
        if path.exists():
            return
        # SQLite would replay the log of a file that was moved away onto the new one. It may hold that file's last
        # writes, so it is kept.
        with suppress(FileNotFoundError):
            os.rename(f"{path}-wal", f"{path}-wal.left-{time.time_ns()}")
        Path(f"{path}-shm").unlink(missing_ok=True)
    create_file(path, build)


def refuse_empty(path: Path) -> None:
    """Raise `StoreDamaged` if the file is empty. SQLite would take it for a new file and delete its log."""
    with writing(path):
        if not os.path.getsize(path):
            raise StoreDamaged(f"{path} is damaged (it is empty). {DAMAGE_ADVICE}")


def connect(path: Path, back_up: Callable[[], object], *, as_copy: bool = False) -> Database:
    """Open a notes file. If it is in an older format, call `back_up` and then migrate it."""
    refuse_empty(path)
    database = Database(path, *PRAGMAS, damage_advice=DAMAGE_ADVICE, as_copy=as_copy)
    try:
        with database.reading() as connection:
            is_old = read_format(connection, path) < _migrated_format()
        if is_old:
            with database.writing() as connection:
                if (version := read_format(connection, path)) < _migrated_format():
                    back_up()
                    _migrate(connection, version)
    except BaseException:
        database.close()
        raise
    return database


def read_format(connection: Connection, path: Path) -> int:
    """Return the number of the file's format. Raise if it has none, or one that is too new for this version."""
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > current_format():
        raise NewerFormat(
            f"{path} is in format {version}, and this Postil reads up to {current_format()}. Upgrade Postil to open it."
        )
    if version < 1:
        raise StoreDamaged(f"{path} is damaged (it has no format). {DAMAGE_ADVICE}")
    return version


def _migrated_format() -> int:
    """Return the oldest format that needs no migration."""
    return max((number for number, migration in enumerate(MIGRATIONS, 2) if migration), default=1)


def _migrate(connection: Connection, version: int) -> None:
    for migration in filter(None, MIGRATIONS[version - 1 :]):
        migration(connection)
    connection.execute(f"PRAGMA user_version = {_migrated_format()}")
