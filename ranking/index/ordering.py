"""The last step: each entry's score from its file's and its own, and the order of the best."""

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

Name = tuple[int, int, dict[str, float]]
"""A file's id, an entry's number in it, and what its name earns."""


class Scored(NamedTuple):
    position: int
    """Among the chunks that were found."""
    file: int
    """A position in the shortlist."""
    number: int
    line: int
    """For a stretch of lines outside any symbol, the best of them; otherwise 0."""
    score: float
    parts: dict[str, float]


class Ordering:
    def __init__(
        self, shortlist: files.Shortlist, found: chunks.Chunks, entry_counts: list[int], *, keep_loose_lines: bool
    ) -> None:
        self._shortlist, self._found, self._entry_counts = shortlist, found, entry_counts
        is_loose = found.numbers >= np.array(entry_counts)[found.files]
        self._scores: Floats = shortlist.scores[found.files] + np.add.reduce(found.parts)
        self._scores += is_loose * (weights.FEATURES["outside any symbol"] if keep_loose_lines else _LEFT_OUT)
        self._extras: dict[int, dict[str, float]] = {}
        self._reserved: list[int] = []

    def add(self, position: int, parts: dict[str, float]) -> None:
        self._extras.setdefault(position, {}).update(parts)
        self._scores[position] += sum(parts.values())

    def add_names(self, names: Sequence[Name]) -> None:
        if not names:
            return
        keys = self._found.files * packing.MAX_CHUNKS + self._found.numbers
        positions = {file: position for position, file in enumerate(self._shortlist.ids)}
        wanted = [positions.get(file, -1) * packing.MAX_CHUNKS + number for file, number, _ in names]
        for (_, _, parts), key, position in zip(names, wanted, keys.searchsorted(wanted).tolist(), strict=True):
            if position < len(keys) and keys[position] == key:
                self.add(position, parts)

    def phrase_candidates(self, query: Query) -> list[Scored]:
        """The few that may hold the query word for word. A phrase's words stand together, so half share a passage."""
        found = self._found
        if len(query.ids) < 2 or (" " not in query.text and query.text.isascii()):
            return []
        near = ((found.shares >= 0.5) & (self._scores > _LEFT_OUT / 2)).nonzero()[0]
        whole = near[found.counts[near][:, [term.own for term in query.terms]].all(axis=1)]
        if not len(whole):
            return []
        undemoted = self._scores[whole] - self._shortlist.role_weights[found.files[whole]]
        return self._scored(whole[np.lexsort((-undemoted, -found.shares[whole]))[:_PHRASE_CANDIDATES]])

    def reserve_places(self, roles: Sequence[int]) -> None:
        """For the best test and the best document that answer the query as well as any code does."""
        found = self._found
        strong = ((found.shares >= weights.ANSWERING_SHARE) & (self._scores > _LEFT_OUT / 2)).nonzero()[0]
        if not len(strong):
            return
        is_demoted = self._shortlist.role_weights[found.files[strong]] < weights.ROLES[Role.HEADER]
        rival = found.shares[strong].max(initial=0, where=~is_demoted)
        answering = strong[is_demoted & (found.shares[strong] >= rival)]
        best: dict[int, int] = {}
        for position in answering[np.argsort(-self._scores[answering], kind="stable")].tolist():
            # A changelog has a line on everything, so only a quotation from it counts.
            if (role := roles[found.files[position]]) != Role.HISTORY or "phrase" in self._extras.get(position, ()):
                best.setdefault(role, position)
        self._reserved = list(best.values())[:2]

    def best(self, count: int, *, explain: bool) -> list[Scored]:
        in_file = self._found.files
        repeats = np.empty(len(in_file), np.int64)
        repeats[np.lexsort((-self._scores, in_file))] = np.arange(len(in_file)) - in_file.searchsorted(in_file)
        self._scores += repeats * weights.FEATURES["same file again"]
        for place, position in enumerate(self._reserved, weights.RESERVED_PLACE):
            if len(self._scores) > place:
                above, below = (-np.sort(-self._scores)[place - 2 : place]).tolist()
                if self._scores[position] < below:
                    self.add(position, {"reserved place": (above + below) / 2 - float(self._scores[position])})
        best = self._scored((-self._scores).argsort(kind="stable")[:count])
        for scored in best if explain else ():
            scored.parts.update(self._parts_of(scored, int(repeats[scored.position])))
        return [scored for scored in best if scored.score > _LEFT_OUT / 2]

    def _scored(self, positions: Integers) -> list[Scored]:
        found, scored = self._found, []
        columns = (positions, found.files[positions], found.numbers[positions], self._scores[positions])
        for position, file, number, score in zip(*(column.tolist() for column in columns), strict=True):
            stretch = number - self._entry_counts[file]
            line = stretch * packing.STRETCH_LINES + found.best_line(position) + 1 if stretch >= 0 else 0
            scored.append(Scored(position, file, number, line, score, {}))
        return scored

    def _parts_of(self, scored: Scored, repeats: int) -> dict[str, float]:
        return {
            **dict(zip(files.FEATURE_NAMES, self._shortlist.parts[:, scored.file].tolist(), strict=True)),
            **dict(zip(chunks.FEATURE_NAMES, self._found.parts[:, scored.position].tolist(), strict=True)),
            **self._extras.get(scored.position, {}),
            "outside any symbol": bool(scored.line) * weights.FEATURES["outside any symbol"],
            "same file again": repeats * weights.FEATURES["same file again"],
        }
