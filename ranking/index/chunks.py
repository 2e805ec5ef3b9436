"""The second pass: score the symbols, sections and loose lines of the shortlisted files."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from postil.ranking import weights
from postil.ranking.index import packing
from postil.ranking.index.files import Shortlist
from postil.ranking.index.packing import Floats, Integers, run_starts
from postil.ranking.query import Query

FEATURE_NAMES = ("entry words", "best line", "best passage", "entry name")
_WORDS, _LINE, _PASSAGE, _NAME = range(len(FEATURE_NAMES))

# A key is `file | position | term`, where the file and the term are indexes into the shortlist and the query.
_TERM_BITS = 7
_TERM_MASK = (1 << _TERM_BITS) - 1
MAX_TERMS = 1 << _TERM_BITS
_POSITION_BITS = 32
_POSITION_MASK = (1 << _POSITION_BITS) - 1
_WITHIN_PASSAGE = 3 << _TERM_BITS
"""A passage is four lines: these two bits tell them apart."""
_LENGTH_NORMS = weights.ENTRY_K1 * (1 - weights.ENTRY_B + weights.ENTRY_B * 2.0 ** np.arange(16) / weights.ENTRY_LINES)


class Chunks(NamedTuple):
    """The chunks that hold a term of the query, as parallel arrays."""

    files: Integers
    """Each chunk's file, as an index into the shortlist."""
    numbers: Integers
    """Each chunk's number in its file."""
    parts: Floats
    """A row for each of `FEATURE_NAMES`, weighted, and a column for each chunk."""
    shares: Floats
    """How much of the query its best passage holds."""
    counts: Integers
    """On how many of its lines each term stands."""
    first_lines: Integers
    """Where its lines begin in `lines` and `line_weights`."""
    lines: Integers
    line_weights: Floats
    heads: Integers
    """The first position in each chunk."""

    @property
    def log_lengths(self) -> Integers:
        """The rounded binary logarithm of each chunk's count of lines."""
        return _log_lengths(self.heads)

    def weigh_words(self, term_weights: Floats) -> Floats:
        """Return each chunk's BM25 under these weights."""
        return _weigh_words(self.counts, self.heads, term_weights)

    def best_lines(self, chunks: list[int]) -> list[list[int]]:
        """Return, for each of these chunks, the lines that hold most of the query, as its positions have them."""
        # A view is much quicker than an array to take single numbers from.
        starts, lines, line_weights = self.first_lines.data, self.lines.data, self.line_weights.data
        best = []
        for chunk in chunks:
            first, end = starts[chunk], starts[chunk + 1] if chunk + 1 < len(starts) else len(lines)
            if lines[end - 1] == packing.NAME_LINE:
                end -= 1
            if end - first > 1:
                most = max(line_weights[first:end])
                best.append([lines[number] for number in range(first, end) if line_weights[number] == most])
            else:
                best.append(lines[first:end].tolist())
        return best


def score_chunks(query: Query, files: Shortlist, positions: Sequence[memoryview]) -> Chunks | None:
    """Score the chunks of the shortlisted files, or return None if none holds a term."""
    term_ids = [(number, id) for number, id in enumerate(query.ids) if files.found_in[number]]
    return score_terms(term_ids, files.term_weights / files.query_weight, positions)


def score_terms(term_ids: list[tuple[int, int]], shares: Floats, positions: Sequence[memoryview]) -> Chunks | None:
    """Score the chunks for some terms, each given as its index in `shares` of the query, and its id."""
    keys = _gather_keys(term_ids, positions)
    if not len(keys):
        return None
    terms, line_keys = keys & _TERM_MASK, keys >> _TERM_BITS
    line_starts = run_starts(line_keys)
    line_weights = np.add.reduceat(shares[terms], line_starts)
    line_keys = line_keys[line_starts]
    lines = line_keys & packing.LINE_MASK
    first_lines = run_starts(line_keys >> packing.CHUNK_SHIFT)
    heads = line_keys[first_lines]

    parts = np.zeros((len(FEATURE_NAMES), len(heads)))
    parts[_LINE] = np.maximum.reduceat(line_weights, first_lines)
    parts[_NAME] = np.minimum(np.add.reduceat(line_weights * (lines == packing.NAME_LINE), first_lines), 1)
    chunk_starts = line_starts[first_lines]
    rows = np.zeros(len(keys), np.int64)
    rows[chunk_starts[1:]] = len(shares)
    counts = np.bincount(rows.cumsum() + terms, minlength=len(heads) * len(shares)).reshape(len(heads), -1)
    parts[_WORDS] = _weigh_words(counts, heads, shares)
    parts[_PASSAGE] = _best_passages(keys, chunk_starts, shares)
    held = np.minimum(parts[_PASSAGE], 1)
    scales = [*np.maximum.reduce(parts[:_NAME], axis=1).tolist(), 1]
    parts *= [[weights.FEATURES[name] / (scale or 1)] for name, scale in zip(FEATURE_NAMES, scales, strict=True)]
    numbers = heads >> packing.CHUNK_SHIFT & packing.MAX_CHUNKS - 1
    return Chunks(heads >> _POSITION_BITS, numbers, parts, held, counts, first_lines, lines, line_weights, heads)


def _log_lengths(heads: Integers) -> Integers:
    return heads >> packing.LENGTH_SHIFT & packing.LENGTH_MASK


def _weigh_words(counts: Integers, heads: Integers, term_weights: Floats) -> Floats:
    norms = _LENGTH_NORMS[_log_lengths(heads)]
    words: Floats = np.einsum("ct,t->c", counts / (counts + norms[:, None]), term_weights)
    return words


def _best_passages(keys: Integers, chunk_starts: Integers, term_weights: Floats) -> Floats:
    """Return the weight of each chunk's best passage, in which a term counts once.

    Sorting moves a key only within its passage, so the chunks still start where they did.
    """
    keys = keys & ~_WITHIN_PASSAGE
    keys.sort()
    once = term_weights[keys & _TERM_MASK]
    once[1:] *= keys[1:] != keys[:-1]
    starts = run_starts(keys >> _TERM_BITS)
    return np.maximum.reduceat(np.add.reduceat(once, starts), starts.searchsorted(chunk_starts))


def _gather_keys(term_ids: list[tuple[int, int]], positions: Sequence[memoryview]) -> Integers:
    """Collect the sorted keys of some terms, each given as its index in the query and its id."""
    # No position has all of its low bits set, so the second bound lies past a term's last one and cannot overflow.
    bounds = np.array([id << packing.TERM_SHIFT | low for _, id in term_ids for low in (0, _POSITION_MASK)], np.uint64)
    pieces, labels = [], []
    for file, run in enumerate(positions):
        label = file << _POSITION_BITS + _TERM_BITS
        cuts = iter(np.frombuffer(run, np.uint64).searchsorted(bounds).tolist())
        for (number, _), first, end in zip(term_ids, cuts, cuts, strict=False):
            if first < end:
                pieces.append(run[first:end])
                labels.append(label | number)
    keys = (np.frombuffer(b"".join(pieces), np.int64) & _POSITION_MASK) << _TERM_BITS
    keys |= np.array(labels, np.int64).repeat(list(map(len, pieces)) or 0)
    keys.sort()
    return keys
