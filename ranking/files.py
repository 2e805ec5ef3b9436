"""The first pass: score every file that holds a term of the query."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from postil.protocol.records import Role
from postil.ranking import packing, weights
from postil.ranking.packing import Floats, Integers
from postil.ranking.query import Query, enough_weight, rarity, whole_weight

FEATURE_NAMES = (
    "file words", "file name", "folder", "defines identifier", "uses identifier", "file size", "its test", "role",
)  # fmt: skip
_WORDS, _NAME, _FOLDER, _DEFINES, _USES, _SIZE, _TEST, _ROLE = range(len(FEATURE_NAMES))
_ROLES = list(Role)


class Matches(NamedTuple):
    """The live postings of a query's terms, side by side."""

    terms: Integers
    slots: Integers
    """Positions in `traits`."""
    postings: Integers
    traits: NDArray[Any]
    file_count: int


class Shortlist(NamedTuple):
    ids: list[int]
    parts: Floats
    """A row for each of `FEATURE_NAMES`, weighted, and a column for each file."""
    scores: Floats
    found_in: list[int]
    """In how many files each term stands."""
    term_weights: Floats
    query_weight: float
    coverage: float
    """The share of the query that the fullest file holds."""

    @property
    def role_weights(self) -> Floats:
        return self.parts[_ROLE, :]


def shortlist(
    query: Query, matches: Matches, roles: frozenset[Role], named: Integers, size: int, demoted: int
) -> Shortlist | None:
    """The slots in `named`, the best `size` files of these roles, and the best `demoted` were roles ignored.

    None if nothing of substance matches.
    """
    found_in = np.bincount(matches.terms, minlength=len(query.terms)).tolist()
    rarities = [rarity(count, matches.file_count) for count in found_in]
    term_weights = np.array([term.weight * rare for term, rare in zip(query.terms, rarities, strict=True)])
    query_weight = whole_weight(query.terms, found_in, matches.file_count)

    posting_weights = term_weights[matches.terms]
    held = np.bincount(matches.slots, posting_weights, len(matches.traits))
    files = (held > 0).nonzero()[0]
    traits = matches.traits.take(files)
    if len(roles) < len(_ROLES):
        wanted = np.array([role in roles for role in _ROLES])[traits["role"]].nonzero()[0]
        files, traits = files[wanted], traits.take(wanted)
    if not len(files):
        return None
    parts = _features(query, matches, posting_weights, query_weight, files, traits)
    most_held = float(held[files].max())
    if most_held < enough_weight(query_weight, matches.file_count) and not len(named) and not parts[_USES].any():
        return None

    parts[:_ROLE] *= np.array([weights.FEATURES[name] for name in FEATURE_NAMES[:_ROLE]])[:, None]
    by_role = [weights.ASKED_ROLE if role in query.asks_for else weights.ROLES[role] for role in _ROLES]
    parts[_ROLE] = np.array(by_role)[traits["role"]]
    # The path settles ties, so that the order never depends on when a file was indexed.
    scores = parts.sum(axis=0) + traits["path_hash"] * 1e-16
    kept = _best(scores, parts[_ROLE], np.minimum(files.searchsorted(named), len(files) - 1), size, demoted)
    coverage = min(most_held / query_weight, 1.0)
    return Shortlist(
        traits["id"][kept].tolist(), parts[:, kept], scores[kept], found_in, term_weights, query_weight, coverage
    )


def _features(
    query: Query, matches: Matches, posting_weights: Floats, query_weight: float, files: Integers, traits: NDArray[Any]
) -> Floats:
    terms, slots, postings, every_file, _ = matches
    parts = np.zeros((len(FEATURE_NAMES), len(files)))

    def total(chosen: Integers, values: Floats | None = None) -> NDArray[Any]:
        return np.bincount(slots[chosen], None if values is None else values[chosen], len(every_file))[files]

    words = np.bincount(slots, posting_weights * (postings & packing.IMPACT_MASK), len(every_file))[files]
    parts[_WORDS] = words / words.max()
    if len(in_name := (postings & packing.IN_FILE_NAME > 0).nonzero()[0]):
        parts[_NAME] = np.minimum(total(in_name) / np.maximum(traits["name_words"], 1), 1)
    if len(in_folder := (postings & packing.IN_FOLDER > 0).nonzero()[0]):
        parts[_FOLDER] = np.minimum(total(in_folder, posting_weights) / query_weight, 1)
    if identifier_count := sum(identifiers := [term.identifier for term in query.terms]):
        used = np.array(identifiers)[terms].nonzero()[0]
        parts[_DEFINES] = total(used[postings[used] & packing.IN_ENTRY_NAME != 0]) / identifier_count
        parts[_USES] = total(used) / identifier_count
    parts[_SIZE] = np.log1p(traits["words"])
    # Only a test that matches well says much about its file.
    tests = ((traits["role"] == int(Role.TEST)) & (parts[_WORDS] >= weights.TELLING_TEST)).nonzero()[0]
    if len(tests):
        # Sorted by subject and then by score, the last of a subject's tests is its best.
        subjects = traits["subject"].copy()
        tests = tests[np.lexsort((parts[_WORDS, tests], subjects[tests]))]
        best = tests[subjects[tests].searchsorted(subjects, side="right") - 1]
        parts[_TEST] = parts[_WORDS, best] * ((subjects[best] == subjects) & (traits["role"] < int(Role.TEST)))
    return parts


def _best(scores: Floats, role_weights: Floats, named: Integers, size: int, demoted: int) -> Integers:
    if len(scores) <= size:
        return np.arange(len(scores))
    kept = np.zeros(len(scores), np.bool_)
    kept[scores.argpartition(-size)[-size:]] = True
    if demoted:
        kept[(scores - role_weights).argpartition(-demoted)[-demoted:]] = True
    kept[named] = True
    return kept.nonzero()[0]
