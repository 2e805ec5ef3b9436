"""A project's index: opening its database, and storing and listing its files."""

import json
import threading
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from xxhash import xxh32_intdigest

from postil.protocol.errors import PostilError, StorageFailed, StoreDamaged
from postil.protocol.extracted.entries import Section
from postil.protocol.extracted.records import FileRecord
from postil.ranking.index.packing import FILE_TRAITS
from postil.store.database import Connection, Database, database_stamp
from postil.store.files import inode_of
from postil.store.generations import discard_database, find_current, is_retired
from postil.store.index import segments
from postil.store.index.postings import Postings
from postil.store.index.reader import Reader
from postil.store.index.schema import ENTRY_BITS, FILE_NAME, IS_CODE, IS_DOCUMENT, IS_SEARCHED, TABLES

_OLD_FORMAT_SECONDS = 14 * 86_400
_SELECT_FILES = "SELECT path, id, digest, stamp, problem FROM files"
_PAGE_FILES = 500
_MAX_COPIED_BYTES = 256 << 20
# Checkpoints belong to `compact`. The automatic one, at 64 MB, only steps in when writes never pause.
_PRAGMAS = ("page_size=8192", "synchronous=NORMAL", "wal_autocheckpoint=8192", "journal_size_limit=4194304")


class StoredFile(NamedTuple):
    """What the index holds about a path: enough to tell whether the file has changed."""

    id: int
    digest: int
    stamp: int
    problem: str | None


class Version(NamedTuple):
    """A file's new state, to be saved. With neither a record nor a problem, the file is removed."""

    path: str
    replaces: int | None
    """The id that the path had when the file was read, or None if it had none."""
    digest: int = 0
    stamp: int = 0
    record: FileRecord | None = None
    problem: str | None = None


class Summary(NamedTuple):
    """The index's totals, newest files and problems, for `postil status`."""

    files: int
    symbols: int
    sections: int
    recent: list[tuple[str, int, float]]
    unread: list[tuple[str, str]]
    """Every file that is not searched, or not all of it, each with the reason."""
    last_indexed_at: float | None
    legacy_count: int
    """How many files were not read as Unicode."""
    legacy_files: list[tuple[str, str]]
    """The first of those by path, each with the encoding that was taken."""

    @classmethod
    def empty(cls) -> "Summary":
        """Return the summary of an index that does not exist yet."""
        return cls(0, 0, 0, [], [], None, 0, [])


