"""The last pass: add each entry's score to its file's, and put the best in order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from postil.protocol.extracted.records import Role
from postil.ranking import weights
from postil.ranking.index import chunks, files, packing
from postil.ranking.index.packing import Floats, Integers
from postil.ranking.query import Query

_PHRASE_CANDIDATES = 6
_LEFT_OUT = -1e9
"""Added to the score of a chunk that must not be returned."""

NameScore = tuple[int, int, dict[str, float]]
"""A file's id, an entry's number in it, and what its name earns."""


class Scored(NamedTuple):
    """An entry, or a line outside any entry, with its final score."""

    position: int
    """Its index among the scored chunks."""
    file: int
    """Its file, as an index into the shortlist."""
    number: int
    """Its number in that file."""
    line: int
    """For a stretch of lines outside any symbol, the best of them; otherwise 0."""
    score: float
    parts: dict[str, float]
    best_lines: Sequence[int] = ()
    """The lines that hold most of the query, counted from 0 and modulo `packing.NAME_LINE`."""


class Ordering:
    """The running scores of the matched chunks. Add the bonuses, then call `best` once."""

    def __init__(
        self, shortlist: files.Shortlist, matched: chunks.Chunks, entry_counts: list[int], *, keep_loose_lines: bool
    ) -> None:
        self._shortlist, self._chunks, self._entry_counts = shortlist, matched, entry_counts
        is_loose = matched.numbers >= np.array(entry_counts)[matched.files]
        self._scores: Floats = shortlist.scores[matched.files] + np.add.reduce(matched.parts)
        self._scores[is_loose] += weights.FEATURES["outside any symbol"] if keep_loose_lines else _LEFT_OUT
        self._extras: dict[int, dict[str, float]] = {}
        self._reserved: list[int] = []

    def add(self, chunk: int, parts: dict[str, float]) -> None:
        """Add named parts to one chunk's score."""
        self._extras.setdefault(chunk, {}).update(parts)
        self._scores[chunk] += sum(parts.values())

    def add_names(self, names: Sequence[NameScore]) -> None:
        """Add what entries earn by their names. Those that are not among the chunks are skipped."""
        if not names:
            return
        keys = self._chunks.files * packing.MAX_CHUNKS + self._chunks.numbers
        indexes = {file: index for index, file in enumerate(self._shortlist.ids)}
        wanted = [indexes.get(file, -1) * packing.MAX_CHUNKS + number for file, number, _ in names]
        for (_, _, parts), key, chunk in zip(names, wanted, keys.searchsorted(wanted).tolist(), strict=True):
            if chunk < len(keys) and keys[chunk] == key:
                self.add(chunk, parts)

    def phrase_candidates(self, query: Query) -> list[Scored]:
        """Choose the few chunks that may hold the query word for word.

        A phrase's words stand together, so at least half of them share a passage.
        """
        matched = self._chunks
        if len(query.ids) < 2 or (" " not in query.text and query.text.isascii()):
            return []
        near = ((matched.shares >= 0.5) & (self._scores > _LEFT_OUT / 2)).nonzero()[0]
        complete = near[matched.counts[near][:, [term.is_literal for term in query.terms]].all(axis=1)]
        if not len(complete):
            return []
        undemoted = self._scores[complete] - self._shortlist.role_weights[matched.files[complete]]
        return self._build_scored(complete[np.lexsort((-undemoted, -matched.shares[complete]))[:_PHRASE_CANDIDATES]])

    def reserve_ranks(self, roles: Sequence[int]) -> None:
        """Reserve high ranks for the best test and the best document that answer the query as well as any code."""
        matched = self._chunks
        strong = ((matched.shares >= weights.ANSWERING_SHARE) & (self._scores > _LEFT_OUT / 2)).nonzero()[0]
        if not len(strong):
            return
        is_demoted = self._shortlist.role_weights[matched.files[strong]] < weights.ROLES[Role.HEADER]
        rival = matched.shares[strong].max(initial=0, where=~is_demoted)
        answering = strong[is_demoted & (matched.shares[strong] >= rival)]
        best: dict[int, int] = {}
        for chunk in answering[np.argsort(-self._scores[answering], kind="stable")].tolist():
            # A changelog has a line on everything, so only a quotation from it counts.
            if (role := roles[matched.files[chunk]]) != Role.HISTORY or "phrase" in self._extras.get(chunk, ()):
                best.setdefault(role, chunk)
        self._reserved = list(best.values())[:2]

    def best(self, count: int, *, explain: bool) -> list[Scored]:
        """Apply the penalty for repeated files and the reserved ranks, then return the best `count`."""
        in_file = self._chunks.files
        repeats = np.empty(len(in_file), np.int64)
        repeats[np.lexsort((-self._scores, in_file))] = np.arange(len(in_file)) - in_file.searchsorted(in_file)
        self._scores += repeats * weights.FEATURES["same file again"]
        for rank, chunk in enumerate(self._reserved, weights.RESERVED_RANK):
            if len(self._scores) > rank:
                above, below = (-np.sort(-self._scores)[rank - 2 : rank]).tolist()
                if self._scores[chunk] < below:
                    self.add(chunk, {"reserved place": (above + below) / 2 - float(self._scores[chunk])})
        best = self._build_scored((-self._scores).argsort(kind="stable")[:count])
        if explain:
            for scored in best:
                scored.parts.update(self._explain(scored, int(repeats[scored.position])))
        return [scored for scored in best if scored.score > _LEFT_OUT / 2]

    def _build_scored(self, indexes: Integers) -> list[Scored]:
        matched, scored = self._chunks, []
        positions = indexes.tolist()
        columns = (matched.files[indexes].tolist(), matched.numbers[indexes].tolist(), self._scores[indexes].tolist())
        for chunk, lines, file, number, score in zip(positions, matched.best_lines(positions), *columns, strict=True):
            line = packing.find_loose_line(number, self._entry_counts[file], lines)
            scored.append(Scored(chunk, file, number, line, score, {}, lines))
        return scored

    def _explain(self, scored: Scored, repeats: int) -> dict[str, float]:
        return {
            **dict(zip(files.FEATURE_NAMES, self._shortlist.parts[:, scored.file].tolist(), strict=True)),
            **dict(zip(chunks.FEATURE_NAMES, self._chunks.parts[:, scored.position].tolist(), strict=True)),
            **self._extras.get(scored.position, {}),
            "outside any symbol": weights.FEATURES["outside any symbol"] if scored.line else 0.0,
            "same file again": repeats * weights.FEATURES["same file again"],
        }
