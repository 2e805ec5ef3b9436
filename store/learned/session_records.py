"""Reading and writing a project's session records."""

from collections.abc import Callable
from datetime import datetime

import msgspec

from postil.protocol.stored.session_records import SessionRecord
from postil.store.cache_db import CacheDatabase
from postil.store.database import Connection

MAX_RECORDS = 2000
_decode = msgspec.json.Decoder(SessionRecord).decode


class SessionRecordStore:
    """One project's session records. Those last updated before `since` have expired, and the next write drops them."""

    def __init__(self, database: CacheDatabase) -> None:
        self._database = database

    def find(self, since: datetime, limit: int = MAX_RECORDS, offset: int = 0) -> list[SessionRecord]:
        """Return the records, the one last updated first."""
        return self._select(since, "ORDER BY updated_at DESC LIMIT ? OFFSET ?", limit, offset)

    def get(self, id: str, since: datetime) -> SessionRecord | None:
        """Return the record with this id, if there is one."""
        return next(iter(self._select(since, "AND id = ?", id)), None)

    def put(self, record: SessionRecord, since: datetime) -> None:
        """Store a record in place of any with its id, unless that was dismissed."""
        self.change(record.id, since, lambda _: record)

    def change(self, id: str, since: datetime, update: Callable[[SessionRecord | None], SessionRecord | None]) -> None:
        """Store what `update` makes of a record, or of None if it is new. Nothing is stored for a dismissed one."""

        def write(connection: Connection) -> None:
            connection.execute("DELETE FROM session_records WHERE updated_at < ?", (since.timestamp(),))
            if connection.execute("SELECT 1 FROM dismissed WHERE id = ?", (id,)).fetchone():
                return
            row = connection.execute("SELECT data FROM session_records WHERE id = ?", (id,)).fetchone()
            if record := update(_decode(row[0]) if row else None):
                values = (id, record.updated_at.timestamp(), record.branch, msgspec.json.encode(record).decode())
                connection.execute("DELETE FROM session_records WHERE id = ?", (id,))
                connection.execute("INSERT INTO session_records VALUES (NULL, ?, ?, ?, ?)", values)
                surplus = "SELECT id FROM session_records ORDER BY updated_at DESC LIMIT -1 OFFSET ?"
                connection.execute(f"DELETE FROM session_records WHERE id IN ({surplus})", (MAX_RECORDS,))

        self._database.write(write)

    def delete(self, id: str, *, dismiss: bool = False) -> None:
        """Delete a record. With `dismiss` its id is kept, so that its session is never recorded again."""

        def write(connection: Connection) -> None:
            connection.execute("DELETE FROM session_records WHERE id = ?", (id,))
            if dismiss:
                connection.execute("INSERT OR IGNORE INTO dismissed VALUES (?)", (id,))

        self._database.write(write)

    def _select(self, since: datetime, clauses: str, *values: object) -> list[SessionRecord]:
        if not self._database.path.exists():
            return []
        sql = f"SELECT data FROM session_records WHERE updated_at >= ? {clauses}"
        rows = (since.timestamp(), *values)
        return self._database.read(lambda connection: [_decode(data) for (data,) in connection.execute(sql, rows)])
