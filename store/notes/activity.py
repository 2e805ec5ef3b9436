"""What is written often and can be lost: read counts, the log of reads and recalls, and sessions' working state.

It has a file of its own, so that none of it waits for a sync to the disk.
"""

import json
import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from postil.protocol.errors import Refusal, StoreDamaged
from postil.protocol.notes import Event
from postil.store.database import Connection, Database
from postil.store.home import inode_of
from postil.store.notes.events import select_events

MAX_EVENTS = 5000
_TABLES = (
    "CREATE TABLE IF NOT EXISTS reads (note TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE TABLE IF NOT EXISTS events (seq INTEGER PRIMARY KEY, subject TEXT NOT NULL, data TEXT NOT NULL)",
)
_log = logging.getLogger(__name__)
T = TypeVar("T")


class Activity:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "activity-1.db"
        self._lock = threading.RLock()
        self._database: Database | None = None
        self._inode: int | None = None

    def reads(self, notes: Iterable[str]) -> dict[str, int]:
        sql = "SELECT note, count FROM reads WHERE note IN (SELECT value FROM json_each(?))"
        return self._read(lambda connection: dict(connection.execute(sql, (json.dumps(list(notes)),))), {})

    def events(self, subject: str | None, action: str | None, session: str | None, limit: int) -> list[Event]:
        return self._read(lambda connection: select_events(connection, subject, action, session, limit), [])

    def record(self, events: Sequence[Event]) -> None:
        """Log these, and count those that are reads."""

        def write(connection: Connection) -> None:
            rows = [(event.subject, msgspec.json.encode(event).decode()) for event in events]
            connection.executemany("INSERT INTO events VALUES (NULL, ?, ?)", rows)
            connection.execute("DELETE FROM events WHERE seq <= (SELECT max(seq) FROM events) - ?", (MAX_EVENTS,))
            connection.executemany(
                "INSERT INTO reads VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
                [(event.subject,) for event in events if event.action == "read"],
            )

        if events:
            self._write(write)

    def erase(self, note: str) -> None:
        def write(connection: Connection) -> None:
            connection.execute("DELETE FROM events WHERE subject = ?", (note,))
            connection.execute("DELETE FROM reads WHERE note = ?", (note,))

        self._write(write)

    def close(self) -> None:
        with self._lock:
            if self._database:
                self._database.close()
            self._database = None

    def _read(self, action: Callable[[Connection], T], default: T) -> T:
        with self._lock:
            try:
                if inode_of(self.path) is not None:
                    with self._open().reading() as connection:
                        return action(connection)
            except (Refusal, msgspec.DecodeError) as failure:
                self._give_up(failure)
        return default

    def _write(self, action: Callable[[Connection], None]) -> None:
        """A failure here must not fail the read or the prompt that it only keeps count of."""
        with self._lock:
            try:
                with self._open().writing() as connection:
                    action(connection)
            except Refusal as failure:
                self._give_up(failure)

    def _open(self) -> Database:
        if self._database is None or inode_of(self.path) != self._inode:
            self.close()
            self._database = database = Database(self.path, "synchronous=NORMAL", "journal_size_limit=4194304")
            self._inode = inode_of(self.path)
            with database.outside_transaction() as connection:
                for table in _TABLES:
                    connection.execute(table)
        return self._database

    def _give_up(self, failure: Exception) -> None:
        _log.warning("Read counts and the recall log are not being kept: %s", failure)
        self.close()
        for suffix in ("-wal", "-shm", "") if isinstance(failure, StoreDamaged | msgspec.DecodeError) else ():
            with suppress(OSError):
                Path(f"{self.path}{suffix}").unlink()
