"""The bit layout of the two sorted 64-bit arrays that a file is searched by. Both begin with a 32-bit term id.

posting, one for each term:           term 32 | file 16 | fields 8 | impact 8
position, one for each term and line: term 32 | chunk 19 | length 4 | line 9

`file` is the file's number in its segment. A chunk is an entry or, after those, a stretch of lines
outside all entries. `length` is the logarithm of its line count, and `line` counts from its start.
"""

from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

Packed = NDArray[np.integer[Any]]  # uint64, which numpy's stubs lose at the first shift
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

TERM_SHIFT: Final = 32
FILE_SHIFT: Final = 16
FILE_MASK: Final = 0xFFFF
IMPACT_MASK: Final = 0xFF
IN_ENTRY_NAME: Final = 1 << 8
IN_FILE_NAME: Final = 1 << 9
IN_FOLDER: Final = 1 << 10

CHUNK_SHIFT: Final = 13
MAX_CHUNKS: Final = 1 << 19
LENGTH_SHIFT: Final = 9
LENGTH_MASK: Final = 0xF
LINE_MASK: Final = 0x1FF
NAME_LINE: Final = LINE_MASK
"""The `line` of the terms in an entry's name. Real lines wrap around below it."""
STRETCH_LINES: Final = 32

FILE_TRAITS: Final = np.dtype(
    [("id", "<i8"), ("path_hash", "<u4"), ("subject", "<u4"), ("words", "<u4"), ("name_words", "<u2"), ("role", "<u2")]
)


def unpack(blob: bytes) -> Packed:
    """View stored postings or positions as an array, without copying them."""
    return np.frombuffer(blob, np.uint64)


def find_loose_line(chunk: int, entry_count: int, lines: list[int]) -> int:
    """Return the file's line, counted from 1, for the first of a stretch's `lines`. Return 0 for an entry."""
    stretch = chunk - entry_count
    return stretch * STRETCH_LINES + lines[0] + 1 if stretch >= 0 else 0


def run_starts(ordered: NDArray[np.integer]) -> Integers:
    """Return the index at which each run of equal values begins."""
    first = np.empty(len(ordered), np.bool_)
    first[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return first.nonzero()[0]
