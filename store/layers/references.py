"""The stored facts about the references in one work tree's files."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from postil.protocol.extracted.records import FORMAT
from postil.protocol.extracted.references import FACTS_FORMAT, Facts
from postil.store.cache_db import CacheDatabase
from postil.store.database import Connection
from postil.store.home import Home

_TABLE = """CREATE TABLE IF NOT EXISTS facts (
    path TEXT PRIMARY KEY, digest INTEGER NOT NULL, names TEXT NOT NULL, packed BLOB NOT NULL)"""
_AMONG = "(SELECT value FROM json_each(?))"
decode_facts = msgspec.msgpack.Decoder(Facts).decode


class FactRow(NamedTuple):
    """The facts about one version of a file."""

    path: str
    digest: int
    names: str
    """The names that it uses, each between spaces. Most files are ruled out by these, without decoding the rest."""
    packed: bytes


class FactFile:
    """The database of facts. A row counts only while its digest is the one in the index."""

    def __init__(self, home: Home, folder: Path) -> None:
        self._database = CacheDatabase(home, folder / f"references-{FORMAT}.{FACTS_FORMAT}.db", _TABLE)
        self.close = self._database.close

    def names(self, paths: Sequence[str]) -> dict[tuple[str, int], str]:
        """Return the names that these files use, by path and digest."""
        sql = f"SELECT path, digest, names FROM facts WHERE path IN {_AMONG}"
        rows = self._database.read(lambda connection: connection.execute(sql, (json.dumps(paths),)).fetchall())
        return {(path, digest): names for path, digest, names in rows}

    def digests(self) -> dict[str, int]:
        """Return the digest of every stored file."""
        return self._database.read(lambda connection: dict(connection.execute("SELECT path, digest FROM facts")))

    def load(self, path: str, digest: int) -> Facts | None:
        """Return the facts about this version of a file, if they are stored."""

        def read(connection: Connection) -> Facts | None:
            row = connection.execute(
                "SELECT packed FROM facts WHERE path = ? AND digest = ?", (path, digest)
            ).fetchone()
            return decode_facts(row[0]) if row else None

        return self._database.read(read)

    def save(self, rows: Sequence[FactRow]) -> None:
        """Store these rows, in place of those of the same files."""
        if rows:
            self._database.write(
                lambda connection: connection.executemany("REPLACE INTO facts VALUES (?, ?, ?, ?)", rows)
            )

    def remove(self, paths: Sequence[str]) -> None:
        """Forget these files."""
        if paths:
            sql = f"DELETE FROM facts WHERE path IN {_AMONG}"
            self._database.write(lambda connection: connection.execute(sql, (json.dumps(paths),)))