class Index:
    """One project's index database. Threads may share it, and several processes may have it open.

    It can always be rebuilt from the project's files, so a damaged one is deleted and started anew.
    """

    def __init__(self, folder: Path) -> None:
        self.path = find_current(folder / FILE_NAME)
        self._databases: list[Database] = []
        self._inode: int | None = None
        self._copied_at: tuple[int, ...] | None = None
        """The file's stamp when it was copied into memory. None if the file itself is open."""
        self._is_outdated = False
        try:
            self._open()
        except StoreDamaged:
            self.discard()
            self.path = find_current(folder / FILE_NAME)
            self._open()
        except StorageFailed:
            self.close()
            if not self._open_copy():
                raise
        self._postings = Postings()
        self._is_root_scanned = False
        self._compaction_lock = threading.Lock()
        _remove_old_formats(folder)

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        """Open a consistent view of the index for one search."""
        with self._reader.reading() as connection, self._detecting_damage():
            self._postings.refresh(connection)
            yield Reader(connection, self._postings)

    def find_stored(self, paths: Sequence[str]) -> dict[str, StoredFile]:
        """Look up these paths. Those that the index does not hold are left out."""
        with self._lister.reading() as connection:
            sql = f"{_SELECT_FILES} WHERE path IN (SELECT value FROM json_each(?))"
            return {row[0]: StoredFile(*row[1:]) for row in connection.execute(sql, (json.dumps(paths),))}

    def stored_files(self) -> Iterator[tuple[str, StoredFile]]:
        """Yield every stored path.

        No lock is held between pages, so a file that is stored again meanwhile is yielded a second time.
        """
        rows = [("", 0, 0, 0, None)]
        while rows:
            with self._lister.reading() as connection:
                sql = f"{_SELECT_FILES} WHERE id > ? ORDER BY id LIMIT {_PAGE_FILES}"
                rows = connection.execute(sql, (rows[-1][1],)).fetchall()
            yield from ((row[0], StoredFile(*row[1:])) for row in rows)

    def all_sections(self) -> Iterator[tuple[str, Section]]:
        """Yield every document's sections, each with its path. No lock is held between files."""
        with self._lister.reading() as connection:
            sql = f"SELECT id, path FROM files WHERE {IS_DOCUMENT} ORDER BY role, id"
            files = connection.execute(sql).fetchall()
        for file, path in files:
            with self._lister.reading() as connection, self._detecting_damage():
                rows = connection.execute("SELECT packed FROM entries WHERE id >= ? AND id < ?", _entry_ids(file))
                sections = [msgspec.msgpack.decode(packed, type=Section) for (packed,) in rows]
            yield from ((path, section) for section in sections)

    def save(self, versions: Sequence[Version]) -> list[str]:
        """Store these versions in one transaction.

        Return the paths that were left out because another writer stored other content for them meanwhile.
        """
        conflicts = []
        with self._writer.writing() as connection:
            replaced = []
            for version in versions:
                row = connection.execute("SELECT id, digest FROM files WHERE path = ?", (version.path,)).fetchone()
                current, digest = row or (None, 0)
                if current != version.replaces:
                    if digest != version.digest:
                        conflicts.append(version.path)
                    continue
                if current is not None:
                    _delete(connection, current)
                    replaced.append(current)
                if version.record or version.problem:
                    _insert(connection, version)
            segments.mark_dead(connection, replaced)
        return conflicts

    def update_stamps(self, stamps: Sequence[tuple[int, int]]) -> None:
        """Store new stamps for files whose content is unchanged, given as pairs of a stamp and a file's id.

        Stamps only save time, so a failure to write them is ignored.
        """
        with suppress(StorageFailed), self._writer.writing() as connection:
            connection.executemany("UPDATE files SET stamp = ? WHERE id = ?", stamps)

    def scanned_folders(self) -> set[str]:
        """Return the folders that have been indexed whole. The root is the empty string."""
        with self._reader.reading() as connection:
            return {folder for (folder,) in connection.execute("SELECT folder FROM scanned")}

    def is_root_scanned(self) -> bool:
        """Tell whether the root has been scanned. Once true, it stays so."""
        self._is_root_scanned = self._is_root_scanned or "" in self.scanned_folders()
        return self._is_root_scanned

    def mark_scanned(self, folder: str) -> None:
        """Record that this folder has been indexed whole."""
        if folder not in self.scanned_folders():
            with self._writer.writing() as connection:
                connection.execute("INSERT OR IGNORE INTO scanned VALUES (?)", (folder,))

    def summary(self, limit: int) -> Summary:
        """Count what the index holds, and list up to `limit` recent files and as many that are not Unicode."""
        with self._lister.reading() as connection:
            *totals, last, legacy_count = connection.execute(
                f"""SELECT coalesce(sum({IS_SEARCHED}), 0), coalesce(sum(entries * ({IS_CODE})), 0),
                   coalesce(sum(entries * ({IS_DOCUMENT})), 0), max(indexed_at),
                   count(legacy_encoding) FROM files""",
            ).fetchone()
            recent = connection.execute(
                f"SELECT path, entries, indexed_at FROM files WHERE {IS_SEARCHED} ORDER BY id DESC LIMIT ?", (limit,)
            ).fetchall()
            unread = sorted(connection.execute("SELECT path, problem FROM files WHERE problem NOT NULL"))
            legacy_files = connection.execute(
                "SELECT path, legacy_encoding FROM files WHERE legacy_encoding NOT NULL ORDER BY path LIMIT ?", (limit,)
            ).fetchall()
        return Summary._make((*totals, recent, unread, last, legacy_count, legacy_files))

    def merge_segments(self) -> None:
        """Move recent files into segments, and merge those."""
        with self._compaction_lock, self._detecting_damage():
            while segments.compact_once(self._compactor):
                pass

    def compact(self) -> None:
        """Merge the segments, and checkpoint the write-ahead log."""
        self.merge_segments()
        with self._compactor.outside_transaction() as connection:
            connection.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def is_intact(self) -> bool:
        """Tell whether the database passes SQLite's integrity check."""
        with suppress(StoreDamaged), self._lister.reading() as connection:
            return bool(connection.execute("PRAGMA quick_check").fetchone() == ("ok",))
        return False

    def is_replaced(self) -> bool:
        """Tell whether the index should be opened again.

        Its file may have been deleted, perhaps by a process that found it damaged. A copy in memory is out of date once
        the file changes or the disk can be written again.
        """
        if self._copied_at and not self._is_outdated:
            self._is_outdated = database_stamp(self.path) != self._copied_at or _is_disk_usable(self.path)
        return self._is_outdated or inode_of(self.path) != self._inode or is_retired(self.path)

    def discard(self) -> None:
        """Close the index and delete its file, unless another process has already replaced that."""
        replaced = self.is_replaced()
        self.close()
        if not replaced:
            discard_database(self.path)

    def close(self) -> None:
        """Close every connection."""
        while self._databases:
            self._databases.pop().close()

    def _open(self) -> None:
        self._inode = inode_of(self.path)
        # A connection each, so that no query waits for a write, a listing or a compaction.
        for _ in range(4):
            self._databases.append(Database(self.path, *_PRAGMAS))
        self._writer, self._reader, self._lister, self._compactor = self._databases
        self._inode = inode_of(self.path)
        with self._reader.reading() as connection:
            if _has_tables(connection):
                return
        with self._writer.writing() as connection:
            # Another process may have created them meanwhile.
            if not _has_tables(connection):
                for table in TABLES:
                    connection.execute(table)

    def _open_copy(self) -> bool:
        """Open a copy of the database in memory, and return whether that worked.

        This serves a full or read-only disk, since SQLite must write beside the file even to read it.
        """
        self._copied_at = database_stamp(self.path)
        if not self._copied_at or self.path.stat().st_size > _MAX_COPIED_BYTES:
            return False
        self._databases.append(copy := Database(self.path, "query_only=ON", as_copy=True))
        self._writer = self._reader = self._lister = self._compactor = copy
        with copy.reading() as connection:
            return _has_tables(connection)

    @contextmanager
    def _detecting_damage(self) -> Iterator[None]:
        """Raise `StoreDamaged` for a value that cannot be decoded. SQLite does not notice damage inside a value."""
        try:
            yield
        except (msgspec.DecodeError, zlib.error, UnicodeDecodeError, segments.InconsistentIndex) as error:
            raise StoreDamaged(f"{self.path} is damaged ({error}). Run `postil doctor`.") from error


