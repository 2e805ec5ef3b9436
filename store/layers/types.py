"""The inferred types of one work tree."""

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
    def __init__(self, home: Home, folder: Path) -> None:
        self._database = CacheDatabase(home, folder / "types-1.db", _TABLE)
        self.close = self._database.close
        self._version: object = None
        self.files: Mapping[str, TypedFile] = {}
        """As of the last `refresh` or `save`. The mapping is replaced, never changed, so it is read with no lock."""

    def refresh(self) -> None:
        def read(connection: Connection) -> None:
            if (version := (connection, connection.execute("PRAGMA data_version").fetchone())) != self._version:
                self.files = {path: _decode(data) for path, data in connection.execute("SELECT path, data FROM files")}
                self._version = version

        self._database.read(read)

    def save(self, changes: Mapping[str, TypedFile | None]) -> None:
        """None removes a file."""

        def write(connection: Connection) -> None:
            connection.executemany("DELETE FROM files WHERE path = ?", [(path,) for path in changes])
            rows = [(path, msgspec.msgpack.encode(file)) for path, file in changes.items() if file]
            connection.executemany("INSERT INTO files VALUES (?, ?)", rows)
            self.files = {path: file for path, file in {**self.files, **changes}.items() if file}

        if changes:
            self._database.write(write)
