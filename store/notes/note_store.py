"""One notes file: a project's, or the global one."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, Protocol, TypeVar

import msgspec

from postil.protocol.errors import Busy, OverLimit, StorageFailed, StoreDamaged
from postil.protocol.stored.notes import Acceptance, Event, Note
from postil.protocol.stored.tasks import Session, Task
from postil.store.database import Connection, Database, stamp_at_rest
from postil.store.files import inode_of
from postil.store.home import Home
from postil.store.locks import creation_lock
from postil.store.notes import backups, schema
from postil.store.notes.events import select_events

FILE_NAME = "notes.db"


class _Identified(Protocol):
    @property
    def id(self) -> str: ...


T = TypeVar("T", bound=_Identified)


class Table(Generic[T]):
    """A table's rows in memory. A change makes a new mapping, so one that was handed out never shifts."""

    def __init__(self, name: str, row_type: type[T]) -> None:
        self.name = name
        self._decode = msgspec.json.Decoder(row_type).decode
        self.rows: Mapping[str, T] = {}
        self._seq = 0

    def refresh(self, connection: Connection) -> None:
        rows, seq = self.rows, self._seq
        if changed := connection.execute(f"SELECT seq, id, data FROM {self.name} WHERE seq > ?", (seq,)).fetchall():
            rows, seq = {**rows, **{id: self._row(id, data) for _, id, data in changed}}, changed[-1][0]
        if connection.execute(f"SELECT count(*) FROM {self.name}").fetchone()[0] != len(rows):
            kept = {id for (id,) in connection.execute(f"SELECT id FROM {self.name}")}
            rows = {id: row for id, row in rows.items() if id in kept}
        self.rows, self._seq = rows, seq

    def _row(self, id: str, data: object) -> T:
        """SQLite notices neither of these."""
        if not isinstance(data, str) or (row := self._decode(data)).id != id:
            raise msgspec.DecodeError(f"the row {id!r} of {self.name} does not hold what it names")
        return row


class Writer:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def put(self, table: str, row: _Identified) -> None:
        """One row that cannot be read back would make the whole file count as damaged."""
        try:
            msgspec.json.decode(data := _json(row), type=type(row))
        except msgspec.ValidationError as error:
            problem = str(error).replace("`$.", "`")
            raise OverLimit(f"{row.id} does not fit the notes format, so nothing was saved: {problem}.") from None
        self._connection.execute(f"INSERT OR REPLACE INTO {table} VALUES (NULL, ?, ?)", (row.id, data))

    def record(self, events: Iterable[Event]) -> None:
        self._connection.executemany("INSERT INTO events VALUES (NULL, ?, ?)", [(e.subject, _json(e)) for e in events])

    def erase(self, id: str) -> None:
        """A note and all its history."""
        self._connection.execute("DELETE FROM notes WHERE id = ?", (id,))
        self._connection.execute("DELETE FROM events WHERE subject = ?", (id,))


class _Opened:
    """A reader and a writer, so that a write that waits for the lock holds up no query."""

    def __init__(self, inode: int, reader: Database, writer: Database) -> None:
        self.inode, self.reader, self.writer = inode, reader, writer
        self.version: int | None = None
        self.copied_at: tuple[int, ...] | None = None
        """For a copy in memory, which is never written to: the file's stamp."""
        self.notes = Table("notes", Note)
        self.tasks = Table("tasks", Task)
        self.sessions = Table("sessions", Session)
        self.accepted = Table("accepted", Acceptance)


class NoteStore:
    """Reading never creates the file; the first write does."""

    def __init__(self, home: Home, folder: Path) -> None:
        self.folder = folder
        self.path = folder / FILE_NAME
        self._file = str(self.path)
        self._home = home
        self._lock = threading.RLock()
        self._opened: _Opened | None = None
        self._copy: _Opened | None = None

    @property
    def exists(self) -> bool:
        return inode_of(self._file) is not None

    def notes(self) -> Mapping[str, Note]:
        return opened.notes.rows if (opened := self._fresh()) else {}

    def tasks(self) -> Mapping[str, Task]:
        return opened.tasks.rows if (opened := self._fresh()) else {}

    def sessions(self) -> Mapping[str, Session]:
        return opened.sessions.rows if (opened := self._fresh()) else {}

    def accepted(self) -> Mapping[str, Acceptance]:
        return opened.accepted.rows if (opened := self._fresh()) else {}

    def events(self, subject: str | None, action: str | None, session: str | None, limit: int) -> list[Event]:
        """The newest first; a negative limit is none."""
        if not (opened := self._readable()):
            return []
        with opened.reader.reading() as connection, self._decoding():
            return select_events(connection, subject, action, session, limit)

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """While this lasts no other process writes, so what is read from the shelf stays true."""
        if not self.exists:
            self._home.make_folder(self.folder)
            with creation_lock(self._home):
                schema.create(self.path)
        opened = self._open()
        if opened is None:
            raise StoreDamaged(f"{self.path} vanished while it was being opened. Try again.")
        with opened.writer.writing() as connection:
            schema.checked_format(connection, self.path)
            yield Writer(connection)

    def scrub(self) -> None:
        """Empty the log of recent writes, which may still hold deleted text."""
        if opened := self._open():
            with suppress(Busy), opened.writer.outside_transaction() as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def check(self) -> None:
        if opened := self._readable():
            with opened.reader.reading() as connection:
                (verdict,) = connection.execute("PRAGMA quick_check").fetchone()
            if verdict != "ok":
                raise StoreDamaged(f"{self.path} is damaged ({verdict}). {schema.DAMAGE_ADVICE}")

    def close(self) -> None:
        with self._lock:
            parts, self._opened, self._copy = (self._opened, self._copy), None, None
        for opened in filter(None, parts):
            opened.reader.close()
            opened.writer.close()

    def _fresh(self) -> _Opened | None:
        if opened := self._readable():
            with opened.reader.reading() as connection, self._decoding():
                (version,) = connection.execute("PRAGMA data_version").fetchone()
                if version != opened.version:
                    schema.checked_format(connection, self.path)
                    for table in (opened.notes, opened.tasks, opened.sessions, opened.accepted):
                        table.refresh(connection)
                    opened.version = version
        return opened

    def _readable(self) -> _Opened | None:
        """Even to read, SQLite must write beside the file. On a full or read-only disk, a copy answers instead."""
        with suppress(StorageFailed):
            return self._open()
        stamp = stamp_at_rest(self.path)
        if stamp is None:
            return self._open()
        if (copy := self._copy) is None or copy.copied_at != stamp:
            database = schema.connect(self.path, lambda: None, as_copy=True)
            copy = _Opened(stamp[0], database, database)
            copy.copied_at, self._copy = stamp, copy
        return copy

    def _open(self) -> _Opened | None:
        inode = inode_of(self._file)
        if (opened := self._opened) and inode != opened.inode:
            self.close()
        with self._lock:
            if inode is not None and self._opened is None:
                reader, writer = (schema.connect(self.path, self._back_up) for _ in range(2))
                self._opened, self._copy = _Opened(inode, reader, writer), None
            return self._opened

    def _back_up(self) -> None:
        backups.back_up_file(self._home, self.path, "before-migration")

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise StoreDamaged(f"{self.path} is damaged ({error}). {schema.DAMAGE_ADVICE}") from error


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
