"""This process's view of the postings.

Most files are in segments on disk. The newest files, called the tail, are in no segment yet, and their postings are
sorted in memory. Each segment and each part of the tail is a sorted run. A file's slot is its position in all the runs'
files put end to end.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from postil.protocol.extracted.records import Role
from postil.ranking.index import packing
from postil.ranking.index.files import Holder, Matches
from postil.ranking.index.packing import Integers
from postil.store.database import Connection
from postil.store.index.schema import BLOCK_BITS
from postil.store.index.segments import InconsistentIndex, Segment, merge, read_segments

_CACHE_BYTES = 10 << 20
_READ_AHEAD_BITS = 8
"""A segment of so many blocks has at most 2 MB."""
_SELECT_BLOCKS = "SELECT id, CAST(postings AS BLOB) FROM blocks WHERE id >= ? AND id < ? AND length(postings) % 8 = 0"
_TAIL_RUN_FILES = packing.FILE_MASK + 1


class Postings:
    """Looks up terms in the segments and the tail, and caches what it has read."""

    def __init__(self) -> None:
        self.derived: dict[object, Any] = {}
        """A cache for what callers compute from the index. It is emptied whenever the index changes."""
        self.files: dict[int, Any] = {}
        """A cache of the rows of `files`, emptied at the same time."""
        self._version: int | None = None
        self._segments: list[Segment] = []
        self._segment_traits: dict[int, NDArray[Any]] = {}
        self._tail_rows: dict[int, tuple[bytes, bytes]] = {}
        self._tails: list[memoryview] = []
        self._blocks = _BlobCache("SELECT postings FROM blocks WHERE id = ?")
        self._positions = _BlobCache("SELECT positions FROM positions WHERE file = ?")

    def refresh(self, connection: Connection) -> None:
        """Reload the list of segments and the tail, if the database has changed since the last call."""
        (version,) = connection.execute("PRAGMA data_version").fetchone()
        if version == self._version:
            return
        self.derived.clear()
        self.files.clear()
        self._segments = read_segments(connection)
        self._segment_traits = {segment.id: self._load_traits(connection, segment) for segment in self._segments}
        tail_traits = self._load_tail(connection, self._segments[-1].last_file if self._segments else 0)
        runs = [*self._segment_traits.values(), *tail_traits]
        self._bases = np.cumsum([0, *map(len, runs)])[:-1].tolist()
        self._traits = np.frombuffer(b"".join([run.tobytes() for run in runs]), packing.FILE_TRAITS)
        if len(self._traits) and self._traits["role"].max() >= len(Role):
            raise InconsistentIndex("a file has no known role")
        self._ids = np.ascontiguousarray(self._traits["id"])
        self._roles, self._hashes = self._traits["role"].copy(), self._traits["path_hash"].copy()
        dead = np.frombuffer(b"".join(segment.dead for segment in self._segments), np.int64)
        self._dead = np.zeros(len(self._traits), np.bool_)
        self._dead[self._ids.searchsorted(dead)] = True
        self._live_count = len(self._traits) - len(dead)
        self._blocks.keep_only([segment.id for segment in self._segments], BLOCK_BITS)
        self._positions.keep_only(self._ids[~self._dead])
        self._version = version

    def matches(self, connection: Connection, term_ids: list[int]) -> Matches:
        """Collect the postings of these terms from every run. Those of replaced or removed files are set to 0."""
        pieces, sizes, terms, bases = [], [], [], []
        found_in = [0] * len(term_ids)
        for number, term in enumerate(term_ids):
            for base, piece in self._find_pieces(connection, term):
                pieces.append(piece)
                sizes.append(len(piece))
                found_in[number] += len(piece)
                terms.append(number)
                bases.append(base)
        postings = np.frombuffer(bytearray().join(pieces), np.int64)
        term_numbers, slots = np.array([terms, bases], np.int64).repeat(sizes or 0, axis=1)
        slots += postings >> packing.FILE_SHIFT & packing.FILE_MASK
        if len(slots) and np.maximum.reduce(slots) >= len(self._traits):
            raise InconsistentIndex("a posting names no file")
        if self._live_count < len(self._traits):
            dead = self._dead.take(slots).nonzero()[0]
            postings[dead] = 0
            found_in = (found_in - np.bincount(term_numbers[dead], minlength=len(term_ids))).tolist()
        return Matches(term_numbers, slots, postings, found_in, self._traits, self._live_count)

    def holders_of(self, connection: Connection, term: int) -> list[Holder]:
        """List the current files that hold a term."""
        # A view is much quicker than an array to take single numbers from.
        ids, roles, hashes, dead = self._ids.data, self._roles.data, self._hashes.data, self._dead.data
        try:
            return [
                Holder(ids[slot], roles[slot], posting & packing.IMPACT_MASK, hashes[slot])
                for base, piece in self._find_pieces(connection, term)
                for posting in piece
                if not dead[slot := base + (posting >> packing.FILE_SHIFT & packing.FILE_MASK)]
            ]
        except IndexError:
            raise InconsistentIndex("a posting names no file") from None

    def count_holders(self, connection: Connection, term: int) -> int:
        """Count the files that hold a term, with those that have been replaced or removed since the last merge."""
        return sum(len(piece) for _, piece in self._find_pieces(connection, term))

    def slots_of(self, files: list[int]) -> Integers:
        """Return the slot of each of these files."""
        return self._ids.searchsorted(np.array(files, np.int64))

    def positions(self, connection: Connection, files: list[int]) -> list[memoryview]:
        """Fetch each file's packed term positions."""
        return [self._positions.get(connection, file) for file in files]

    def _find_pieces(self, connection: Connection, term: int) -> Iterator[tuple[int, memoryview]]:
        """Yield a term's postings in each run that has any, with the slot of that run's first file."""
        start, end = term << packing.TERM_SHIFT, term + 1 << packing.TERM_SHIFT
        runs = [self._blocks.get(connection, s.id << BLOCK_BITS | term >> 32 - s.bits) for s in self._segments]
        for base, run in zip(self._bases, runs + self._tails, strict=True):
            first = bisect_left(run, start)
            if first < len(run) and run[first] < end:
                yield base, run[first : bisect_left(run, end, first)]

    def _load_traits(self, connection: Connection, segment: Segment) -> NDArray[Any]:
        """Return a segment's files. A small segment's blocks are read with them, which is quicker than one by one."""
        if segment.id in self._segment_traits:
            return self._segment_traits[segment.id]
        if segment.bits <= _READ_AHEAD_BITS:
            first = segment.id << BLOCK_BITS
            self._blocks.put_all(connection.execute(_SELECT_BLOCKS, (first, first + (1 << segment.bits))))
        row = connection.execute("SELECT traits FROM segment_files WHERE segment = ?", (segment.id,)).fetchone()
        if not row or len(row[0]) != segment.size * packing.FILE_TRAITS.itemsize:
            raise InconsistentIndex("a segment lacks its files")
        return np.frombuffer(row[0], packing.FILE_TRAITS)

    def _load_tail(self, connection: Connection, after: int) -> list[NDArray[Any]]:
        """Sort the postings of the files with ids above `after` into runs, and return each run's traits."""
        files = [file for (file,) in connection.execute("SELECT file FROM postings WHERE file > ?", (after,))]
        fetch = "SELECT traits, postings FROM postings WHERE file = ?"
        rows = [self._tail_rows.get(file) or connection.execute(fetch, (file,)).fetchone() for file in files]
        self._tail_rows = dict(zip(files, rows, strict=True))
        merged = [merge(rows[start : start + _TAIL_RUN_FILES]) for start in range(0, len(rows), _TAIL_RUN_FILES)]
        self._tails = [postings.data for _, postings in merged]
        return [traits for traits, _ in merged]


