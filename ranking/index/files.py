"""The first pass: score every file that holds a term of the query."""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from postil.protocol.extracted.records import Role
from postil.ranking import weights
from postil.ranking.index import packing
from postil.ranking.index.packing import Floats, Integers
from postil.ranking.query import Query, full_query_weight, min_match_weight, rarity
from postil.ranking.words import term_id, words_of

FEATURE_NAMES = (
    "file words", "file name", "folder", "defines identifier", "uses identifier", "file size", "its test", "role",
)  # fmt: skip
_WORDS, _NAME, _FOLDER, _DEFINES, _USES, _SIZE, _TEST, _ROLE = range(len(FEATURE_NAMES))
_FEATURE_WEIGHTS = np.array([[weights.FEATURES[name]] for name in FEATURE_NAMES[:_ROLE]])
_ROLES = list(Role)
_MAX_CANDIDATES = 3000
_TIE_BREAK = 1e-16
"""The weight of a path's hash, so that the order never depends on when a file was indexed."""
_DEMOTED_FILES = 5
"""This many files are shortlisted whatever their role, since the second pass may find the query in them verbatim."""


class Matches(NamedTuple):
    """The postings of a query's terms, as parallel arrays. The posting of a file that has since gone is 0."""

    terms: Integers
    """Each posting's term, as an index into the query."""
    slots: Integers
    """Each posting's file, as an index into `traits`."""
    postings: Integers
    found_in: list[int]
    """In how many files each term stands."""
    traits: NDArray[Any]
    file_count: int

    def only_in(self, slots: Integers) -> "Matches":
        """Return the postings of the files in these slots."""
        is_kept = np.zeros(len(self.traits), np.bool_)
        is_kept[slots] = True
        kept = is_kept.take(self.slots).nonzero()[0]
        return self._replace(terms=self.terms[kept], slots=self.slots[kept], postings=self.postings[kept])


class Holder(Struct, gc=False):
    """A file that holds a term."""

    file: int
    role: int
    impact: int
    path_hash: int


class Shortlist(NamedTuple):
    """The files that go on to the second pass, with their scores and the query's term weights."""

    ids: list[int]
    parts: Floats
    """A row for each of `FEATURE_NAMES`, weighted, and a column for each file."""
    scores: Floats
    found_in: list[int]
    term_weights: Floats
    query_weight: float
    coverage: float
    """The share of the query that the fullest file holds."""

    @property
    def role_weights(self) -> Floats:
        """What each file's role adds to its score."""
        return self.parts[_ROLE, :]


def shortlist(query: Query, matches: Matches, roles: frozenset[Role], named: Integers, count: int) -> Shortlist | None:
    """Choose the best `count` files of these roles, and those whose slots are in `named`.

    Return None if no file holds enough of the query.
    """
    term_weights, query_weight, words = _weigh_words(query, matches, roles)
    files = _select_candidates(words, named)
    if not len(files):
        return None
    traits = matches.traits.take(files)
    parts = np.zeros((len(FEATURE_NAMES), len(files)))
    parts[_WORDS] = words[files]
    parts[_WORDS] /= np.maximum.reduce(parts[_WORDS])
    if len(files) >= _MAX_CANDIDATES:
        matches = matches.only_in(files)
    posting_weights = term_weights[matches.terms]
    _add_features(parts, query, matches, posting_weights / query_weight, files, traits)
    most_held = float(np.bincount(matches.slots, posting_weights)[files].max())
    if most_held < min_match_weight(query_weight, matches.file_count) and not len(named) and not parts[_USES].any():
        return None

    parts[:_ROLE] *= _FEATURE_WEIGHTS
    parts[_ROLE] = role_weights(query.asks_for).take(traits["role"])
    scores = np.add.reduce(parts) + traits["path_hash"] * _TIE_BREAK
    kept = _choose(files, scores, named, count) | {*_top_indexes(scores - parts[_ROLE], _DEMOTED_FILES)}
    chosen = np.array(sorted(kept))
    ids, coverage = traits["id"][chosen].tolist(), min(most_held / query_weight, 1.0)
    parts = parts.take(chosen, axis=1)
    return Shortlist(ids, parts, scores[chosen], matches.found_in, term_weights, query_weight, coverage)


def find_by_subject(name: str, matches: Matches, limit: int) -> list[int]:
    """Return the ids of the project's own files that are named for this, as `DimStops.vue` and `dim_stops.sql` are."""
    named = (matches.traits["subject"] == term_id("".join(words_of(name)))).nonzero()[0]
    if not len(named):
        return []
    traits = matches.traits[np.intersect1d(named, matches.slots[matches.postings != 0])]
    own = np.sort(traits[traits["role"] <= int(Role.RESOURCE)], order=["role", "path_hash"])
    ids: list[int] = own["id"][:limit].tolist()
    return ids


