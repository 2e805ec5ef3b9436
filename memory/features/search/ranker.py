"""Ranking the index for a query: files first, then the entries in the best files, then exact phrases.

This module fetches what each pass needs. The scores come from `ranking.index`.
"""

from typing import NamedTuple

from postil.extractors.code.suites import has_title
from postil.memory.features.search.around_name import MAX_OTHERS, is_one_term, rank_around_name
from postil.memory.features.search.citations import Citations
from postil.memory.features.search.ranked import RankedResult, load_results, represent_by_first_line, represent_files
from postil.protocol.extracted.entries import Section
from postil.protocol.extracted.records import NAME_RANKS_PER_ROLE, Role
from postil.ranking import weights
from postil.ranking.index import chunks, files
from postil.ranking.index.lines import LineMatcher
from postil.ranking.index.naming import is_named, score_name
from postil.ranking.index.ordering import NameScore, Ordering, Scored
from postil.ranking.query import Query, normalise_phrase
from postil.ranking.texts import confidence
from postil.ranking.words import STOP_WORDS, is_cjk
from postil.store.index.reader import File, NamedEntry, Reader

_MAX_NAMESAKES = 16
_MAX_NAMED_FILES = 2
_MAX_UNREAD = 3
_MAX_TERMLESS = 500
_MAX_NAME_WORDS = 40
_MIN_TITLE_WORDS = 4
"""A shorter query more likely names the code than the group of tests that has its name."""
_FIRST_DEPTH = 20
"""How many files are shortlisted at first, and how many results are taken from them."""
_FIRST_DEPTH_FOR_NAME = 8
_DEPTH_FACTOR = 5


class Ranking(NamedTuple):
    """The results in order, and how likely it is, from 0 to 1, that the best one answers the query."""

    results: list[RankedResult]
    confidence: float
    is_named: bool
    """Whether the query is the name of something that was found."""
    has_unknown_words: bool
    """Whether the query has a word that no file holds."""
    unread_ids: list[int]
    """The lock files and dumps that hold more of the query than any file that is searched."""
    matcher: LineMatcher
    unknown_identifiers: frozenset[str] = frozenset()
    """The terms of the query's compound names that no file holds."""
    spread: float = weights.SCORE_SPREAD
    """A result this many points behind the best scores 1/e of it."""
    probability: float = 0.0
    """For a report, how likely it is that the first result's file is the one to change."""


def rank(
    reader: Reader,
    query: Query,
    roles: frozenset[Role],
    count: int,
    citations: Citations,
    *,
    loose_lines: bool,
    explain: bool,
    is_brief: bool = False,
) -> Ranking:
    """Find the best `count` entries in files of these roles. With `loose_lines`, lines outside any symbol count too.

    The search deepens in fixed steps, each of which only adds results at the end. So pages never overlap.
    A brief answer to a distinctive name has only a few results besides the entries of that name.
    """
    namesakes = _find_by_name(reader, query, roles, _MAX_NAMESAKES)
    name_scores = _score_names(query, namesakes)
    # When the query is something's name, the answer is known and the other hits are only its surroundings.
    is_name = any(is_named(parts) for _, _, parts in name_scores)
    is_distinctive = is_name and _is_distinctive(query, namesakes[0])
    leading = _drop_respelled_keys(query, namesakes) if is_distinctive else namesakes
    if is_distinctive and is_brief:
        count = min(count, len(leading) + MAX_OTHERS)
    results: list[RankedResult] = []
    if is_name and (not query.ids or query.name.strip("_").lower() in STOP_WORDS):
        results = _rank_by_name_alone(reader, query, roles)
    elif is_distinctive and is_one_term(namesakes[0].name) and not (query.qualified_name or query.within):
        scores = name_scores if len(leading) == len(namesakes) else _score_names(query, leading)
        results = rank_around_name(reader, query, namesakes[0].name, scores, roles, count, loose_lines=loose_lines)
        if is_brief or len(results) >= count:
            return Ranking(results, 1.0, True, False, [], LineMatcher(query))
    matches = reader.matches(query.ids, query.within) if query.ids else None
    if not is_name and query.path:
        at_path = reader.files_at(query.path, roles, _MAX_NAMESAKES, query.within)
        results = represent_files(reader, at_path, query.line, citations, loose_lines=loose_lines)
    elif matches and not results and loose_lines and _may_name_file(query, namesakes):
        named_files = reader.files(files.find_by_subject(query.name, matches, _MAX_NAMED_FILES))
        results = [represent_by_first_line(file, citations) for file in named_files]
    top_confidence = 1.0 if namesakes or results else 0.0

    depth = _FIRST_DEPTH_FOR_NAME if is_name else _FIRST_DEPTH
    while matches and len(results) < count:
        slots = reader.slots_of([entry.file for entry in namesakes])
        shortlist = files.shortlist(query, matches, roles, slots, depth)
        if not shortlist:
            break
        top_confidence = top_confidence or 0.95 * confidence(shortlist.coverage)
        shortlisted = reader.files(shortlist.ids)
        is_last = len(shortlisted) < depth
        if found := chunks.score_chunks(query, shortlist, reader.positions(shortlist.ids)):
            entry_counts = [file.entry_count for file in shortlisted]
            ordering = Ordering(shortlist, found, entry_counts, keep_loose_lines=loose_lines)
            ordering.add_names(name_scores)
            if not is_name:
                _add_phrase_scores(reader, query, ordering, shortlisted, citations)
                ordering.reserve_ranks([file.role for file in shortlisted])
            wanted = count if is_last else min(count, depth)
            _append_new(results, load_results(reader, shortlisted, ordering.best(wanted, explain=explain)))
        else:
            # The query's words occur only in paths.
            best_first = [shortlisted[position] for position in (-shortlist.scores).argsort()[:depth]]
            _append_new(results, represent_files(reader, best_first, 0, citations, loose_lines=loose_lines))
        if is_last or len(results) >= count:
            break
        depth *= _DEPTH_FACTOR
        if len(namesakes) >= _MAX_NAMESAKES:
            namesakes = _find_by_name(reader, query, roles, depth)
            name_scores = _score_names(query, namesakes)
    matcher = LineMatcher(query, matches.found_in, matches.file_count) if matches else LineMatcher(query)
    if is_name or not matches:
        return Ranking(results[:count], top_confidence, is_name, False, [], matcher)
    counted_terms = zip(query.terms, matches.found_in, strict=True)
    has_unknown_words = any(term.is_literal and not found and not is_cjk(term.text) for term, found in counted_terms)
    unread_ids = files.find_better_unread(query, matches, _MAX_UNREAD)
    unknown = (term for term, found in zip(query.terms, matches.found_in, strict=True) if not found)
    identifiers = frozenset(term.text for term in unknown if term.is_identifier and term.is_literal)
    return Ranking(results[:count], top_confidence, False, has_unknown_words, unread_ids, matcher, identifiers)