def _has_tables(connection: Connection) -> bool:
    return connection.execute("SELECT 1 FROM sqlite_master").fetchone() is not None


def _is_disk_usable(path: Path) -> bool:
    try:
        with closing(Database(path)) as database, database.reading() as connection:
            _has_tables(connection)
    except PostilError as error:
        return not isinstance(error, StorageFailed)
    return True


def _insert(connection: Connection, version: Version) -> None:
    path, _, digest, stamp, record, problem = version
    role, entry_count = (int(record.role), len(record.entries)) if record else (None, 0)
    encoding, stored_text = (record.legacy_encoding, record.stored_text) if record else (None, None)
    row = (path, digest, stamp, role, entry_count, time.time(), problem, encoding, stored_text is not None)
    file = connection.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
    if not record or not file:
        return
    if stored_text:
        connection.execute("INSERT INTO texts VALUES (?, ?)", (file, msgspec.msgpack.encode(stored_text)))
    traits = (file, xxh32_intdigest(path.encode()), record.subject, record.word_count, record.name_word_count, role)
    packed_traits = np.array([traits], FILE_TRAITS).tobytes()
    connection.execute("INSERT INTO postings VALUES (?, ?, ?)", (file, packed_traits, record.postings))
    connection.execute("INSERT INTO positions VALUES (?, ?)", (file, record.positions))
    first = file << ENTRY_BITS
    connection.executemany(
        "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)",
        [
            (id, e.name, e.qualified_name, e.name_key, e.name_rank, e.packed)
            for id, e in enumerate(record.entries, first)
        ],
    )
    if record.mentions:
        connection.executemany("INSERT INTO mentions VALUES (?, ?)", [(first + n, name) for name, n in record.mentions])


def _delete(connection: Connection, file: int) -> None:
    connection.execute("DELETE FROM files WHERE id = ?", (file,))
    connection.execute("DELETE FROM postings WHERE file = ?", (file,))
    connection.execute("DELETE FROM positions WHERE file = ?", (file,))
    connection.execute("DELETE FROM texts WHERE file = ?", (file,))
    entries = _entry_ids(file)
    connection.execute("DELETE FROM entries WHERE id >= ? AND id < ?", entries)
    connection.execute("DELETE FROM mentions WHERE entry >= ? AND entry < ?", entries)


def _entry_ids(file: int) -> tuple[int, int]:
    """Return the half-open range of ids that a file's entries have."""
    return file << ENTRY_BITS, file + 1 << ENTRY_BITS


def _remove_old_formats(folder: Path) -> None:
    """Delete indexes of other formats that have long been unchanged. Another version may still use a newer one."""
    for path in folder.glob("index-*"):
        with suppress(OSError):
            if not path.name.startswith(FILE_NAME) and path.stat().st_mtime < time.time() - _OLD_FORMAT_SECONDS:
                path.unlink()
