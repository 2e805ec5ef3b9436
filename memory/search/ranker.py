"""From a query to entries in order: files first, then the entries in the best files, then phrases."""

from dataclasses import dataclass
from typing import NamedTuple

from postil.memory.search.citations import Citations
from postil.protocol.entries import Section, Symbol
from postil.protocol.records import Role
from postil.ranking import chunks, files, weights
from postil.ranking.naming import is_named, naming_parts
from postil.ranking.ordering import Ordering, Scored
from postil.ranking.query import Query, squash
from postil.ranking.texts import confidence
from postil.store.index.reader import File, Named, Reader

_NAMESAKES = 16
_MAX_NAME_WORDS = 40


@dataclass(slots=True)
class Ranked:
    file: File
    scored: Scored
    entry: Symbol | Section | None
    """None for a line outside any symbol."""


class Ranking(NamedTuple):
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
    names = [(entry.file, entry.number, naming_parts(query, *entry[2:])) for entry in named]
    # When the query is something's name, the answer is known and the other hits are only its surroundings.
    is_answered = any(is_named(parts) for _, _, parts in names)
    slots = reader.slots_of([entry.file for entry in named])
    shortlist = files.shortlist(query, reader.matches(query.ids), roles, slots, count, brief=is_answered)
    found = shortlist and chunks.score_chunks(query, shortlist, reader.places(shortlist.ids), brief=is_answered)
    if not shortlist or not found:
        return Ranking([])

    shortlisted = reader.files(shortlist.ids)
    ordering = Ordering(shortlist, found, [file.entry_count for file in shortlisted], keep_loose_lines=loose)
    ordering.add_names(names)
    if not is_answered:
        phrase = squash("".join(query.words))
        for candidate in _with_entries(reader, shortlisted, ordering.phrase_candidates(query)):
            if phrase in squash(_text_of(candidate, citations)):
                ordering.add(candidate.scored.position, {"phrase": weights.FEATURES["phrase"]})
        ordering.reserve_places([file.role for file in shortlisted])
    ranked = _with_entries(reader, shortlisted, ordering.best(count, explain=explain))
    return Ranking(ranked, 1.0 if named else 0.95 * confidence(shortlist.coverage))


def _named_only(reader: Reader, query: Query, named: list[Named]) -> Ranking:
    """A query with no terms, such as `is` or `==`, can still be a symbol's exact name."""
    exact = [entry for entry in named if entry.name == query.name and entry.name]
    scored = [Scored(0, file, entry.number, 0, weights.FEATURES["exact name"], {}) for file, entry in enumerate(exact)]
    return Ranking(_with_entries(reader, reader.files([entry.file for entry in exact]), scored))


def _with_entries(reader: Reader, shortlisted: list[File], scored: list[Scored]) -> list[Ranked]:
    return [
        Ranked(file := shortlisted[item.file], item, None if item.line else reader.entry(file, item.number))
        for item in scored
    ]


def _text_of(ranked: Ranked, citations: Citations) -> str:
    entry, line = ranked.entry, ranked.scored.line
    if isinstance(entry, Section):
        return entry.text
    first, last = (entry.start_line, entry.end_line) if entry else (line - 1 or 1, line + 1)
    return citations.lines(ranked.file, first, last)
