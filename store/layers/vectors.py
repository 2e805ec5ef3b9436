"""The stored embedding vectors of one work tree."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path

from postil.store.cache_db import CacheDatabase
from postil.store.home import Home

_TABLE = """CREATE TABLE IF NOT EXISTS vectors (
    digest INTEGER PRIMARY KEY, source TEXT NOT NULL,
    model TEXT NOT NULL, length INTEGER NOT NULL, vector BLOB NOT NULL)"""
_BYTES_PER_VALUE = 2


class VectorFile:
    """The database of vectors, keyed by a digest of the text that each was made from."""

    def __init__(self, home: Home, folder: Path) -> None:
        self._database = CacheDatabase(home, folder / "vectors-1.db", _TABLE)
        self.close = self._database.close

    def read(self, model: str, length: int, digests: Collection[int]) -> dict[int, bytes]:
        """Return the vectors for these digests. One of another model or length is not comparable, and is left out."""
        sql = f"""SELECT digest, vector FROM vectors WHERE digest IN (SELECT value FROM json_each(?))
                  AND model = ? AND length = ? AND length(vector) = length * {_BYTES_PER_VALUE}"""
        return self._database.read(lambda db: dict(db.execute(sql, (json.dumps(list(digests)), model, length))))

    def digests(self, model: str, length: int | None) -> set[int]:
        """Return the digests that have a vector of this model and, if it is given, of this length."""
        sql = "SELECT digest FROM vectors WHERE model = ? AND length = coalesce(?, length)"
        return self._database.read(lambda db: {digest for (digest,) in db.execute(sql, (model, length))})

    def save(self, source: str, model: str, length: int, vectors: Mapping[int, bytes]) -> None:
        """Store vectors by digest. `source` names the corpus of their texts, by which they are pruned."""
        rows = [(digest, source, model, length, vector) for digest, vector in vectors.items()]
        self._database.write(lambda db: db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?, ?)", rows))

    def prune(self, source: str, kept: Collection[int], spare: int) -> None:
        """Delete a source's vectors whose digests are not in `kept`, if there are more than `spare` of them."""
        stored = self._database.read(
            lambda db: list(db.execute("SELECT digest FROM vectors WHERE source = ?", (source,)))
        )
        stale = [(digest,) for (digest,) in stored if digest not in kept]
        if len(stale) > spare:
            self._database.write(lambda db: db.executemany("DELETE FROM vectors WHERE digest = ?", stale))

    def clear(self) -> None:
        """Delete every vector."""
        self._database.write(lambda db: db.execute("DELETE FROM vectors"))
