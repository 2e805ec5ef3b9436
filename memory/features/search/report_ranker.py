"""Ranking the index for a bug report: files first, by words, places and history, then the entries in the best files.

This module fetches what each pass needs. The measures come from `ranking.reports`.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from postil.memory.commits.view import Commit, CommitView
from postil.memory.features.search.citations import Citations
from postil.memory.features.search.ranked import RankedResult
from postil.memory.features.search.ranker import Ranking
from postil.protocol.extracted.entries import Section
from postil.protocol.extracted.records import NAME_RANKS_PER_ROLE, Role
from postil.ranking import weights
from postil.ranking.index import chunks
from postil.ranking.index.files import Matches
from postil.ranking.index.lines import LineMatcher
from postil.ranking.index.packing import Floats
from postil.ranking.query import Query, normalise_phrase
from postil.ranking.reports import entries, files, history, ordering
from postil.ranking.reports.entries import Entry, Key
from postil.ranking.reports.places import Places
from postil.ranking.reports.quotes import weigh_quote
from postil.ranking.reports.report import Report
from postil.ranking.reports.tracebacks import Frame
from postil.ranking.texts import confidence
from postil.ranking.words import term_id
from postil.store.index.reader import File, Reader

_SHORTLIST = 24
_MAX_NAMESAKES = 40
_MAX_QUOTED_LINES = 200
_MAX_SOURCES = 3
_SAMPLE_CHARS = 400
"""How much of the middle of a report must stand in a file, for it to count as copied from there."""


class Evidence(NamedTuple):
    """Everything that is measured about the shortlisted files and their entries, before it is weighted."""

    files: list[File]
    entries: list[list[Entry]]
    file_features: files.Features
    candidates: entries.Candidates
    matcher: LineMatcher
    similar_commits: list[tuple[Commit, float]]


def rank_report(evidence: Evidence | None, query: Query, count: int, *, loose_lines: bool) -> Ranking:
    """Find the best `count` entries. With `loose_lines`, lines outside any symbol count too."""
    if not evidence:
        return Ranking([], 0.0, False, False, [], LineMatcher(query))
    order = order_evidence(evidence, count, loose_lines=loose_lines)
    results = [
        RankedResult(evidence.files[item.file], item, None if item.line else evidence.entries[item.file][item.number])
        for item in order.scored
    ]
    top_confidence = 0.95 * confidence(order.probability)
    return Ranking(results, top_confidence, False, False, [], evidence.matcher, probability=order.probability)


def find_similar_fix(evidence: Evidence, path: str) -> Commit | None:
    """Return the commit that reads most like the report, if it is a close match and changed this file."""
    for commit, score in evidence.similar_commits[:1]:
        if score >= weights.SIMILAR_FIX_SCORE and path in commit.paths:
            return commit
    return None


def order_evidence(evidence: Evidence, count: int, *, loose_lines: bool) -> ordering.Order:
    """Weight the evidence, and return the best `count` entries."""
    paths, entry_counts = [file.path for file in evidence.files], [file.entry_count for file in evidence.files]
    return ordering.order_entries(
        evidence.file_features, evidence.candidates, paths, entry_counts, count, loose_lines=loose_lines
    )


def gather_evidence(
    reader: Reader, query: Query, report: Report, roles: frozenset[Role], citations: Citations, view: CommitView | None
) -> Evidence | None:
    """Measure the files of these roles. Return None if the report names none, and none holds enough of its words."""
    if not report.terms:
        return None
    ids = [term_id(term.text) for term in report.terms]
    matches = reader.matches(ids, query.within)
    term_weights, terms_held = files.weigh_terms(report, matches), files.count_terms_held(matches, roles)
    is_live = terms_held > 0
    places = Places(file.path for file in reader.files(files.find_namesake_files(report, matches, is_live)))
    frames = _locate_frames(report.frames, places)
    named = _find_named_entries(reader, report)
    sources = reader.files(matches.traits["id"][files.find_possible_sources(report, terms_held, _MAX_SOURCES)].tolist())
    similar_commits, votes = _consult_history(reader, report, view)
    by_path = {
        "traceback": _keep_best([(path, weight) for path, _, weight in frames]),
        "named file": _share([*map(places.at_path, report.paths)]),
        "named module": _share([*map(places.in_module, report.modules)]),
        "named symbol": _keep_best([(path, weight) for (path, _), weight in named.items()]),
        "copied from": {file.path: 1.0 for file in sources if _is_copied_from(reader, report, file, citations)},
        "similar commits": votes.total,
        "closest commit": votes.closest,
    }
    features = {name: _spread_paths(reader, values, matches) for name, values in by_path.items()}
    is_named = is_live & (features["traceback"] + features["named file"] > 0)
    if not (is_live.any() and (is_named.any() or files.has_match(report, matches, term_weights))):
        return None
    features |= files.measure_words(matches, term_weights, is_live)
    features["role"] = files.weigh_roles(report, matches.traits["role"], is_named)

    slots = files.shortlist(features, matches, is_live, _SHORTLIST)
    shortlisted = reader.files(matches.traits["id"][slots].tolist())
    contents = [reader.entries(file) for file in shortlisted]
    chosen = entries.choose_terms(term_weights)
    positions = reader.positions([file.id for file in shortlisted])
    shares = term_weights.whole[chosen] / term_weights.whole.sum()
    matched = chunks.score_terms(list(enumerate(ids[term] for term in chosen)), shares, positions)
    rarities = {term.text: rarity for term, rarity in zip(report.terms, term_weights.rarities.tolist(), strict=True)}
    indexes = {file.path: index for index, file in enumerate(shortlisted)}
    pointers = {
        "named symbol": {
            (indexes[path], number): weight for (path, number), weight in named.items() if path in indexes
        },
        "traceback": _find_framed_entries(frames, indexes, contents),
        "quoted message": _find_quotes(report, rarities, matched, shortlisted, contents, citations) if matched else {},
        # A file that is named must have a result, even if it shares no word with the report.
        "function": {(index, 0): 0.0 for index in is_named[slots].nonzero()[0].tolist() if contents[index]},
    }
    is_code = files.is_own_code(matches.traits["role"][slots])
    rare_term_weights = (term_weights.whole * term_weights.rarities)[chosen]
    candidates = entries.measure_entries(matched, rare_term_weights, contents, is_code, pointers)
    file_features = ordering.add_best_entries({name: values[slots] for name, values in features.items()}, candidates)
    chosen_query = replace(query, terms=[report.terms[term] for term in chosen])
    matcher = LineMatcher(chosen_query, [matches.found_in[term] for term in chosen], matches.file_count)
    return Evidence(shortlisted, contents, file_features, candidates, matcher, similar_commits)


def _locate_frames(frames: list[Frame], places: Places) -> list[tuple[str, Frame, float]]:
    """Return the frames that lie in the project, each with its file and a weight that falls from the innermost."""
    depths: Counter[int] = Counter()
    located = []
    for frame in frames:
        if paths := places.at_path(frame.path):
            depths[frame.traceback] += 1
            located += [(path, frame, 1 / math.sqrt(depths[frame.traceback]) / len(paths)) for path in paths]
    return located


def _find_framed_entries(
    frames: list[tuple[str, Frame, float]], indexes: dict[str, int], contents: list[list[Entry]]
) -> dict[Key, float]:
    found: dict[Key, float] = {}
    for path, frame, weight in frames:
        if path in indexes and (number := entries.find_framed_entry(frame, contents[indexes[path]])) is not None:
            found[indexes[path], number] = max(weight, found.get((indexes[path], number), 0))
    return found


def _find_named_entries(reader: Reader, report: Report) -> dict[tuple[str, int], float]:
    """Weigh the symbols that a report names, by path and number. A name that many files define says less."""
    named = {}
    for name, (weight, owners) in report.names.items():
        namesakes = reader.symbols_named(name, _MAX_NAMESAKES)
        file_count = len({entry.file for entry in namesakes})
        for entry in namesakes:
            has_owner = entry.qualified_name.lower().rpartition(".")[0].rpartition(".")[2] in owners
            is_minor = entry.name_rank % NAME_RANKS_PER_ROLE >= weights.STEPS_DOWN["field"]
            share = 1 if has_owner else weights.BARE_NAME / file_count**weights.NAMESAKES_POWER
            named[entry.path, entry.number] = weight * share * (weights.NAMED_FIELD if is_minor else 1)
    return named


def _consult_history(
    reader: Reader, report: Report, view: CommitView | None
) -> tuple[list[tuple[Commit, float]], history.Votes]:
    """Find the commits that read most like the report and changed the project's own code, and count their votes."""
    file_at = cache(reader.file_at)
    similar, changes = [], []
    for commit, score in view.similar(report.terms, 2 * weights.VOTING_COMMITS) if view else ():
        if commit.file_count > weights.MAX_COMMIT_FILES or len(changes) == weights.VOTING_COMMITS:
            continue
        changed = [file for path in commit.paths if (file := file_at(path))]
        if source_count := sum(file.role <= Role.HEADER for file in changed):
            similar.append((commit, score))
            changes.append(history.PastChange(score, commit.age, [file.path for file in changed], source_count))
    return similar, history.count_votes(changes)


