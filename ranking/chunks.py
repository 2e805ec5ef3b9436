"""The second pass: score the symbols, sections and loose lines of the shortlisted files."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from postil.ranking import packing, weights
from postil.ranking.files import Shortlist
from postil.ranking.packing import Floats, Integers, Packed, run_starts
from postil.ranking.query import Query

FEATURE_NAMES = ("entry words", "best line", "best passage", "entry name")

_TERM_BITS = 7
_PLACE_BITS = 32
_WITHIN_PASSAGE = 3 << _TERM_BITS
"""A passage is four lines: these two bits tell them apart."""
_LENGTH_NORMS = 1 - weights.ENTRY_B + weights.ENTRY_B * 2.0 ** np.arange(16) / weights.ENTRY_LINES


@dataclass(frozen=True)
class Chunks:
    """The chunks that hold a term, side by side."""

    files: Integers
    """Positions in the shortlist."""
    numbers: Integers
    parts: Floats
    shares: Floats
    """How much of the query its best passage holds."""
    best_lines: Integers
    """Counted from the chunk's start; of use for a stretch of loose lines."""
    whole: NDArray[np.bool_]
    """Whether it holds every term of the query, and so may hold it as a phrase."""


def score_chunks(query: Query, files: Shortlist, places: Sequence[Packed]) -> Chunks | None:
    keys = _gather(query, places)
    if not len(keys):
        return None
    terms = keys & (1 << _TERM_BITS) - 1
    line_keys = keys >> _TERM_BITS
    line_starts = run_starts(line_keys)
    line_weights = np.add.reduceat(files.term_weights[terms], line_starts)
    line_keys = line_keys[line_starts]
    lines = line_keys & packing.LINE_MASK

    first_lines = run_starts(line_keys >> packing.CHUNK_SHIFT)
    heads = line_keys[first_lines]
    starts = line_starts[first_lines]
    owners = np.zeros(len(keys), np.int64)
    owners[starts[1:]] = len(query.terms)
    counts = np.bincount(owners.cumsum() + terms, minlength=len(heads) * len(query.terms)).reshape(len(heads), -1)
    norms = weights.ENTRY_K1 * _LENGTH_NORMS[heads >> packing.LENGTH_SHIFT & packing.LENGTH_MASK]

    # The line's number rides in the low bits, so that one pass finds the best line and where it is.
    marked = np.maximum.reduceat((line_weights * 1024).astype(np.int64) << 9 | packing.LINE_MASK - lines, first_lines)
    passages = keys & ~_WITHIN_PASSAGE
    passages.sort()
    passages = passages[run_starts(passages)]
    passage_starts = run_starts(passages >> _TERM_BITS)
    passage_weights = np.add.reduceat(files.term_weights[passages & (1 << _TERM_BITS) - 1], passage_starts)
    passage_owners = run_starts(passages[passage_starts] >> _TERM_BITS + packing.CHUNK_SHIFT)

    parts = np.empty((len(FEATURE_NAMES), len(heads)))
    parts[0] = (counts / (counts + norms[:, None]) * files.term_weights).sum(axis=1)
    parts[1] = marked >> 9
    parts[2] = np.maximum.reduceat(passage_weights, passage_owners)
    parts[3] = np.add.reduceat(line_weights * (lines == packing.NAME_LINE), first_lines) / files.query_weight
    shares = np.minimum(parts[2] / files.query_weight, 1)
    parts[:3] /= parts[:3].max(axis=1, keepdims=True)
    np.minimum(parts[3], 1, out=parts[3])
    parts *= [[weights.FEATURES[name]] for name in FEATURE_NAMES]
    return Chunks(
        files=heads >> _PLACE_BITS,
        numbers=heads >> packing.CHUNK_SHIFT & packing.MAX_CHUNKS - 1,
        parts=parts,
        shares=shares,
        best_lines=packing.LINE_MASK - (marked & packing.LINE_MASK),
        whole=np.logical_and.reduce(counts[:, [term.own for term in query.terms]], axis=1),
    )


def _gather(query: Query, places: Sequence[Packed]) -> Integers:
    """The places of the query's terms as `file | place | term`, sorted."""
    if not places or not query.ids:
        return np.zeros(0, np.int64)
    bounds = packing.term_bounds(query.ids)
    edges = np.array([file_places.searchsorted(bounds) for file_places in places]).reshape(-1, 2)
    sizes = edges[:, 1] - edges[:, 0]
    pairs = sizes.nonzero()[0]
    if not len(pairs):
        return pairs
    files, terms = np.divmod(pairs, len(query.ids))
    spans = zip(files.tolist(), edges[pairs].tolist(), strict=True)
    found = np.concatenate([places[file][start:end] for file, (start, end) in spans]).view(np.int64)
    keys: Integers = np.repeat(files << _PLACE_BITS + _TERM_BITS | terms, sizes[pairs])
    keys |= (found & (1 << _PLACE_BITS) - 1) << _TERM_BITS
    keys.sort()
    return keys