def _find_by_name(reader: Reader, query: Query, roles: frozenset[Role], limit: int) -> list[NamedEntry]:
    return (
        reader.find_by_name(query.name, query.qualified_name, roles, limit, query.within)
        if len(query.words) <= _MAX_NAME_WORDS
        else []
    )


def _is_distinctive(query: Query, entry: NamedEntry) -> bool:
    """Tell whether the query surely asks for this entry. A plain word or a field's name may be a subject instead."""
    if entry.name != query.name:  # Words that spell the name of a test's helper may ask for the code under test.
        return len(query.words) > 1 and entry.name_rank == 0
    is_symbol, steps_down = bool(entry.qualified_name), entry.name_rank % NAME_RANKS_PER_ROLE
    return is_symbol and not steps_down and (len(query.words) > 1 or not entry.name.islower())


def _drop_respelled_keys(query: Query, namesakes: list[NamedEntry]) -> list[NamedEntry]:
    """Leave out the keys that only have the name's words. Each translation has one, and they would hide its uses."""
    if namesakes[0].name != query.name:
        return namesakes
    key_steps = weights.STEPS_DOWN["key"]
    return [
        entry for entry in namesakes if entry.name == query.name or entry.name_rank % NAME_RANKS_PER_ROLE != key_steps
    ]


def _may_name_file(query: Query, namesakes: list[NamedEntry]) -> bool:
    """Tell whether the query is an identifier that only a file defines, as with a component or a dbt model."""
    if len(query.words) < 2 or not query.text.replace("-", "_").isidentifier():
        return False
    return all(entry.name_rank % NAME_RANKS_PER_ROLE >= weights.STEPS_DOWN["field"] for entry in namesakes)


def _score_names(query: Query, namesakes: list[NamedEntry]) -> list[NameScore]:
    return [(entry.file, entry.number, score_name(query, *entry[2:])) for entry in namesakes]


def _rank_by_name_alone(reader: Reader, query: Query, roles: frozenset[Role]) -> list[RankedResult]:
    """Rank the entries for a name such as `is`, `Map.has` or `==`, which has no search term to be found by."""
    name_scores = _score_names(query, _find_by_name(reader, query, roles, _MAX_TERMLESS))
    name_scores = [(file_id, number, parts) for file_id, number, parts in name_scores if is_named(parts)]
    scored = [
        Scored(0, position, number, 0, sum(parts.values()), parts)
        for position, (_, number, parts) in enumerate(name_scores)
    ]
    scored.sort(key=lambda item: -item.score)
    return load_results(reader, reader.files([file_id for file_id, _, _ in name_scores]), scored)


def _add_phrase_scores(
    reader: Reader, query: Query, ordering: Ordering, shortlisted: list[File], citations: Citations
) -> None:
    """Reward the leading candidates whose text has the query's words in the query's order."""
    phrase = normalise_phrase("".join(query.words))
    for candidate in load_results(reader, shortlisted, ordering.phrase_candidates(query)):
        text = _read_text(candidate, citations)
        if phrase in normalise_phrase(text):
            ordering.add(candidate.scored.position, {"phrase": weights.FEATURES["phrase"]})
            may_be_title = candidate.file.role == Role.TEST and len(query.text.split()) >= _MIN_TITLE_WORDS
            if may_be_title and has_title(text, query.text.strip("\"'`")):
                ordering.add(candidate.scored.position, {"test title": weights.FEATURES["test title"]})


def _append_new(results: list[RankedResult], later: list[RankedResult]) -> None:
    """Append the results that are not there yet, lowering any score that would exceed the one before it."""
    if not results:
        results += later
        return
    seen = {result.key for result in results}
    for result in later:
        if result.key not in seen:
            if (gap := results[-1].scored.score - result.scored.score) < 0:
                parts = {**result.scored.parts, "found later": gap}
                result.scored = result.scored._replace(score=results[-1].scored.score, parts=parts)
            results.append(result)


def _read_text(result: RankedResult, citations: Citations) -> str:
    """Return the text of an entry, or a loose line with the one before and the one after it."""
    entry, line = result.entry, result.scored.line
    if isinstance(entry, Section):
        return entry.text
    first, last = (entry.start_line, entry.end_line) if entry else (max(line - 1, 1), line + 1)
    return citations.read_lines(result.file, first, last)
