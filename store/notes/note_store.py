"""Reading and writing one notes file: a project's, or the global one.

Every table but the history is mirrored in memory, and each read first loads the rows that have changed.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, Protocol, TypeVar

import msgspec

from postil.protocol.errors import OverLimit, StorageFailed, StoreDamaged
from postil.protocol.stored.notes import Acceptance, Event, Note
from postil.protocol.stored.tasks import Session, Task
from postil.store.database import Connection, Database, database_stamp
from postil.store.files import inode_of
from postil.store.home import Home
from postil.store.locks import creation_lock
from postil.store.notes import schema
from postil.store.notes.events import select_events

FILE_NAME = "notes.db"
_SCRUB_WAIT_SECONDS = 2


class _HasId(Protocol):
    """A row that is stored under its id."""

    @property
    def id(self) -> str: ...


T = TypeVar("T", bound=_HasId)


class _CachedTable(Generic[T]):
    """A table's rows in memory, the one last written last.

    A change makes a new mapping, so one that was handed out stays as it was.
    """

    def __init__(self, name: str, row_type: type[T]) -> None:
        self.name = name
        self._decode = msgspec.json.Decoder(row_type).decode
        self.rows: Mapping[str, T] = {}
        self._seq = 0

    def refresh(self, connection: Connection) -> None:
        """Load the rows that were written since the last refresh, and drop those that were deleted."""
        rows, seq = self.rows, self._seq
        changed = connection.execute(f"SELECT seq, id, data FROM {self.name} WHERE seq > ?", (seq,)).fetchall()
        if changed:
            rows = dict(rows)
            for _, id, data in changed:
                rows.pop(id, None)
                rows[id] = self._decode_row(id, data)
            seq = changed[-1][0]
        # A delete leaves no row behind, so it shows only in the count.
        if connection.execute(f"SELECT count(*) FROM {self.name}").fetchone()[0] != len(rows):
            stored_ids = {id for (id,) in connection.execute(f"SELECT id FROM {self.name}")}
            rows = {id: row for id, row in rows.items() if id in stored_ids}
        self.rows, self._seq = rows, seq

    def _decode_row(self, id: str, data: object) -> T:
        """Decode a row, and check its type and its id, since SQLite does not notice damage to either."""
        if not isinstance(data, str) or (row := self._decode(data)).id != id:
            raise msgspec.DecodeError(f"the row {id!r} of {self.name} has the wrong type or id")
        return row


class Writer:
    """The writes that can be made inside `NoteStore.writing`."""

    def __init__(self, connection: Connection, back_up: Callable[[], None]) -> None:
        self._connection = connection
        self._back_up = back_up

    def put(self, table: str, row: _HasId) -> None:
        """Insert or replace a row. One that could not be read back is refused, as it would damage the whole file."""
        data = _to_json(row)
        try:
            msgspec.json.decode(data, type=type(row))
        except msgspec.ValidationError as error:
            problem = str(error).replace("`$.", "`")
            raise OverLimit(f"{row.id} does not fit the notes format, so nothing was saved: {problem}.") from None
        self._raise_format_for(row)
        self._connection.execute(f"INSERT OR REPLACE INTO {table} VALUES (NULL, ?, ?)", (row.id, data))

    def record(self, events: Iterable[Event]) -> None:
        """Add events to the history."""
        for event in events:
            self._raise_format_for(event.before)
            self._connection.execute("INSERT INTO events VALUES (NULL, ?, ?)", (event.subject, _to_json(event)))

    def erase(self, id: str) -> None:
        """Delete a note and all its history."""
        self.remove("notes", id)
        self.erase_events(id)

    def remove(self, table: str, id: str) -> None:
        """Delete a row, and leave its history."""
        self._connection.execute(f"DELETE FROM {table} WHERE id = ?", (id,))

    def erase_events(self, subject: str, action: str | None = None) -> None:
        """Delete the history of a subject, or only its events of one action."""
        sql = "DELETE FROM events WHERE subject = ?1 AND (?2 IS NULL OR json_extract(data, '$.action') = ?2)"
        self._connection.execute(sql, (subject, action))

    def _raise_format_for(self, value: object) -> None:
        """Mark the file as newer if this note needs it. An older release would otherwise take the file for damaged."""
        if isinstance(value, Note) and value.oldest_format > 1:
            schema.raise_format(self._connection, value.oldest_format, self._back_up)


class _OpenStore:
    """An open notes file. It has two connections, so that a write that waits for the lock holds up no query."""

    def __init__(self, inode: int, reader: Database, writer: Database) -> None:
        self.inode = inode
        self.reader = reader
        self.writer = writer
        self.version: int | None = None
        """SQLite's `data_version` when the tables were last refreshed."""
        self.copy_stamp: tuple[int, ...] | None = None
        """If this is a read-only copy in memory, the stamp that the file had when it was copied."""
        self.notes = _CachedTable("notes", Note)
        self.tasks = _CachedTable("tasks", Task)
        self.sessions = _CachedTable("sessions", Session)
        self.accepted = _CachedTable("accepted", Acceptance)


