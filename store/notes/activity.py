"""The store of what is written often and may be lost: read counts, the log of reads and recalls, and session state.

It has a file of its own, so that none of it waits for a sync to the disk.
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

from postil.protocol.errors import Busy, PostilError
from postil.protocol.logs import lazy_logger
from postil.protocol.stored.anchors import Anchor
from postil.protocol.stored.notes import Event
from postil.store.cache_db import CacheDatabase
from postil.store.database import Connection, lock_timeout
from postil.store.files import inode_of
from postil.store.generations import find_current
from postil.store.home import Home
from postil.store.notes.events import select_events
from postil.store.notes.session_state import SessionState

MAX_EVENTS = 5000
MAX_SESSIONS = 500
MAX_SEEN_FILES = 5000
_TIMEOUT_SECONDS = 3
_SHORT_TIMEOUT_SECONDS = 0.02
"""The timeout after a write has timed out, so that a lock that is stuck does not delay every request."""
_TABLES = (
    "CREATE TABLE IF NOT EXISTS reads (note TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE TABLE IF NOT EXISTS events (seq INTEGER PRIMARY KEY, subject TEXT NOT NULL, data TEXT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, heartbeat REAL NOT NULL, data BLOB NOT NULL)",
    # The symbols that a task, or a session that has no task yet, has read in a file.
    """CREATE TABLE IF NOT EXISTS seen (
        reader TEXT NOT NULL, path TEXT NOT NULL, anchors BLOB NOT NULL, UNIQUE (reader, path))""",
)
_decode_session = msgspec.msgpack.Decoder(SessionState).decode
_decode_anchors = msgspec.msgpack.Decoder(list[Anchor]).decode
_log = lazy_logger(__name__)
T = TypeVar("T")


class ActivityStore:
    """One project's activity. Its methods do not raise: a failed read finds nothing, and a failed write is logged."""

    def __init__(self, home: Home, folder: Path) -> None:
        self._unsaved: dict[str, SessionState] = {}
        self.path = folder / "activity-1.db"
        self._database = CacheDatabase(home, self.path, *_TABLES)
        self._last_error = ""
        self._was_busy = False

    def reads(self, notes: Iterable[str]) -> dict[str, int]:
        """Return how often each of these notes has been read. One that has never been read is left out."""
        sql = "SELECT note, count FROM reads WHERE note IN (SELECT value FROM json_each(?))"
        ids = msgspec.json.encode(list(notes)).decode()
        return self._read(lambda connection: dict(connection.execute(sql, (ids,))), {})

    def events(self, subject: str | None, action: str | None, session: str | None, limit: int) -> list[Event]:
        """Return the logged events that match each filter that is not None, the newest first."""
        return self._read(lambda connection: select_events(connection, subject, action, session, limit), [])

    def record(self, events: Sequence[Event]) -> None:
        """Log these events, and count those that are reads. Only the newest `MAX_EVENTS` are kept."""

        def write(connection: Connection) -> None:
            rows = [(event.subject, msgspec.json.encode(event).decode()) for event in events]
            connection.executemany("INSERT INTO events VALUES (NULL, ?, ?)", rows)
            connection.execute("DELETE FROM events WHERE seq <= (SELECT max(seq) FROM events) - ?", (MAX_EVENTS,))
            connection.executemany(
                "INSERT INTO reads VALUES (?, 1) ON CONFLICT (note) DO UPDATE SET count = count + 1",
                [(event.subject,) for event in events if event.action == "read"],
            )

        if events:
            self._write(write)

    def session(self, id: str) -> SessionState | None:
        """Return a session's state, or None if the session is unknown."""
        sql = "SELECT data FROM sessions WHERE id = ?"
        rows = self._read(lambda db: tuple(_decode_session(data) for (data,) in db.execute(sql, (id,))), None)
        return self._unsaved.get(id) or (rows[0] if rows else None)

    def sessions(self) -> list[SessionState]:
        """Return the state of every stored session."""
        sql = "SELECT data FROM sessions"
        return self._read(lambda connection: [_decode_session(data) for (data,) in connection.execute(sql)], [])

    def save_session(self, state: SessionState) -> None:
        """Store a session's state.

        If the write fails, this process keeps the state in memory. Otherwise the same notes would be shown at every
        step.
        """
        row = (state.id, state.heartbeat.timestamp(), msgspec.msgpack.encode(state))
        if self._write(lambda connection: connection.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)", row)):
            self._unsaved.pop(state.id, None)
        else:
            self._unsaved[state.id] = state

    def close_sessions(self, abandoned: Sequence[SessionState]) -> None:
        """End these sessions, except any with a newer heartbeat, and keep only the newest `MAX_SESSIONS`."""

        def write(connection: Connection) -> None:
            for state in abandoned:
                closed = msgspec.msgpack.encode(msgspec.structs.replace(state, ended_at=state.heartbeat))
                row = (closed, state.id, state.heartbeat.timestamp())
                connection.execute("UPDATE sessions SET data = ? WHERE id = ? AND heartbeat = ?", row)
            connection.execute(
                "DELETE FROM sessions WHERE id IN (SELECT id FROM sessions ORDER BY heartbeat DESC LIMIT -1 OFFSET ?)",
                (MAX_SESSIONS,),
            )

        self._write(write)

    def seen(self, reader: str, path: str | None = None) -> dict[str, list[Anchor]]:
        """Return anchors to the symbols that a task or session has read, by file, the most recent file first."""
        sql = "SELECT path, anchors FROM seen WHERE reader = ? AND path = coalesce(?, path) ORDER BY rowid DESC"
        return self._read(
            lambda db: {file: _decode_anchors(data) for file, data in db.execute(sql, (reader, path))}, {}
        )

    def save_seen(self, reader: str, path: str, anchors: list[Anchor]) -> None:
        """Replace the symbols that a task or session has read in one file. About `MAX_SEEN_FILES` files are kept."""

        def write(connection: Connection) -> None:
            row = (reader, path, msgspec.msgpack.encode(anchors))
            newest = connection.execute("INSERT OR REPLACE INTO seen VALUES (?, ?, ?)", row).lastrowid or 0
            if newest % 100 == 0:
                connection.execute(
                    "DELETE FROM seen WHERE rowid IN (SELECT rowid FROM seen ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                    (MAX_SEEN_FILES,),
                )

        self._write(write)

    def take_seen(self, reader: str) -> dict[str, list[Anchor]]:
        """Return all that a task or session has read, and delete it."""
        if seen := self.seen(reader):
            self._write(lambda connection: connection.execute("DELETE FROM seen WHERE reader = ?", (reader,)))
        return seen

    def erase(self, note: str) -> None:
        """Delete a note's events and its read count."""

        def write(connection: Connection) -> None:
            connection.execute("DELETE FROM events WHERE subject = ?", (note,))
            connection.execute("DELETE FROM reads WHERE note = ?", (note,))

        self._write(write)

    def erase_and_scrub(self, subjects: Sequence[str]) -> bool:
        """Delete these subjects' events, and empty the log of recent writes. Return whether both could be done."""
        sql = "DELETE FROM events WHERE subject IN (SELECT value FROM json_each(?))"
        ids = msgspec.json.encode(subjects).decode()
        return self._write(lambda connection: connection.execute(sql, (ids,))) and self._database.scrub()

    def close(self) -> None:
        """Close the file. The next use opens it again."""
        self._database.close()

    def _read(self, action: Callable[[Connection], T], default: T) -> T:
        try:
            return default if inode_of(find_current(self.path)) is None else self._database.read(action)
        except PostilError as error:
            self._warn_and_close(error)
        return default

    def _write(self, action: Callable[[Connection], object]) -> bool:
        """Try a write, and return whether it succeeded. Bookkeeping must not fail or hold up a read or a prompt."""
        try:
            with lock_timeout(_SHORT_TIMEOUT_SECONDS if self._was_busy else _TIMEOUT_SECONDS):
                self._database.write(action)
        except PostilError as error:
            self._was_busy = isinstance(error, Busy)
            self._warn_and_close(error)
            return False
        self._was_busy = False
        return True

    def _warn_and_close(self, error: PostilError) -> None:
        if str(error) != self._last_error:
            _log.warning("Read counts and the recall log are not being kept: %s", error)
        self._last_error = str(error)
        self.close()