def _is_copied_from(reader: Reader, report: Report, file: File, citations: Citations) -> bool:
    """Tell whether the text is a piece of this file, and so no report at all."""
    start = max(len(report.text) - _SAMPLE_CHARS, 0) // 2
    sections = [entry.text for entry in reader.entries(file) if isinstance(entry, Section)] if file.is_document else []
    text = "\n".join(sections) or citations.text_of(file)
    return normalise_phrase(report.text[start : start + _SAMPLE_CHARS]) in normalise_phrase(text)


def _find_quotes(
    report: Report,
    rarities: dict[str, float],
    matched: chunks.Chunks,
    shortlisted: list[File],
    contents: list[list[Entry]],
    citations: Citations,
) -> dict[Key, float]:
    """Read the lines that share most words with the report, and weigh those whose strings it quotes."""
    lines_of = cache(lambda index: citations.text_of(shortlisted[index]).split("\n"))
    quotes: dict[Key, float] = {}
    for key, line in entries.list_fullest_lines(matched, contents, _MAX_QUOTED_LINES):
        text = "".join(lines_of(key[0])[line - 1 : line])
        if (weight := weigh_quote(text, report.trigrams, rarities)) > quotes.get(key, 0):
            quotes[key] = weight
    return quotes


def _keep_best(pairs: list[tuple[str, float]]) -> dict[str, float]:
    return dict(sorted(pairs, key=lambda pair: pair[1]))


def _share(groups: Sequence[list[str]]) -> dict[str, float]:
    """Share a weight of 1 among the paths of each group."""
    return _keep_best([(path, 1 / len(paths)) for paths in groups for path in paths])


def _spread_paths(reader: Reader, values: dict[str, float], matches: Matches) -> Floats:
    """Turn values by path into an array with a place for every file."""
    by_id = {file.id: value for path, value in values.items() if (file := reader.file_at(path))}
    array = np.zeros(len(matches.traits))
    array[reader.slots_of(list(by_id))] = list(by_id.values())
    return array
