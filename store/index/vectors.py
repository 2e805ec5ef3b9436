"""The vectors of one work tree's texts, by model and by a digest of the text. Like the index, it is disposable."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path

from postil.store.database import Database
from postil.store.home import inode_of, writing

FILE_NAME = "vectors-1.db"
_TABLE = """CREATE TABLE IF NOT EXISTS vectors (
    digest INTEGER PRIMARY KEY, source TEXT NOT NULL,
    model TEXT NOT NULL, length INTEGER NOT NULL, vector BLOB NOT NULL)"""
_PRAGMAS = ("synchronous=NORMAL", "secure_delete=ON", "journal_size_limit=1048576")


class VectorFile:
    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._database = Database(self._path, *_PRAGMAS)
        self._inode = inode_of(self._path)
        with self._database.outside_transaction() as connection:
            connection.execute(_TABLE)

    def read(self, model: str, length: int, digests: Collection[int]) -> dict[int, bytes]:
        """Vectors of another model or length cannot be compared, so they count as missing."""
        sql = """SELECT digest, vector FROM vectors
                 WHERE digest IN (SELECT value FROM json_each(?)) AND model = ? AND length = ?"""
        with self._database.reading() as connection:
            return dict(connection.execute(sql, (json.dumps(list(digests)), model, length)))

    def save(self, source: str, model: str, length: int, vectors: Mapping[int, bytes]) -> None:
        rows = [(digest, source, model, length, vector) for digest, vector in vectors.items()]
        with self._database.writing() as connection:
            connection.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?, ?)", rows)

    def prune(self, source: str, kept: Collection[int], spare: int) -> None:
        """Drop the vectors of texts that are gone, if there are more than `spare` of those."""
        with self._database.reading() as connection:
            gone = set(connection.execute("SELECT digest FROM vectors WHERE source = ?", (source,)))
        gone.difference_update((digest,) for digest in kept)
        if len(gone) > spare:
            with self._database.writing() as connection:
                connection.executemany("DELETE FROM vectors WHERE digest = ?", gone)

    def clear(self) -> None:
        with self._database.writing() as connection:
            connection.execute("DELETE FROM vectors")

    def is_replaced(self) -> bool:
        return inode_of(self._path) != self._inode

    def close(self) -> None:
        self._database.close()


def remove_vectors(folder: Path) -> None:
    with writing(folder):
        for suffix in ("-wal", "-shm", ""):
            (folder / f"{FILE_NAME}{suffix}").unlink(missing_ok=True)
