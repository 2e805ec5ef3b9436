"""The stored TypeScript types of one work tree."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from postil.protocol.extracted.inferred import TypedFile
from postil.store.cache_db import CacheDatabase
from postil.store.database import Connection
from postil.store.home import Home

_TABLE = "CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, data BLOB NOT NULL)"
_decode = msgspec.msgpack.Decoder(TypedFile).decode


class TypeFile:
    """The database of inferred types, with a copy of all of it in memory."""

    def __init__(self, home: Home, folder: Path) -> None:
        self._database = CacheDatabase(home, folder / "types-1.db", _TABLE)
        self.close = self._database.close
        self._version: object = None
        self.files: Mapping[str, TypedFile] = {}
        """The types by path, as of the last `refresh` or `save`. It is replaced whole, so readers need no lock."""

    def refresh(self) -> None:
        """Reload `files` if another process has written to the database."""

        def read(connection: Connection) -> None:
            # `data_version` can only be compared on one connection, and the database may have been reopened.
            version = (connection, connection.execute("PRAGMA data_version").fetchone())
            if version != self._version:
                self.files = {path: _decode(data) for path, data in connection.execute("SELECT path, data FROM files")}
                self._version = version

        self._database.read(read)

    def save(self, changes: Mapping[str, TypedFile | None]) -> None:
        """Store the types of these files. A value of None removes the file."""

        def write(connection: Connection) -> None:
            connection.executemany("DELETE FROM files WHERE path = ?", [(path,) for path in changes])
            rows = [(path, msgspec.msgpack.encode(file)) for path, file in changes.items() if file]
            connection.executemany("INSERT INTO files VALUES (?, ?)", rows)
            self.files = {path: file for path, file in {**self.files, **changes}.items() if file}

        if changes:
            self._database.write(write)