def find_better_unread(query: Query, matches: Matches, limit: int) -> list[int]:
    """Return the ids of the lock files and dumps that hold most of the query, and more than any other file does."""
    is_unread = matches.traits["role"] == int(Role.UNREAD)
    if not is_unread.any():
        return []
    # Numbers do not count, since only the words of such a file are kept.
    term_weights = np.array(
        [
            term.weight * rarity(files, matches.file_count) * (term.is_literal and not term.text.isdigit())
            for term, files in zip(query.terms, matches.found_in, strict=True)
        ]
    )
    held = np.bincount(matches.slots, term_weights[matches.terms] * (matches.postings != 0), len(is_unread))
    floor = max(held.max(initial=0, where=~is_unread), weights.ANSWERING_SHARE * term_weights.sum())
    better = (held > floor).nonzero()[0]
    best_first = better[np.lexsort((matches.traits["path_hash"][better], -held[better]))]
    ids: list[int] = matches.traits["id"][best_first[:limit]].tolist()
    return ids


def _weigh_words(query: Query, matches: Matches, roles: frozenset[Role]) -> tuple[Floats, float, NDArray[Any]]:
    """Return each term's weight, the whole query's, and each file's BM25F, which is 0 for other roles."""
    counted_terms = zip(query.terms, matches.found_in, strict=True)
    term_weights = np.array([term.weight * rarity(files, matches.file_count) for term, files in counted_terms])
    impacts = matches.postings & packing.IMPACT_MASK
    words = np.bincount(matches.slots, term_weights[matches.terms] * impacts, len(matches.traits))
    words *= _role_mask(roles).take(matches.traits["role"])
    return term_weights, full_query_weight(query.terms, matches.found_in, matches.file_count), words


def _choose(files: Integers, scores: Floats, named: Integers, count: int) -> set[int]:
    """Return the indexes of the best files and of the named ones."""
    last = len(files) - 1
    return {*_top_indexes(scores, count), *(min(index, last) for index in files.searchsorted(named).tolist())}


def _select_candidates(words: NDArray[Any], named: Integers) -> Integers:
    """Choose the files to score in full. In a very large project, only those with the best words are worth it."""
    files = (words > 0).nonzero()[0]
    if len(files) <= _MAX_CANDIDATES:
        return files
    scores = words[files]
    kept = files[scores >= np.partition(scores, -_MAX_CANDIDATES)[-_MAX_CANDIDATES]]
    return np.union1d(kept, named[words[named] > 0]) if len(named) else kept


def _add_features(
    parts: Floats, query: Query, matches: Matches, shares: Floats, files: Integers, traits: NDArray[Any]
) -> None:
    """Fill in the rows of `parts` other than words and role. `shares` is each posting's share of the query."""
    terms, slots, postings, _, every_file, _ = matches

    def total(chosen: Integers, values: Floats | None = None) -> NDArray[Any]:
        return np.bincount(slots[chosen], None if values is None else values[chosen], len(every_file))[files]

    in_name = (postings & packing.IN_FILE_NAME > 0).nonzero()[0]
    if len(in_name):
        parts[_NAME] = np.minimum(total(in_name) / np.maximum(traits["name_words"], 1), 1)
    in_folder = (postings & packing.IN_FOLDER > 0).nonzero()[0]
    if len(in_folder):
        parts[_FOLDER] = np.minimum(total(in_folder, shares), 1)
    identifiers = [term.is_identifier for term in query.terms]
    if identifier_count := sum(identifiers):
        used = np.array(identifiers)[terms].nonzero()[0]
        parts[_DEFINES] = total(used[postings[used] & packing.IN_ENTRY_NAME != 0]) / identifier_count
        parts[_USES] = total(used) / identifier_count
    parts[_SIZE] = np.log1p(traits["words"])
    # Only a test that matches well says much about its file.
    tests = ((traits["role"] == int(Role.TEST)) & (parts[_WORDS] >= weights.MIN_TEST_FILE_WORDS)).nonzero()[0]
    if len(tests):
        # Sorted by subject and then by score, the last of a subject's tests is its best.
        subjects = traits["subject"].copy()
        tests = tests[np.lexsort((parts[_WORDS, tests], subjects[tests]))]
        best = tests[subjects[tests].searchsorted(subjects, side="right") - 1]
        parts[_TEST] = parts[_WORDS, best] * ((subjects[best] == subjects) & (traits["role"] < int(Role.TEST)))


@cache
def _role_mask(roles: frozenset[Role]) -> NDArray[np.bool_]:
    return np.array([role in roles for role in _ROLES])


@cache
def role_weights(asked_for: frozenset[Role]) -> Floats:
    """Return what each role adds to a file's score, in a query that asks for these roles."""
    return np.array([weights.ASKED_ROLE if role in asked_for else weights.ROLES[role] for role in _ROLES])


def _top_indexes(scores: Floats, count: int) -> Iterable[int]:
    return range(len(scores)) if len(scores) <= count else scores.argpartition(-count)[-count:].tolist()
