"""The stored commits of one work tree, and the packed view of those that `HEAD` had when it was last read."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_digest

from postil.protocol.errors import StoreDamaged
from postil.protocol.extracted.records import FORMAT
from postil.store.cache_db import CacheDatabase
from postil.store.database import Connection
from postil.store.files import inode_of
from postil.store.generations import find_current
from postil.store.home import Home

COMMITS_FORMAT = 2
"""Raise it when a stored commit or the packed view changes. `FORMAT` covers the tokeniser and the masking."""
_KEPT_SECONDS = 14 * 86_400
"""How long a commit stays after it has left the history, since its branch may be checked out again."""
_TABLES = (
    """CREATE TABLE IF NOT EXISTS commits (
    id TEXT PRIMARY KEY, left_at INTEGER, packed BLOB NOT NULL, body TEXT NOT NULL)""",
    "CREATE TABLE IF NOT EXISTS packed_view (one INTEGER PRIMARY KEY, checksum BLOB NOT NULL, packed BLOB NOT NULL)",
)
_AMONG = "(SELECT value FROM json_each(?))"


class StoredCommit(Struct, array_like=True, gc=False):
    """What is kept of a commit, apart from its body. Its paths are as they were at the time."""

    id: str
    base: str
    """What its files were compared with. That changes when a shallow clone is deepened."""
    timestamp: int
    subject: str
    terms: bytes
    reverts: str
    """The id, or the start of the id, of the commit that its message says it reverts."""
    is_merge: bool
    file_count: int
    paths: list[str]
    added: list[str]
    renamed: list[tuple[str, str]]
    """Old and new paths. The new ones are among `paths` too."""


_decode_commit = msgspec.msgpack.Decoder(StoredCommit).decode


class CommitFile:
    """The database of commits. A commit never changes, so processes may write the same one in any order."""

    def __init__(self, home: Home, folder: Path) -> None:
        self._path = folder / f"commits-{FORMAT}.{COMMITS_FORMAT}.db"
        self._database = CacheDatabase(home, self._path, *_TABLES)
        self.close = self._database.close

    @property
    def exists(self) -> bool:
        """Whether there is a database yet. Asking does not create one."""
        return inode_of(find_current(self._path)) is not None

    def load(self, ids: Sequence[str]) -> list[StoredCommit]:
        """Return those of these commits that are stored, in no order."""
        sql = f"SELECT CAST(packed AS BLOB) FROM commits WHERE id IN {_AMONG}"
        return self._database.read(
            lambda connection: [_decode_commit(packed) for (packed,) in connection.execute(sql, (json.dumps(ids),))]
        )

    def bodies(self, ids: Sequence[str]) -> dict[str, str]:
        """Return the bodies of these commits' messages, by id."""
        sql = f"SELECT id, body FROM commits WHERE id IN {_AMONG}"
        return self._database.read(lambda connection: dict(connection.execute(sql, (json.dumps(ids),))))

    def save(self, commits: Sequence[tuple[StoredCommit, str]]) -> None:
        """Store commits, each with its body."""
        rows = [(commit.id, msgspec.msgpack.encode(commit), body) for commit, body in commits]
        sql = "REPLACE INTO commits (id, packed, body) VALUES (?, ?, ?)"
        self._database.write(lambda connection: connection.executemany(sql, rows))

    def load_view(self) -> bytes | None:
        """Return the packed view, if one is stored. Its numbers are used as indexes unchecked, hence the checksum."""

        def read(connection: Connection) -> bytes | None:
            row = connection.execute("SELECT checksum, CAST(packed AS BLOB) FROM packed_view").fetchone()
            if row and xxh3_64_digest(row[1] or b"") != row[0]:
                raise StoreDamaged(f"{self._path} is damaged (wrong checksum).")
            return row[1] if row else None

        return self._database.read(read)

    def save_view(self, packed: bytes) -> None:
        """Store the packed view, in place of the last."""
        row = xxh3_64_digest(packed), packed
        self._database.write(lambda connection: connection.execute("REPLACE INTO packed_view VALUES (1, ?, ?)", row))

    def prune(self, history: Collection[str], now: int, spare: int) -> None:
        """Remove the commits that left the history long ago, and all but the `spare` that left it last."""
        ids = json.dumps(list(history))

        def write(connection: Connection) -> None:
            connection.execute(f"UPDATE commits SET left_at = NULL WHERE left_at NOT NULL AND id IN {_AMONG}", (ids,))
            connection.execute(
                f"UPDATE commits SET left_at = ? WHERE left_at ISNULL AND id NOT IN {_AMONG}", (now, ids)
            )
            connection.execute(
                """DELETE FROM commits WHERE left_at < ? OR id IN
                (SELECT id FROM commits WHERE left_at NOT NULL ORDER BY left_at DESC LIMIT -1 OFFSET ?)""",
                (now - _KEPT_SECONDS, spare),
            )

        self._database.write(write)
