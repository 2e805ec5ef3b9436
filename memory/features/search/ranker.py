"""From a query to entries in order: files first, then the entries in the best files, then phrases."""

from typing import NamedTuple

from postil.memory.features.search.citations import Citations
from postil.memory.features.search.ranked import Ranked, openings
from postil.protocol.extracted.entries import Section
from postil.protocol.extracted.records import Role
from postil.ranking import weights
from postil.ranking.index import chunks, files
from postil.ranking.index.naming import is_named, naming_parts
from postil.ranking.index.ordering import Name, Ordering, Scored
from postil.ranking.query import Query, squash
from postil.ranking.texts import confidence
from postil.ranking.words import STOP_WORDS
from postil.store.index.reader import File, Named, Reader

_NAMESAKES = 16
_MAX_TERMLESS = 500
_MAX_NAME_WORDS = 40
_BRIEF_DEPTH, _FULL_DEPTH = 8, 20
"""So many files go to the second pass at first, and so many hits come of it."""
_DEEPENING = 5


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
    """The best `count` entries, and with `loose` also lines outside any symbol.

    The search deepens in fixed steps, each of which only adds hits at the end. So pages never overlap.
    """
    named = _named(reader, query, roles, _NAMESAKES)
    names = _with_parts(query, named)
    # When the query is something's name, the answer is known and the other hits are only its surroundings.
    is_answered = any(is_named(parts) for _, _, parts in names)
    ranked: list[Ranked] = []
    if is_answered and (not query.ids or query.name.strip("_").lower() in STOP_WORDS):
        ranked = _termless(reader, _with_parts(query, _named(reader, query, roles, _MAX_TERMLESS)))
    elif not is_answered and query.path:
        files_meant = reader.files_at(query.path, roles, _NAMESAKES)
        ranked = openings(reader, files_meant, query.line, citations, loose=loose)
    sureness = 1.0 if named or ranked else 0.0

    depth = _BRIEF_DEPTH if is_answered else _FULL_DEPTH
    matches = reader.matches(query.ids) if query.ids else None
    while matches and len(ranked) < count:
        slots = reader.slots_of([entry.file for entry in named])
        shortlist = files.shortlist(query, matches, roles, slots, depth, brief=is_answered)
        if not shortlist:
            break
        sureness = sureness or 0.95 * confidence(shortlist.coverage)
        shortlisted = reader.files(shortlist.ids)
        is_last = len(shortlisted) < depth
        if found := chunks.score_chunks(query, shortlist, reader.positions(shortlist.ids), brief=is_answered):
            ordering = Ordering(shortlist, found, [file.entry_count for file in shortlisted], keep_loose_lines=loose)
            ordering.add_names(names)
            if not is_answered:
                _add_phrases(reader, query, ordering, shortlisted, citations)
                ordering.reserve_places([file.role for file in shortlisted])
            wanted = count if is_last else min(count, depth)
            _extend(ranked, _with_entries(reader, shortlisted, ordering.best(wanted, explain=explain)))
        else:
            # The words stand only in paths.
            best_first = [shortlisted[position] for position in (-shortlist.scores).argsort()[:depth]]
            _extend(ranked, openings(reader, best_first, 0, citations, loose=loose))
        if is_last or len(ranked) >= count:
            break
        depth *= _DEEPENING
        if len(named) >= _NAMESAKES:
            names = _with_parts(query, named := _named(reader, query, roles, depth))
    return Ranking(ranked[:count], sureness)


def _named(reader: Reader, query: Query, roles: frozenset[Role], limit: int) -> list[Named]:
    return reader.named(query.name, query.qualified_name, roles, limit) if len(query.words) <= _MAX_NAME_WORDS else []


def _with_parts(query: Query, named: list[Named]) -> list[Name]:
    return [(entry.file, entry.number, naming_parts(query, *entry[2:])) for entry in named]


def _termless(reader: Reader, names: list[Name]) -> list[Ranked]:
    """A name such as `is`, `Map.has` or `==` has no term to be found by."""
    names = [name for name in names if is_named(name[2])]
    scored = [Scored(0, file, number, 0, sum(parts.values()), parts) for file, (_, number, parts) in enumerate(names)]
    scored.sort(key=lambda item: -item.score)
    return _with_entries(reader, reader.files([file for file, _, _ in names]), scored)


def _add_phrases(
    reader: Reader, query: Query, ordering: Ordering, shortlisted: list[File], citations: Citations
) -> None:
    phrase = squash("".join(query.words))
    for candidate in _with_entries(reader, shortlisted, ordering.phrase_candidates(query)):
        if phrase in squash(_text_of(candidate, citations)):
            ordering.add(candidate.scored.position, {"phrase": weights.FEATURES["phrase"]})


def _extend(ranked: list[Ranked], later: list[Ranked]) -> None:
    """Append the new ones, with scores held down to those before them."""
    if not ranked:
        ranked += later
        return
    known = {item.key for item in ranked}
    for item in later:
        if item.key not in known:
            if (gap := ranked[-1].scored.score - item.scored.score) < 0:
                parts = {**item.scored.parts, "found later": gap}
                item.scored = item.scored._replace(score=ranked[-1].scored.score, parts=parts)
            ranked.append(item)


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
