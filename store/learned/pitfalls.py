"""Reading and writing a project's pitfalls."""

from collections.abc import Callable, Collection, Iterable
from datetime import datetime

import msgspec

from postil.protocol.stored.pitfalls import Pitfall
from postil.store.cache_db import CacheDatabase
from postil.store.database import Connection

MAX_PITFALLS = 300
_decode = msgspec.json.Decoder(Pitfall).decode


class PitfallStore:
    """One project's pitfalls. Those that were last seen before `since` have expired, and the next write drops them."""

    def __init__(self, database: CacheDatabase) -> None:
        self._database = database

    def find(self, since: datetime, programs: Iterable[str] | None = None) -> list[Pitfall]:
        """Return the pitfalls, or only those of these programs, the one last seen first."""
        sql = """SELECT data FROM pitfalls WHERE seen_at >= ?1
            AND (?2 = 'null' OR program IN (SELECT value FROM json_each(?2))) ORDER BY seen_at DESC"""
        values = (since.timestamp(), msgspec.json.encode(None if programs is None else list(programs)).decode())
        if not self._database.path.exists():
            return []
        return self._database.read(lambda connection: [_decode(data) for (data,) in connection.execute(sql, values)])

    def change(self, id: str, since: datetime, update: Callable[[Pitfall | None], Pitfall | None]) -> None:
        """Store what `update` makes of a pitfall, or of None if it is new. Nothing is stored for a dismissed one."""

        def write(connection: Connection) -> None:
            connection.execute("DELETE FROM pitfalls WHERE seen_at < ?", (since.timestamp(),))
            if connection.execute("SELECT 1 FROM dismissed WHERE id = ?", (id,)).fetchone():
                return
            row = connection.execute("SELECT data FROM pitfalls WHERE id = ?", (id,)).fetchone()
            if pitfall := update(_decode(row[0]) if row else None):
                _write_pitfall(connection, pitfall)
                _drop_surplus(connection)

        self._database.write(write)

    def add_missing(self, pitfalls: Collection[Pitfall], since: datetime) -> None:
        """Store in one transaction those of the pitfalls that are neither here nor dismissed."""

        def write(connection: Connection) -> None:
            connection.execute("DELETE FROM pitfalls WHERE seen_at < ?", (since.timestamp(),))
            taken = {id for (id,) in connection.execute("SELECT id FROM pitfalls UNION SELECT id FROM dismissed")}
            for pitfall in pitfalls:
                if pitfall.id not in taken:
                    _write_pitfall(connection, pitfall)
            _drop_surplus(connection)

        self._database.write(write)

    def delete(self, id: str) -> None:
        """Delete a pitfall that has proved wrong. `RemovalStore` deletes those that the user removes."""
        self._database.write(lambda connection: connection.execute("DELETE FROM pitfalls WHERE id = ?", (id,)))


def _write_pitfall(connection: Connection, pitfall: Pitfall) -> None:
    values = (pitfall.id, pitfall.remedy.command[0], pitfall.seen_at.timestamp(), msgspec.json.encode(pitfall))
    connection.execute("INSERT OR REPLACE INTO pitfalls VALUES (?, ?, ?, CAST(? AS TEXT))", values)


def _drop_surplus(connection: Connection) -> None:
    surplus = "SELECT id FROM pitfalls ORDER BY seen_at DESC LIMIT -1 OFFSET ?"
    connection.execute(f"DELETE FROM pitfalls WHERE id IN ({surplus})", (MAX_PITFALLS,))
