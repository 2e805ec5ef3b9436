"""The first pass: score every file that holds a term of the query."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from postil.protocol.records import Role
from postil.ranking import packing, weights
from postil.ranking.packing import Floats, Integers
from postil.ranking.query import Query, enough_weight, rarity, whole_weight

FEATURE_NAMES = ("file words", "file name", "defines identifier", "uses identifier", "file size", "role")


class Matches(NamedTuple):
    """The live postings of a query's terms, side by side."""

    terms: Integers
    slots: Integers
    """Positions in `traits`."""
    postings: Integers
    traits: NDArray[Any]
    file_count: int


@dataclass(frozen=True)
class Shortlist:
    ids: list[int]
    parts: Floats
    """A row for each of `FEATURE_NAMES`, weighted, and a column for each file."""
    scores: Floats
    term_weights: Floats
    query_weight: float
    coverage: float
    """The share of the query that the fullest file holds."""


def shortlist(query: Query, matches: Matches, roles: frozenset[Role], size: int, named: Integers) -> Shortlist | None:
    """The best `size` files of these roles and the slots in `named`, or None if nothing of substance matches."""
    terms, slots, postings, traits, file_count = matches
    found_in = np.bincount(terms, minlength=len(query.terms)).tolist()
    term_weights = np.array(
        [term.weight * rarity(n, file_count) for term, n in zip(query.terms, found_in, strict=True)]
    )
    query_weight = whole_weight(query.terms, found_in, file_count)

    posting_weights = term_weights[terms]
    held = np.bincount(slots, posting_weights, len(traits)).astype(np.float64, copy=False)
    held[named] += 1e-9
    files = held.nonzero()[0]
    file_traits = traits[files]
    wanted = np.array([role in roles for role in Role])[file_traits["role"]]
    if not wanted.all():
        files, file_traits = files[wanted], file_traits[wanted]
    if not len(files):
        return None

    def total(chosen: NDArray[np.bool_] | slice, values: Floats | None = None) -> Floats:
        return np.bincount(slots[chosen], values, len(traits))[files].astype(np.float64)

    parts = np.zeros((len(FEATURE_NAMES), len(files)))
    words = total(slice(None), posting_weights * (postings & packing.IMPACT_MASK))
    parts[0] = words / (words.max() or 1)
    parts[1] = np.minimum(total(postings & packing.IN_FILE_NAME != 0) / np.maximum(file_traits["name_words"], 1), 1)
    identifiers = np.array([term.identifier for term in query.terms], np.bool_)
    if identifier_count := np.count_nonzero(identifiers):
        used = identifiers[terms]
        parts[2] = total(used & (postings & packing.IN_ENTRY_NAME != 0)) / identifier_count
        parts[3] = total(used) / identifier_count
    parts[4] = np.log1p(file_traits["words"])

    most_held = float(held[files].max())
    if most_held < enough_weight(query_weight, file_count) and not len(named) and not parts[3].any():
        return None

    parts[:5] *= [[weights.FEATURES[name]] for name in FEATURE_NAMES[:5]]
    parts[5] = np.array([_role_weight(role, query) for role in Role])[file_traits["role"]]
    # The path settles ties, so that the order never depends on when a file was indexed.
    scores = parts.sum(axis=0) + file_traits["path_hash"] * 1e-16
    kept = _best(scores, parts[5], size, np.searchsorted(files, named))
    coverage = min(most_held / query_weight, 1.0)
    return Shortlist(
        file_traits["id"][kept].tolist(), parts[:, kept], scores[kept], term_weights, query_weight, coverage
    )


def _role_weight(role: Role, query: Query) -> float:
    return weights.ASKED_ROLE if role in query.asks_for else weights.ROLES[role]


def _best(scores: Floats, role_weights: Floats, size: int, named: Integers) -> Integers:
    """A few demoted files go on too: the second pass may find the query in them word for word."""
    if len(scores) <= size:
        return np.arange(len(scores))
    kept = np.zeros(len(scores), np.bool_)
    kept[np.argpartition(scores, -size)[-size:]] = True
    kept[np.argpartition(scores - role_weights, -(size // 4))[-(size // 4) :]] = True
    kept[named] = True
    return kept.nonzero()[0]
