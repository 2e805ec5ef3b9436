"""Turn a file's text and entries into the postings and positions that `packing` describes."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from postil.ranking import weights
from postil.ranking.index import packing
from postil.ranking.index.packing import Integers, Packed, run_starts
from postil.ranking.words import term_id, text_terms, token_terms, words_of, wrapped_bigrams

_LINE_END = b"\x01"
_WORD_BYTES = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "_\n" else 32 for byte in range(256))
_INDEX_NAMES = {"index", "__init__", "mod", "main", "lib", "readme"}


class Span(NamedTuple):
    """An entry's name and its lines in the text, counted from 1. A container comes before its members."""

    name: str
    first: int
    last: int


class Inverted(NamedTuple):
    """A file's packed postings and positions, with the counts of terms in its text and of words in its name."""

    postings: bytes
    positions: bytes
    word_count: int
    name_word_count: int


def invert(path: str, text: bytes, spans: Sequence[Span]) -> Inverted:
    """Build the index data of one file."""
    terms, lines = _terms_by_line(text)
    if not text.isascii():
        wrapped_terms, wrapped_lines = _wrapped_terms_by_line(text)
        terms, lines = np.concatenate((terms, wrapped_terms)), np.concatenate((lines, wrapped_lines))
    name_terms, name_owners = _terms_by_line("\n".join(span.name for span in spans).encode())
    line_bits, name_bits = _position_bits(spans, text.count(b"\n") + 1)
    positions = np.concatenate((terms | line_bits[lines], name_terms | name_bits[name_owners]))
    positions.sort()

    folder, file_name = _split_path(path)
    folder_terms, file_name_terms = _terms_by_line(folder.encode())[0], _terms_by_line(file_name.encode())[0]
    postings = _build_postings(terms, name_terms, folder_terms, file_name_terms)
    return Inverted(
        postings.tobytes(), positions[run_starts(positions)].tobytes(), len(terms), len(words_of(file_name))
    )


class _TermIds(dict[bytes, bytes]):
    """A cache of each token's packed term ids. Code repeats its tokens, so this is nearly all of the tokenising."""

    MAX_TOKENS = 100_000

    def __missing__(self, token: bytes) -> bytes:
        if len(self) > self.MAX_TOKENS:
            self.clear()
        terms = token_terms(token.decode()) if token.isascii() else text_terms(token.decode(errors="replace"))
        ids = [0] if token == _LINE_END else map(term_id, terms)
        packed = array("I", ids).tobytes()
        if len(token) < 100:
            self[token] = packed
        return packed


_TERM_IDS = _TermIds()


def _terms_by_line(text: bytes) -> tuple[Packed, Integers]:
    """Return each term's id, shifted into the high half, and its line counted from 0."""
    tokens = text.translate(_WORD_BYTES).replace(b"\n", b" %b " % _LINE_END).split()
    packed = bytearray()
    for start in range(0, len(tokens), 100_000):  # A join takes 80 bytes of scratch space for each part.
        packed += b"".join(map(_TERM_IDS.__getitem__, tokens[start : start + 100_000]))
    ids = np.frombuffer(packed, np.uint32)
    term_offsets = ids.nonzero()[0]
    return ids[term_offsets].astype(np.uint64) << packing.TERM_SHIFT, term_offsets - np.arange(len(term_offsets))


def _wrapped_terms_by_line(text: bytes) -> tuple[Packed, Integers]:
    """Return the CJK bigrams that line ends split, in the form that `_terms_by_line` gives."""
    wrapped = list(wrapped_bigrams(text.decode(errors="replace")))
    ids = np.array([term_id(bigram) for _, bigram in wrapped], np.uint64)
    return ids << packing.TERM_SHIFT, np.array([line for line, _ in wrapped], np.int64)


def _position_bits(spans: Sequence[Span], line_count: int) -> tuple[Packed, Packed]:
    """Return the low half of a position, for each line and for each entry's name."""
    lines = np.arange(line_count)
    chunks = np.minimum(len(spans) + lines // packing.STRETCH_LINES, packing.MAX_CHUNKS - 1)
    for number, span in enumerate(spans):
        chunks[span.first - 1 : span.last] = number
    offsets = np.where(chunks < len(spans), lines % packing.NAME_LINE, lines % packing.STRETCH_LINES)
    lengths = np.minimum(np.log2(np.bincount(chunks, minlength=len(spans)) + 1).round(), packing.LENGTH_MASK)
    heads = np.arange(len(lengths)) << packing.CHUNK_SHIFT | lengths.astype(np.int64) << packing.LENGTH_SHIFT
    return (heads[chunks] | offsets).astype(np.uint64), (heads[: len(spans)] | packing.NAME_LINE).astype(np.uint64)


def _build_postings(body: Packed, names: Packed, folder: Packed, file_name: Packed) -> Packed:
    """Merge the terms of the four fields into one posting each, with its BM25F impact and its fields' flags."""
    length = 1 - weights.FILE_B + weights.FILE_B * len(body) / weights.FILE_WORDS
    field_weights = np.array([1 / length, weights.NAME_FIELD / length, weights.FOLDER_FIELD, weights.FILE_NAME_FIELD])
    field_flags = np.array([0, packing.IN_ENTRY_NAME, packing.IN_FOLDER, packing.IN_FILE_NAME], np.uint64)
    tagged = np.concatenate((body, names | 1, folder | 2, file_name | 3))
    if not len(tagged):
        return tagged
    tagged.sort()
    fields = (tagged & 3).astype(np.intp)
    terms = tagged >> packing.TERM_SHIFT
    starts = run_starts(terms)
    frequency = np.add.reduceat(field_weights[fields], starts)
    impacts = np.ceil(packing.IMPACT_MASK * frequency / (frequency + weights.K1)).astype(np.uint64)
    flags = np.bitwise_or.reduceat(field_flags[fields], starts)
    postings: Packed = terms[starts] << packing.TERM_SHIFT | flags | impacts
    return postings


def _split_path(path: str) -> tuple[str, str]:
    """Return the folders and the name. A file such as `index.ts` takes its folder's name, and its own joins those."""
    folder, _, name = path.rpartition("/")
    name = name.rpartition(".")[0] or name
    if name.lower() in _INDEX_NAMES and folder:
        return f"{folder} {name}", folder.rpartition("/")[2]
    return folder, name
