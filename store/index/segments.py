"""Building and merging segments, each of which holds the sorted postings of a range of file ids.

A segment is built from the files' own postings with no lock held, and swapped in by one commit. So a crash leaves the
old segments or the new, and of two processes that race, the second throws its work away.
"""

from array import array
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from postil.ranking.index import packing
from postil.ranking.index.packing import Packed
from postil.store.database import Connection, Database
from postil.store.index.schema import BLOCK_BITS

MAX_TAIL_FILES = 16
"""So many files in no segment start a merge. They are kept few, since they are sorted in memory after each write."""
MAX_SEGMENT_FILES = 16_384
_BLOCK_POSTINGS = 1024


class InconsistentIndex(Exception):
    """The index's stored values contradict each other."""


class Segment(NamedTuple):
    """A row of the `segments` table. The top `bits` bits of a term choose its block."""

    id: int
    last_file: int
    size: int
    bits: int
    dead: bytes
    """The ids of its files that have been replaced or removed since."""

    @property
    def live(self) -> int:
        """The number of its files that are still current."""
        return self.size - len(self.dead) // 8


def read_segments(connection: Connection) -> list[Segment]:
    """Read all segments, in the order of their files' ids."""
    rows = connection.execute("SELECT id, last_file, size, bits, dead FROM segments ORDER BY last_file")
    return list(map(Segment._make, rows))


def mark_dead(connection: Connection, files: Sequence[int]) -> None:
    """Record in their segments that these files have been replaced or removed."""
    if not files:
        return
    after = 0
    for segment in read_segments(connection):
        if dead := [file for file in files if after < file <= segment.last_file]:
            connection.execute(
                "UPDATE segments SET dead = ? WHERE id = ?", (segment.dead + array("q", dead).tobytes(), segment.id)
            )
        after = segment.last_file


def merge(rows: Sequence[tuple[bytes, bytes]]) -> tuple[NDArray[Any], Packed]:
    """Merge files' `(traits, postings)` rows into an array of traits and a sorted array of postings."""
    try:
        traits = np.frombuffer(b"".join([row[0] for row in rows]), packing.FILE_TRAITS)
        positions = np.arange(len(rows), dtype=np.uint64) << packing.FILE_SHIFT
        postings = np.repeat(positions, [len(row[1]) // 8 for row in rows] or 0)
        postings |= packing.unpack(b"".join([row[1] for row in rows]))
    except (TypeError, ValueError) as error:
        raise InconsistentIndex(error) from error
    postings.sort()
    return traits, postings


def compact_once(database: Database) -> bool:
    """Take one step toward a short tail and few, mostly live segments. Return False if none is needed."""
    with database.reading() as connection:
        segments = read_segments(connection)
        plan = _plan_merge(connection, segments)
        if plan is None:
            return False
        after, last = plan
        rows = connection.execute("SELECT traits, postings FROM postings WHERE file > ? AND file <= ?", plan).fetchall()
    traits, postings = merge(rows)
    del rows
    with database.writing() as connection:
        if [segment.id for segment in read_segments(connection)] != [segment.id for segment in segments]:
            return True
        for segment in segments:
            if after < segment.last_file <= last:
                _delete(connection, segment.id)
        live = {file for (file,) in connection.execute("SELECT id FROM files WHERE id > ? AND id <= ?", plan)}
        dead = array("q", [file for file in traits["id"].tolist() if file not in live]).tobytes()
        if len(traits):
            _insert(connection, last, traits, postings, dead)
    return True


def _plan_merge(connection: Connection, segments: list[Segment]) -> tuple[int, int] | None:
    """Choose the range of file ids to build a segment for: after the first number, up to the second."""
    starts = [0, *(segment.last_file for segment in segments)]
    tail = connection.execute(
        "SELECT file FROM postings WHERE file > ? ORDER BY file LIMIT ?", (starts[-1], MAX_SEGMENT_FILES)
    ).fetchall()
    if len(tail) >= MAX_TAIL_FILES:
        first, size = len(segments), len(tail)
        while first and _should_merge(segments[first - 1].live, size):
            first -= 1
            size += segments[first].live
        return starts[first], tail[-1][0]
    for after, (older, newer) in zip(starts, pairwise(segments), strict=False):
        if _should_merge(older.live, newer.live):
            return after, newer.last_file
    for after, segment in zip(starts, segments, strict=False):
        if segment.live < segment.size * 2 / 3:
            return after, segment.last_file
    return None


def _should_merge(older: int, newer: int) -> bool:
    """Tell whether two adjacent segments of these sizes should be merged.

    Sizes then halve from old to new, so a file is rewritten a logarithmic number of times.
    """
    return older <= 2 * newer and older + newer <= MAX_SEGMENT_FILES


def _insert(connection: Connection, last_file: int, traits: NDArray[Any], postings: Packed, dead: bytes) -> None:
    bits = min((len(postings) // _BLOCK_POSTINGS).bit_length(), BLOCK_BITS)
    row = (last_file, len(traits), bits, dead)
    segment = connection.execute("INSERT INTO segments VALUES (NULL, ?, ?, ?, ?)", row).lastrowid or 0
    connection.execute("INSERT INTO segment_files VALUES (?, ?)", (segment, traits.tobytes()))
    edges = postings.searchsorted(np.array([n << 64 - bits for n in range(1, 1 << bits)], np.uint64)).tolist()
    blocks = enumerate(pairwise([0, *edges, len(postings)]), segment << BLOCK_BITS)
    connection.executemany("INSERT INTO blocks VALUES (?, ?)", ((id, postings[a:b].tobytes()) for id, (a, b) in blocks))


def _delete(connection: Connection, segment: int) -> None:
    connection.execute("DELETE FROM segments WHERE id = ?", (segment,))
    connection.execute("DELETE FROM segment_files WHERE segment = ?", (segment,))
    connection.execute(
        "DELETE FROM blocks WHERE id >= ? AND id < ?", (segment << BLOCK_BITS, segment + 1 << BLOCK_BITS)
    )
