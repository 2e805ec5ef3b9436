"""The first pass for a report: measure every file that holds one of its terms, and shortlist the likeliest."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from postil.protocol.extracted.records import Role
from postil.ranking import weights
from postil.ranking.index import packing
from postil.ranking.index.files import Matches
from postil.ranking.index.packing import Floats, Integers
from postil.ranking.index.roles import subject_of
from postil.ranking.query import full_query_weight, min_match_weight, rarity
from postil.ranking.reports.report import Report
from postil.ranking.words import term_id

Features = dict[str, Floats]
"""Named measures, each with a value for every file or entry."""

_DEMOTED_FILES = 3
"""This many files are shortlisted whatever their role, since a test or a document may be what was pasted."""
_MAX_ABOVE_CODE = 1.5
_MIN_SOURCE_SHARE = 0.9


class TermWeights(NamedTuple):
    """How much each of a report's terms counts in this project."""

    rarities: Floats
    """It is 0 for a term that no file holds."""
    whole: Floats
    title: Floats


def weigh_terms(report: Report, matches: Matches) -> TermWeights:
    """Weigh the terms by their rarity. A word that is in no name of the code is more likely the reporter's own."""
    found_in = matches.found_in
    rarities = np.array([rarity(count, matches.file_count) if count else 0 for count in found_in], np.float64)
    in_name = matches.postings & (packing.IN_ENTRY_NAME | packing.IN_FILE_NAME) != 0
    in_name &= is_own_code(matches.traits["role"])[matches.slots]
    is_known = np.bincount(matches.terms[in_name], minlength=len(found_in)) > 0
    is_known |= [term.is_identifier for term in report.terms]
    worth = rarities * np.where(is_known, 1, weights.UNNAMED_WORD)
    return TermWeights(rarities, worth * [term.weight for term in report.terms], worth * report.title_weights)


def count_terms_held(matches: Matches, roles: frozenset[Role]) -> Integers:
    """Return how many of the terms each file holds. It is 0 for a file of another role, or one that has gone."""
    held = np.bincount(matches.slots[matches.postings != 0], minlength=len(matches.traits))
    return held * np.isin(matches.traits["role"], list(roles))


def has_match(report: Report, matches: Matches, term_weights: TermWeights) -> bool:
    """Tell whether any file holds enough of the report for an answer."""
    plain = [term._replace(weight=1.0) for term in report.terms]
    held = np.bincount(matches.slots, term_weights.rarities[matches.terms] * (matches.postings != 0))
    whole = full_query_weight(plain, matches.found_in, matches.file_count)
    return bool(held.max(initial=0) >= weights.REPORT_MATCH * min_match_weight(whole, matches.file_count))


def measure_shares(report: Report, matches: Matches) -> Floats:
    """Return the share of the report, by weight and rarity, that each file holds. Words that none holds count too."""
    rarities = [rarity(count, matches.file_count) for count in matches.found_in]
    by_term = np.array([term.weight * term.is_literal for term in report.terms]) * rarities
    held = np.bincount(matches.slots, by_term[matches.terms] * (matches.postings != 0), len(matches.traits))
    shares: Floats = held / (by_term.sum() or 1)
    return shares


def find_namesake_files(report: Report, matches: Matches, is_live: NDArray[np.bool_]) -> list[int]:
    """Return the ids of the files whose names are like those of the report's paths and modules."""
    paths = [*report.paths, *(frame.path for frame in report.frames)]
    subjects = {*map(subject_of, paths), *(part for module in report.modules for part in module[1:])}
    is_namesake = np.isin(matches.traits["subject"], [term_id(subject) for subject in subjects])
    if report.modules:
        # These files are named for their folders, which the postings know and their subjects do not.
        is_package = np.isin(matches.traits["subject"], [term_id("init"), term_id("lib")])
        is_namesake[matches.slots[is_package[matches.slots] & (matches.postings & packing.IN_FILE_NAME != 0)]] = True
    return list(matches.traits["id"][is_namesake & is_live].tolist())


def find_possible_sources(report: Report, terms_held: Integers, limit: int) -> Integers:
    """Return the slots of the files that hold nearly every term, and so may be where the text was copied from."""
    best = np.argsort(-terms_held, kind="stable")[:limit]
    return best[terms_held[best] >= _MIN_SOURCE_SHARE * sum(term.is_literal for term in report.terms)]


def measure_words(matches: Matches, term_weights: TermWeights, is_live: NDArray[np.bool_], strength: float) -> Features:
    """Measure what the postings tell of each file. The best file's words count as much as `strength`, up to 1."""
    words = matches.traits["words"].astype(np.float64)
    impacts = _penalise_length(matches.postings & packing.IMPACT_MASK, words[matches.slots])
    in_path = matches.postings & (packing.IN_FOLDER | packing.IN_FILE_NAME) != 0
    is_code = is_live & is_own_code(matches.traits["role"])

    def total(by_term: Floats, by_posting: NDArray[np.floating | np.bool_]) -> Floats:
        totals = np.bincount(matches.slots, by_term[matches.terms] * by_posting, len(words))
        return strength * scale_by_best(totals, is_code)

    return {
        "file words": total(term_weights.whole, impacts),
        "title words": total(term_weights.title, impacts),
        "path words": total(term_weights.whole, in_path),
        "large file": np.log(np.maximum(words / weights.LARGE_FILE_WORDS, 1)),
    }


def weigh_roles(report: Report, roles: NDArray[np.integer], is_named: NDArray[np.bool_]) -> Floats:
    """Return what each file's role adds to its score. It counts less for a file that the report names."""
    by_role = [weights.REPORT_ASKED_ROLE if role in report.asks_for else weights.REPORT_ROLES[role] for role in Role]
    penalties: Floats = np.array(by_role)[roles] * np.where(is_named, weights.NAMED_FILE_ROLE, 1)
    return penalties


def shortlist(features: Features, matches: Matches, is_live: NDArray[np.bool_], count: int) -> Integers:
    """Return the slots of the likeliest files, in order of slot.

    Their entries are not measured yet, so their words stand in for those.
    """
    slots = is_live.nonzero()[0]
    scores = sum(weights.REPORT_FILES[name] * values[slots] for name, values in features.items())
    scores += weights.WORDS_FOR_ENTRIES * features["file words"][slots] + matches.traits["path_hash"][slots] * 1e-16
    best = np.argsort(-scores)[:count]
    best_of_any_role = np.argsort(features["role"][slots] - scores)[:_DEMOTED_FILES]
    return slots[np.union1d(best, best_of_any_role)]


def is_own_code(roles: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Tell which of these roles are those of source files and headers."""
    return roles <= int(Role.HEADER)


def scale_by_best(values: NDArray[np.number], is_code: NDArray[np.bool_]) -> Floats:
    """Divide by the best value in the project's own code. A changelog holds every word, and must not set the scale."""
    best = values.max(initial=0, where=is_code) or values.max(initial=0) or 1
    scaled: Floats = np.minimum(values / best, _MAX_ABOVE_CODE)
    return scaled


def _penalise_length(impacts: Integers, words: Floats) -> Floats:
    """Redo BM25 from the stored impacts, with more weight on length. A large file holds most of any report."""
    saturation = impacts / (packing.IMPACT_MASK + 0.5)
    lengths = words / weights.FILE_WORDS
    stored_norm = 1 - weights.FILE_B + weights.FILE_B * lengths
    frequency = saturation / (1 - saturation) * stored_norm / (1 - weights.REPORT_B + weights.REPORT_B * lengths)
    penalised: Floats = frequency / (frequency + 1)
    return penalised
