"""The second pass for a report: measure the symbols, sections and loose lines of the shortlisted files."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from postil.protocol.extracted.entries import Section, Symbol
from postil.ranking import weights
from postil.ranking.index import chunks, packing
from postil.ranking.index.packing import Floats, Integers
from postil.ranking.reports.files import Features, TermWeights, scale_by_best
from postil.ranking.reports.tracebacks import Frame

Entry = Symbol | Section
Key = tuple[int, int]
"""An entry's file, as an index into the shortlist, and its number in that file."""
Marks = dict[str, dict[Key, float]]
"""For each feature that few entries have, such as a frame, those entries."""

_CALLABLE_KINDS = ("function", "method", "constructor")


class Candidates(NamedTuple):
    """The entries that a report may mean, as parallel arrays. Those that hold a term come first, as in `matched`."""

    files: Integers
    numbers: Integers
    features: Features
    matched: chunks.Chunks | None


def choose_terms(term_weights: TermWeights) -> list[int]:
    """Return the indexes of the terms that count most, as many as the second pass can take."""
    best = np.argsort(-term_weights.whole, kind="stable")[: chunks.MAX_TERMS]
    return list(best[term_weights.whole[best] > 0].tolist())


def measure_entries(
    matched: chunks.Chunks | None,
    rare_term_weights: Floats,
    entries: Sequence[Sequence[Entry]],
    marks: Marks,
    *,
    strength: float,
    is_code: NDArray[np.bool_],
    is_pointed_at: NDArray[np.bool_],
) -> Candidates:
    """Measure the entries that hold a term or are marked. `entries` and the two masks have an item for each file.

    A file that is pointed at must have a result, so if it shares no word with the report, all of its entries count.
    """
    keys = list(zip(matched.files.tolist(), matched.numbers.tolist(), strict=True)) if matched else []
    marked = [key for values_by_key in marks.values() for key in values_by_key]
    wordless = sorted({*is_pointed_at.nonzero()[0].tolist()} - {file for file, _ in keys})
    others = [(file, number) for file in wordless for number in range(len(entries[file]))]
    rows = {key: row for row, key in enumerate(dict.fromkeys([*keys, *marked, *others]))}
    files, numbers = np.array(list(rows), np.int64).reshape(-1, 2).T
    features: Features = {name: np.zeros(len(rows)) for name in weights.REPORT_ENTRIES}
    if matched:
        by_words = {
            "entry words": matched.weigh_words(rare_term_weights),
            "best passage": matched.parts[chunks.FEATURE_NAMES.index("best passage")],
            "entry name": matched.parts[chunks.FEATURE_NAMES.index("entry name")],
        }
        for name, values in by_words.items():
            features[name][: len(keys)] = strength * scale_by_best(values, is_code[matched.files])
        features["entry length"][: len(keys)] = matched.log_lengths
    for name, values_by_key in marks.items():
        features[name][[rows[key] for key in values_by_key]] = list(values_by_key.values())
    found = (entries[file][number] if number < len(entries[file]) else None for file, number in rows)
    features["function"][:] = [isinstance(entry, Symbol) and entry.kind in _CALLABLE_KINDS for entry in found]
    return Candidates(files, numbers, features, matched)


def find_framed_entry(frame: Frame, entries: Sequence[Entry]) -> int | None:
    """Return the number of the symbol or section that a frame stands in.

    The reporter ran another version, so a function's name is trusted over the line.
    """
    symbols = [(number, entry) for number, entry in enumerate(entries) if isinstance(entry, Symbol)]
    named = [(number, one) for number, one in symbols if one.name in frame.names and one.kind in _CALLABLE_KINDS]
    around = [(number, one) for number, one in symbols if one.start_line <= frame.line <= one.end_line]

    def distance(numbered: tuple[int, Symbol]) -> tuple[int, int]:
        first, last = numbered[1].start_line, numbered[1].end_line
        return max(first - frame.line, frame.line - last, 0), last - first

    if named or around:
        return min(named or around, key=distance)[0]
    sections = ((number, entry) for number, entry in enumerate(entries) if isinstance(entry, Section))
    return next((number for number, section in sections if section.line <= frame.line <= section.end_line), None)


def list_fullest_lines(
    matched: chunks.Chunks, entries: Sequence[Sequence[Entry]], count: int
) -> Iterable[tuple[Key, int]]:
    """Yield the lines of code that hold most of the report's words, each with its entry."""
    line_weights = matched.line_weights * (matched.lines != packing.NAME_LINE)
    best = np.argsort(-line_weights, kind="stable")[:count]
    owners = matched.first_lines.searchsorted(best, "right") - 1
    columns = (matched.files[owners].tolist(), matched.numbers[owners].tolist(), matched.lines[best].tolist())
    for file, number, low_part in zip(*columns, strict=True):
        if (stretch := number - len(entries[file])) >= 0:
            yield (file, number), stretch * packing.STRETCH_LINES + low_part + 1
        elif isinstance(symbol := entries[file][number], Symbol):
            # A position holds only the low part of its line, which in a very long symbol leaves a few to try.
            first = symbol.start_line + (low_part + 1 - symbol.start_line) % packing.NAME_LINE
            yield from (((file, number), line) for line in range(first, symbol.end_line + 1, packing.NAME_LINE))
