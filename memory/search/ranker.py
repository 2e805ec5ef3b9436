"""From a query to entries in order: files first, then the entries in the best files, then phrases."""

from dataclasses import dataclass, field

import numpy as np

from postil.memory.search.citations import Citations
from postil.protocol.entries import Section, Symbol
from postil.protocol.records import Role
from postil.ranking import chunks, files, packing, weights
from postil.ranking.naming import naming_parts
from postil.ranking.packing import Floats, Integers
from postil.ranking.query import Query, squash
from postil.ranking.texts import confidence
from postil.store.index.reader import File, Named, Reader

_SHORTLIST_FILES = 20
_NAMESAKES = 16
_PHRASE_CANDIDATES = 6
_MAX_NAME_WORDS = 40


@dataclass(slots=True)
class Ranked:
    file: File
    number: int
    score: float
    line: int = 0
    """For loose lines, which have no entry: the best of them."""
    parts: dict[str, float] = field(default_factory=dict)
    entry: Symbol | Section | None = None


@dataclass
class Ranking:
    ranked: list[Ranked]
    confidence: float = 1.0


def rank(
    reader: Reader,
    query: Query,
    roles: frozenset[Role],
    count: int,
    citations: Citations,
    *,
    loose: bool,
    explain: bool,
) -> Ranking:
    """The best `count` entries, and with `loose` also lines outside any symbol."""
    named = []
    if len(query.words) <= _MAX_NAME_WORDS:
        named = reader.named(query.name, query.qualified_name, roles, max(count, _NAMESAKES))
    if not query.ids:
        return _named_only(reader, query, named[:count])
    slots = reader.slots_of([entry.file for entry in named])
    size = max(count, _SHORTLIST_FILES)
    shortlist = files.shortlist(query, reader.matches(query.ids), roles, size, slots)
    if shortlist is None:
        return Ranking([])
    found = chunks.score_chunks(query, shortlist, [reader.places(file) for file in shortlist.ids])
    if found is None:
        return Ranking([])
    by_id = reader.files(shortlist.ids)
    scoring = _Scoring(shortlist, found, [by_id[file] for file in shortlist.ids])
    scoring.add_names(query, named)
    scoring.demote_loose_lines(keep=loose)
    scoring.add_phrases(reader, query, citations)
    ranked = [scoring.ranked(position, explain) for position in scoring.best(count, scoring.redeem())]
    _load_entries(reader, ranked)
    return Ranking(ranked, 1.0 if named else 0.95 * confidence(shortlist.coverage))