class NoteStore:
    """The notes, tasks, sessions, acceptances and history in one file. The first write creates the file."""

    def __init__(self, home: Home, folder: Path) -> None:
        self.folder = folder
        self.path = folder / FILE_NAME
        self._file = str(self.path)
        self._home = home
        self._scrub_marker = folder / "scrub-due"
        self._is_scrub_due = False
        self._lock = threading.RLock()
        self._opened: _OpenStore | None = None
        self._copy: _OpenStore | None = None

    @property
    def exists(self) -> bool:
        """Whether the file has been created."""
        return inode_of(self._file) is not None

    def notes(self) -> Mapping[str, Note]:
        """Return the notes in every state, by id."""
        return opened.notes.rows if (opened := self._refresh()) else {}

    def tasks(self) -> Mapping[str, Task]:
        """Return the tasks, by id."""
        return opened.tasks.rows if (opened := self._refresh()) else {}

    def sessions(self) -> Mapping[str, Session]:
        """Return the stored sessions, by id."""
        return opened.sessions.rows if (opened := self._refresh()) else {}

    def accepted(self) -> Mapping[str, Acceptance]:
        """Return the acceptances of shared notes, by id."""
        return opened.accepted.rows if (opened := self._refresh()) else {}

    def events(self, subject: str | None, action: str | None, session: str | None, limit: int) -> list[Event]:
        """Return the events that match each filter that is not None, the newest first. A negative limit means all."""
        if not (opened := self._open_for_reading()):
            return []
        with opened.reader.reading() as connection, self._reporting_damage():
            return select_events(connection, subject, action, session, limit)

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """Open a write transaction. No other process writes meanwhile, so what is read from the store stays true."""
        if not self.exists:
            self._home.make_folder(self.folder)
            with creation_lock(self._home):
                schema.create(self.path)
        opened = self._open()
        if opened is None:
            raise StoreDamaged(f"{self.path} vanished while it was being opened. Try again.")
        with opened.writer.writing() as connection:
            schema.read_format(connection, self.path)
            yield Writer(connection, self._back_up)

    def request_scrub(self) -> None:
        """Record that text has been erased, so that any process's `scrub` tries until that text is off the disk."""
        self._is_scrub_due = True
        with suppress(OSError):
            self._scrub_marker.touch()

    def scrub(self) -> bool:
        """If text has been erased, empty the log of recent writes. Return False if a reader prevents that.

        Only the first try waits for readers, so that one which stays does not slow every write.
        """
        is_first_try, self._is_scrub_due = self._is_scrub_due, False
        if not ((is_first_try or self._scrub_marker.exists()) and (opened := self._open())):
            return True
        if not opened.writer.truncate_log(_SCRUB_WAIT_SECONDS if is_first_try else 0):
            return False
        with suppress(OSError):
            self._scrub_marker.unlink()
        return True

    def check(self) -> None:
        """Run SQLite's quick integrity check, and raise `StoreDamaged` if it fails."""
        if opened := self._open_for_reading():
            with opened.reader.reading() as connection:
                (verdict,) = connection.execute("PRAGMA quick_check").fetchone()
            if verdict != "ok":
                raise StoreDamaged(f"{self.path} is damaged ({verdict}). {schema.DAMAGE_ADVICE}")

    def close(self) -> None:
        """Close the file. The next use opens it again."""
        with self._lock:
            to_close = (self._opened, self._copy)
            self._opened = self._copy = None
        for opened in filter(None, to_close):
            opened.reader.close()
            opened.writer.close()

    def _refresh(self) -> _OpenStore | None:
        """Bring the tables in memory up to date. Return None if there is no file."""
        if opened := self._open_for_reading():
            with opened.reader.reading() as connection, self._reporting_damage():
                (version,) = connection.execute("PRAGMA data_version").fetchone()
                if version != opened.version:
                    schema.read_format(connection, self.path)
                    for table in (opened.notes, opened.tasks, opened.sessions, opened.accepted):
                        table.refresh(connection)
                    opened.version = version
        return opened

    def _open_for_reading(self) -> _OpenStore | None:
        """Open the file or, if its disk is full or read-only, a copy. Even to read, SQLite writes beside the file."""
        with suppress(StorageFailed):
            return self._open()
        stamp = database_stamp(self.path)
        if stamp is None:
            return self._open()
        if (copy := self._copy) is None or copy.copy_stamp != stamp:
            database = schema.connect(self.path, lambda: None, as_copy=True)
            copy = _OpenStore(stamp[0], database, database)
            copy.copy_stamp = stamp
            self._copy = copy
        return copy

    def _open(self) -> _OpenStore | None:
        """Return the open file, or None if there is none. A file that has been replaced is opened again."""
        inode = inode_of(self._file)
        if (opened := self._opened) and inode != opened.inode:
            self.close()
        with self._lock:
            if inode is not None and self._opened is None:
                reader, writer = (schema.connect(self.path, self._back_up) for _ in range(2))
                self._opened, self._copy = _OpenStore(inode, reader, writer), None
            return self._opened

    def _back_up(self) -> None:
        from postil.store.notes import backups

        backups.back_up_file(self._home, self.path, "before-migration")

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise StoreDamaged(f"{self.path} is damaged ({error}). {schema.DAMAGE_ADVICE}") from error


def _to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
