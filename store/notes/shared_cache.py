"""The shared notes of one work tree as they were last parsed, so that a new process need not parse them again."""

from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

import postil
from postil.protocol.errors import PostilError
from postil.protocol.stored.notes import Note
from postil.store.cache_db import CacheDatabase
from postil.store.database import Connection, lock_timeout
from postil.store.files import Stamp, inode_of
from postil.store.home import Home

_VERSION = f"{postil.__version__}/1"
"""Raise the number when the same file would be parsed differently."""
_LOCK_TIMEOUT_SECONDS = 0.1
_TABLE = "CREATE TABLE IF NOT EXISTS files (name BLOB PRIMARY KEY, version TEXT NOT NULL, data BLOB NOT NULL)"


class ParsedFile(Struct, array_like=True, gc=False):
    """A shared file's note, or the reason that it has none, with all that this was made from."""

    stamp: Stamp | None
    data: bytes
    encodings: tuple[str, ...]
    note: Note | None
    problem: str = ""


_decode = msgspec.msgpack.Decoder(ParsedFile).decode


class SharedCache:
    """A cache that all processes share. It is open only while in use. If the disk fails it, it just knows nothing."""

    def __init__(self, home: Home, folder: Path) -> None:
        self._database = CacheDatabase(home, folder / "shared-notes.db", _TABLE)

    def load(self) -> dict[str, ParsedFile]:
        """Return the saved files by name."""

        def read(connection: Connection) -> dict[str, ParsedFile]:
            rows = connection.execute("SELECT name, data FROM files WHERE version = ?", (_VERSION,))
            return {name.decode(errors="surrogatepass"): _decode(data) for name, data in rows}

        with suppress(PostilError), closing(self._database):
            if inode_of(self._database.path) is not None:
                return self._database.read(read)
        return {}

    def update(self, files: Mapping[str, ParsedFile], removed: Collection[str] = ()) -> None:
        """Save some files and erase others. Of one that gives no note only the reason is kept: it may hold a secret."""

        def write(connection: Connection) -> None:
            connection.execute("DELETE FROM files WHERE version != ?", (_VERSION,))
            connection.executemany("DELETE FROM files WHERE name = ?", [(_key(name),) for name in removed])
            for name, file in files.items():
                with suppress(OverflowError, UnicodeEncodeError):  # Such a file is parsed each time.
                    data = msgspec.msgpack.encode(file if file.note else msgspec.structs.replace(file, data=b""))
                    connection.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", (_key(name), _VERSION, data))

        with suppress(PostilError), closing(self._database), lock_timeout(_LOCK_TIMEOUT_SECONDS):
            self._database.write(write)
            if removed:
                self._database.scrub(_LOCK_TIMEOUT_SECONDS)


def _key(name: str) -> bytes:
    return name.encode(errors="surrogatepass")