class _Scoring:
    def __init__(self, shortlist: files.Shortlist, found: chunks.Chunks, shortlisted: list[File]) -> None:
        self._shortlist, self._found, self._files = shortlist, found, shortlisted
        self._scores: Floats = shortlist.scores[found.files] + found.parts.sum(axis=0)
        self._extras: dict[int, dict[str, float]] = {}
        self._loose = found.numbers >= np.array([file.entry_count for file in shortlisted])[found.files]
        self._repeats: Integers = found.files

    def add_names(self, query: Query, named: list[Named]) -> None:
        if not named:
            return
        keys = self._found.files * packing.MAX_CHUNKS + self._found.numbers
        positions = {file: position for position, file in enumerate(self._shortlist.ids)}
        wanted = [positions.get(entry.file, -1) * packing.MAX_CHUNKS + entry.number for entry in named]
        for entry, key, position in zip(named, wanted, keys.searchsorted(wanted).tolist(), strict=True):
            if position < len(keys) and keys[position] == key:
                self._add(position, naming_parts(query, entry.name, entry.qualified_name, entry.standing))

    def demote_loose_lines(self, *, keep: bool) -> None:
        self._scores[self._loose] += weights.FEATURES["outside any symbol"] if keep else -np.inf

    def add_phrases(self, reader: Reader, query: Query, citations: Citations) -> None:
        if len(query.ids) < 2 or (" " not in query.text and query.text.isascii()):
            return
        # The words of a phrase stand together, so at least half of them share a passage.
        whole = (self._found.whole & (self._found.shares >= 0.5) & np.isfinite(self._scores)).nonzero()[0]
        if not len(whole):
            return
        undemoted = self._scores[whole] - self._shortlist.role_weights[self._found.files[whole]]
        positions = whole[np.lexsort((-undemoted, -self._found.shares[whole]))[:_PHRASE_CANDIDATES]].tolist()
        candidates = [self.ranked(position, explain=False) for position in positions]
        _load_entries(reader, candidates)
        phrase = squash("".join(query.words))
        for position, candidate in zip(positions, candidates, strict=True):
            if _holds(candidate, phrase, citations):
                self._add(position, {"phrase": weights.FEATURES["phrase"]})

    def redeem(self) -> list[int]:
        """The demoted entries that answer the query as well as any code does. The best of each role is returned."""
        found = self._found
        demotions = self._shortlist.role_weights[found.files]
        is_demoted = demotions < weights.ROLES[Role.HEADER]
        rival = found.shares.max(initial=0, where=~is_demoted & np.isfinite(self._scores))
        answering = (is_demoted & (found.shares >= max(rival, weights.ANSWERING_SHARE))).nonzero()[0]
        best: dict[int, int] = {}
        for position in answering[np.argsort(-self._scores[answering], kind="stable")].tolist():
            best.setdefault(self._files[found.files[position]].role, position)
        return [position for position in best.values() if np.isfinite(self._scores[position])][:2]

    def best(self, count: int, reserved: list[int]) -> list[int]:
        order = np.lexsort((-self._scores, self._found.files))
        self._repeats = np.empty(len(order), np.int64)
        self._repeats[order] = np.arange(len(order)) - self._found.files.searchsorted(self._found.files)
        self._scores += self._repeats * weights.FEATURES["same file again"]
        for place, position in enumerate(reserved, weights.RESERVED_PLACE):
            if len(self._scores) > place:
                above, below = -np.sort(-self._scores)[place - 2 : place]
                if self._scores[position] < below:
                    self._add(position, {"reserved place": (above + below) / 2 - self._scores[position]})
        best = np.argsort(-self._scores, kind="stable")[:count]
        return list(best[np.isfinite(self._scores[best])].tolist())

    def ranked(self, position: int, explain: bool) -> Ranked:
        found = self._found
        file, number = self._files[found.files[position]], int(found.numbers[position])
        ranked = Ranked(file, number, float(self._scores[position]))
        if number >= file.entry_count:
            ranked.line = (number - file.entry_count) * packing.STRETCH_LINES + int(found.best_lines[position]) + 1
        if explain:
            ranked.parts = {
                **dict(zip(files.FEATURE_NAMES, self._shortlist.parts[:, found.files[position]].tolist(), strict=True)),
                **dict(zip(chunks.FEATURE_NAMES, found.parts[:, position].tolist(), strict=True)),
                **self._extras.get(position, {}),
                "outside any symbol": bool(ranked.line) * weights.FEATURES["outside any symbol"],
                "same file again": int(self._repeats[position]) * weights.FEATURES["same file again"],
            }
        return ranked

    def _add(self, position: int, parts: dict[str, float]) -> None:
        self._extras.setdefault(position, {}).update({name: float(part) for name, part in parts.items()})
        self._scores[position] += sum(parts.values())


def _named_only(reader: Reader, query: Query, named: list[Named]) -> Ranking:
    """A query with no terms, such as `is` or `==`, can still be a symbol's exact name."""
    exact = [entry for entry in named if entry.name == query.name and entry.name]
    by_id = reader.files([entry.file for entry in exact])
    ranked = [Ranked(by_id[entry.file], entry.number, weights.FEATURES["exact name"]) for entry in exact]
    _load_entries(reader, ranked)
    return Ranking(ranked)


def _load_entries(reader: Reader, ranked: list[Ranked]) -> None:
    entries = reader.entries((item.file, item.number) for item in ranked if not item.line)
    for item in ranked:
        item.entry = entries.get((item.file.id, item.number))


def _holds(candidate: Ranked, phrase: bytes, citations: Citations) -> bool:
    entry = candidate.entry
    if isinstance(entry, Section):
        return phrase in squash(entry.text)
    first, last = (entry.start_line, entry.end_line) if entry else (candidate.line - 1 or 1, candidate.line + 1)
    return phrase in squash(citations.lines(candidate.file, first, last))
