"""Finding where a few terms stand together in one file, without scoring all of its chunks.

There are seldom more than a few dozen positions to look at, and for so few plain Python is quicker than numpy.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from postil.ranking.index import packing

_POSITION_MASK = (1 << packing.TERM_SHIFT) - 1


class ChunkLines(Struct):
    """A chunk that has all the terms on one line, or in its name."""

    number: int
    lines: list[int]
    """Those lines, in order, as its positions have them."""
    is_in_name: bool


def find_shared_lines(term_ids: Sequence[int], positions: memoryview) -> list[ChunkLines]:
    """Find the chunks of a file that have all these terms on one line. The rarest term should come first."""
    shared = _positions_of(term_ids[0], positions)
    for term_id in term_ids[1:]:
        if shared:
            shared &= _positions_of(term_id, positions)
    lines: dict[int, list[int]] = defaultdict(list)
    for position in sorted(shared):
        lines[position >> packing.CHUNK_SHIFT].append(position & packing.LINE_MASK)
    return [
        ChunkLines(number, found[:-1], True) if found[-1] == packing.NAME_LINE else ChunkLines(number, found, False)
        for number, found in lines.items()
    ]


def _positions_of(term_id: int, positions: memoryview) -> set[int]:
    first = bisect_left(positions, term_id << packing.TERM_SHIFT)
    end = bisect_left(positions, term_id + 1 << packing.TERM_SHIFT, first)
    return {position & _POSITION_MASK for position in positions[first:end]}
