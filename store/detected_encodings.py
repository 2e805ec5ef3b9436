"""The encodings that were detected for recent contents, by a digest of each. It holds no text."""

from contextlib import suppress

from postil.protocol.errors import PostilError
from postil.store.cache_db import CacheDatabase
from postil.store.database import Connection, lock_timeout
from postil.store.home import Home

_MAX_ROWS = 20_000
_LOCK_TIMEOUT_SECONDS = 0.1
_TABLE = "CREATE TABLE IF NOT EXISTS encodings (digest BLOB NOT NULL UNIQUE, encoding TEXT NOT NULL)"


class DetectedEncodings:
    """A cache that all processes share. If the disk fails it, it just knows nothing."""

    def __init__(self, home: Home) -> None:
        self._database = CacheDatabase(home, home.path / "encodings.db", _TABLE)

    def get(self, digest: bytes) -> str | None:
        """Return the encoding that was saved for this digest."""
        sql = "SELECT encoding FROM encodings WHERE digest = ?"
        with suppress(PostilError):
            if row := self._database.read(lambda connection: connection.execute(sql, (digest,)).fetchone()):
                return str(row[0])
        return None

    def put(self, digest: bytes, encoding: str) -> None:
        """Save an encoding, and drop the oldest if there are too many."""

        def write(connection: Connection) -> None:
            row = connection.execute("INSERT OR REPLACE INTO encodings VALUES (?, ?)", (digest, encoding)).lastrowid
            connection.execute("DELETE FROM encodings WHERE rowid <= ? - ?", (row, _MAX_ROWS))

        with suppress(PostilError), lock_timeout(_LOCK_TIMEOUT_SECONDS):
            self._database.write(write)

    def close(self) -> None:
        """Close the file."""
        self._database.close()
