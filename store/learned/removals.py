"""Removing pitfalls and session records, and remembering by id which ones the user has removed."""

from collections.abc import Collection

import msgspec

from postil.store.cache_db import CacheDatabase
from postil.store.database import Connection

MAX_DELETED = 10_000
_ITEM_TABLES = ("pitfalls", "session_records")
_IS_CHOSEN = "?1 = 'null' OR id IN (SELECT value FROM json_each(?1))"


class RemovalStore:
    """What the user has removed. A dismissed item is never stored again; a deleted one is only kept from imports."""

    def __init__(self, database: CacheDatabase) -> None:
        self._database = database

    def remove(self, ids: Collection[str] | None, *, dismiss: bool) -> list[str]:
        """Remove these items, or with None all, even the expired. Return the ids of those that were there."""
        chosen = (msgspec.json.encode(None if ids is None else list(ids)).decode(),)

        def write(connection: Connection) -> list[str]:
            removed = []
            for table in _ITEM_TABLES:
                removed += connection.execute(f"SELECT id FROM {table} WHERE {_IS_CHOSEN}", chosen).fetchall()
                connection.execute(f"DELETE FROM {table} WHERE {_IS_CHOSEN}", chosen)
            if dismiss:
                connection.executemany("INSERT OR IGNORE INTO dismissed VALUES (?)", removed)
            else:
                connection.executemany("INSERT OR REPLACE INTO deleted VALUES (?)", removed)
                connection.execute(
                    "DELETE FROM deleted WHERE rowid <= (SELECT max(rowid) FROM deleted) - ?", (MAX_DELETED,)
                )
            return [id for (id,) in removed]

        return self._database.write(write) if self._database.path.exists() else []

    def erase(self, ids: Collection[str]) -> None:
        """Remove these items and dismissals without a trace, so that an import can bring them again."""
        chosen = (msgspec.json.encode(list(ids)).decode(),)

        def write(connection: Connection) -> None:
            for table in (*_ITEM_TABLES, "dismissed"):
                connection.execute(f"DELETE FROM {table} WHERE {_IS_CHOSEN}", chosen)

        self._database.write(write)

    def add_dismissals(self, ids: Collection[str]) -> None:
        """Keep these items from ever being stored."""
        sql = "INSERT OR IGNORE INTO dismissed VALUES (?)"
        self._database.write(lambda connection: connection.executemany(sql, [(id,) for id in ids]))

    def dismissed(self) -> set[str]:
        """Return the ids of the items that were dismissed."""
        return self._read_ids("dismissed")

    def deleted(self) -> set[str]:
        """Return the ids of the latest `MAX_DELETED` items that were deleted."""
        return self._read_ids("deleted")

    def scrub(self) -> bool:
        """Empty the log of recent writes, which may still hold removed text. Return whether that could be done."""
        return self._database.scrub()

    def check_writable(self) -> None:
        """Raise `StorageFailed` if the file is there and refuses a write."""
        if self._database.path.exists():
            self._database.write(lambda connection: connection.execute("DELETE FROM deleted WHERE 0"))

    def _read_ids(self, table: str) -> set[str]:
        if not self._database.path.exists():
            return set()
        return self._database.read(lambda connection: {id for (id,) in connection.execute(f"SELECT id FROM {table}")})
