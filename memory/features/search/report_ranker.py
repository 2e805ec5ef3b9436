"""Ranking the index for a bug report: files first, by words, places and history, then the entries in the best files.

This module fetches what each pass needs. The measures come from `ranking.reports`.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from postil.memory.commits.view import Commit, CommitView
from postil.memory.features.search.citations import Citations
from postil.memory.features.search.ranked import RankedResult
from postil.memory.features.search.ranker import Ranking
from postil.memory.features.search.report_pointers import Pointers, SimilarCommit, find_pointers
from postil.memory.workspace.listing import PathSet
from postil.protocol.extracted.records import Role
from postil.ranking import weights
from postil.ranking.index import chunks
from postil.ranking.index.lines import LineMatcher
from postil.ranking.index.packing import Floats
from postil.ranking.query import Query
from postil.ranking.reports import entries, files, ordering
from postil.ranking.reports.entries import Entry, Key
from postil.ranking.reports.quotes import weigh_quote
from postil.ranking.reports.report import Report
from postil.ranking.texts import confidence
from postil.store.index.reader import File, Reader

_SHORTLIST = 24
_MAX_QUOTED_LINES = 200


class ReportEvidence(NamedTuple):
    """Everything that is measured about the shortlisted files and their entries, before it is weighted."""

    files: list[File]
    entries: list[list[Entry]]
    file_features: files.Features
    candidates: entries.Candidates
    shares_held: Floats
    """How much of the report each file holds."""
    matcher: LineMatcher
    closest: SimilarCommit | None


def rank_report(evidence: ReportEvidence | None, query: Query, count: int, *, loose_lines: bool) -> Ranking:
    """Find the best `count` entries. With `loose_lines`, lines outside any symbol count too."""
    if not evidence:
        return Ranking([], 0.0, False, False, [], LineMatcher(query))
    order = order_evidence(evidence, count, loose_lines=loose_lines)
    results = [
        RankedResult(evidence.files[item.file], item, None if item.line else evidence.entries[item.file][item.number])
        for item in order.scored
    ]
    probability = order.probability if order.scored and _is_well_founded(evidence, order.scored[0].file) else 0.0
    ranking = Ranking(results, 0.95 * confidence(probability), False, False, [], evidence.matcher)
    return ranking._replace(spread=weights.REPORT_SPREAD, probability=probability)


def _is_well_founded(evidence: ReportEvidence, file: int) -> bool:
    """Tell whether there is good reason to think of a file. One can stand out even for a report on another project."""
    pointers = ("traceback", "named file", "named module", "named symbol", "quoted message")
    is_pointed_at = any(evidence.file_features[name][file] >= weights.SURE_POINTER for name in pointers)
    closest = evidence.closest
    is_fixed_before = (
        closest and closest.share >= weights.SAME_FIX_SHARE and evidence.files[file].path in closest.commit.paths
    )
    return is_pointed_at or bool(is_fixed_before or evidence.shares_held[file] >= weights.GOOD_SHARE)


def find_similar_fix(evidence: ReportEvidence, path: str) -> Commit | None:
    """Return the commit that reads most like the report, if it is a close match and changed this file."""
    closest = evidence.closest
    if not closest or path not in closest.commit.paths:
        return None
    return (
        closest.commit
        if closest.score >= weights.SIMILAR_FIX_SCORE or closest.share >= weights.SAME_FIX_SHARE
        else None
    )


def order_evidence(evidence: ReportEvidence, count: int, *, loose_lines: bool) -> ordering.Order:
    """Weight the evidence, and return the best `count` entries."""
    paths, entry_counts = [file.path for file in evidence.files], [file.entry_count for file in evidence.files]
    return ordering.order_entries(
        evidence.file_features, evidence.candidates, paths, entry_counts, count, loose_lines=loose_lines
    )


def gather_evidence(
    reader: Reader, query: Query, report: Report, roles: frozenset[Role], citations: Citations, view: CommitView | None
) -> ReportEvidence | None:
    """Measure the files of these roles. Return None if nothing points at any, and none holds enough of the words."""
    if not report.terms:
        return None
    matches = reader.matches(report.ids, query.within)
    term_weights, terms_held = files.weigh_terms(report, matches), files.count_terms_held(matches, roles)
    pointers = find_pointers(reader, report, matches, terms_held, citations, view)
    wanted = PathSet(query.within or [""])
    file_at = cache(reader.file_at)

    def spread(values: Mapping[str, float]) -> Floats:
        """Turn values by path into an array with a place for every file. Files that are not searched get 0."""
        found = (file for path in values if wanted.covers(path) and (file := file_at(path)) and file.role in roles)
        by_id = {file.id: values[file.path] for file in found}
        array = np.zeros(len(matches.traits))
        array[reader.slots_of(list(by_id))] = list(by_id.values())
        return array

    is_named = spread(dict.fromkeys(pointers.named_paths, 1)) > 0
    is_pointed_at = is_named | (spread(dict.fromkeys(pointers.voted_paths, 1)) > 0)
    is_live = is_pointed_at | (terms_held > 0)
    if not (is_pointed_at.any() or (is_live.any() and files.has_match(report, matches, term_weights))):
        return None
    features = {name: spread(values) for name, values in pointers.by_feature.items()}
    # Where even the best file holds little of the report, its words must not outweigh a frame or a past fix.
    shares_held = files.measure_shares(report, matches)
    strength = min(shares_held.max(initial=0, where=is_live) / weights.GOOD_SHARE, 1)
    features |= files.measure_words(matches, term_weights, is_live, strength)
    features["role"] = files.weigh_roles(report, matches.traits["role"], is_named)
    slots = files.shortlist(features, matches, is_live, _SHORTLIST)

    shortlisted = reader.files(matches.traits["id"][slots].tolist())
    contents = [reader.entries(file) for file in shortlisted]
    chosen = entries.choose_terms(term_weights)
    term_ids = [(number, report.ids[term]) for number, term in enumerate(chosen)]
    shares = term_weights.whole[chosen] / (term_weights.whole.sum() or 1)
    matched = chunks.score_terms(term_ids, shares, reader.positions([file.id for file in shortlisted]))
    rarities = {term.text: rarity for term, rarity in zip(report.terms, term_weights.rarities.tolist(), strict=True)}
    marks = _mark_entries(pointers, shortlisted, contents)
    if report.is_about_one_line:
        marks["cited line"] = marks["traceback"]
    if matched:
        marks["quoted message"] = _find_quotes(report, rarities, matched, shortlisted, contents, citations)
    candidates = entries.measure_entries(
        matched,
        (term_weights.whole * term_weights.rarities)[chosen],
        contents,
        marks,
        strength=strength,
        is_code=files.is_own_code(matches.traits["role"][slots]),
        is_pointed_at=is_pointed_at[slots],
    )
    file_features = ordering.add_entry_features({name: values[slots] for name, values in features.items()}, candidates)
    chosen_query = replace(query, terms=[report.terms[term] for term in chosen])
    matcher = LineMatcher(chosen_query, [matches.found_in[term] for term in chosen], matches.file_count)
    return ReportEvidence(
        shortlisted, contents, file_features, candidates, shares_held[slots], matcher, pointers.closest
    )


def _mark_entries(pointers: Pointers, shortlisted: list[File], contents: list[list[Entry]]) -> entries.Marks:
    """Find the shortlisted entries that the report names, or that its frames stand in."""
    indexes = {file.path: index for index, file in enumerate(shortlisted)}
    named = {(indexes[path], number): weight for (path, number), weight in pointers.symbols.items() if path in indexes}
    framed: dict[Key, float] = {}
    for path, frame, weight in pointers.frames:
        if path in indexes and (number := entries.find_framed_entry(frame, contents[indexes[path]])) is not None:
            framed[indexes[path], number] = max(weight, framed.get((indexes[path], number), 0))
    return {"named symbol": named, "traceback": framed}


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