class _BlobCache:
    """A cache of immutable blobs by id, bounded in bytes. The least recently used is dropped first."""

    def __init__(self, select: str) -> None:
        self._select = select
        self._blobs: dict[int, memoryview] = {}
        self._bytes = 0

    def get(self, connection: Connection, id: int) -> memoryview:
        """Return the blob as 64-bit numbers, reading it if it is not cached."""
        blob = self._blobs.pop(id, None)
        if blob is None:
            try:
                blob = memoryview(connection.execute(self._select, (id,)).fetchone()[0]).cast("Q")
            except TypeError as error:
                raise InconsistentIndex("postings are missing") from error
            self._bytes += blob.nbytes
            while self._bytes > _CACHE_BYTES and self._blobs:
                self._bytes -= self._blobs.pop(next(iter(self._blobs))).nbytes
        self._blobs[id] = blob
        return blob

    def put_all(self, rows: Iterable[tuple[int, bytes]]) -> None:
        """Cache these blobs, by id, as far as there is room."""
        for id, data in rows:
            if id not in self._blobs and self._bytes + len(data) <= _CACHE_BYTES:
                self._blobs[id] = memoryview(data).cast("Q")
                self._bytes += len(data)

    def keep_only(self, owners: ArrayLike, low_bits: int = 0) -> None:
        """Drop the blobs whose id, without its `low_bits`, is not among `owners`.

        Ids are never used again, so the blobs of a replaced file or segment would only take up room.
        """
        ids = np.fromiter(self._blobs, np.int64)
        for id in ids[~np.isin(ids >> low_bits, owners)].tolist():
            self._bytes -= self._blobs.pop(id).nbytes
