"""Deciding whether a request is like an earlier one. The answer is no unless they share several rare words."""

import math
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache

from postil.ranking.notes.common_words import EVERYDAY, SOFTWARE
from postil.ranking.words import text_terms

MIN_LIKENESS = 0.4
MIN_SHARED_TERMS = 2
COMMON_COUNT = 24
"""A term that this many sessions were asked with says nothing, so counting can stop there."""
_SOFTWARE_WEIGHT = 0.4
_OPENING_CHARS = 240


@lru_cache(maxsize=256)
def request_terms(text: str) -> frozenset[str]:
    """Return the terms of a request that can tell it from others."""
    return frozenset(term for term in text_terms(text) if len(term) > 1 and not term[0].isdigit()) - EVERYDAY


def measure_likeness(one: str, other: str, count_terms: Callable[[Collection[str]], Mapping[str, int]]) -> float:
    """Return the cosine of two requests' terms, weighted by rarity. `count_terms` says how many sessions had each.

    Only their openings are compared, which say what is wanted. The rest of a long one is mostly logs and code.
    """
    terms, other_terms = request_terms(_find_opening(one, other)), request_terms(_find_opening(other, one))
    shared = terms & other_terms
    if len(shared) < MIN_SHARED_TERMS or shared <= SOFTWARE:
        return 0
    counts = count_terms(terms | other_terms)

    def weigh(some: frozenset[str]) -> float:
        return sum(weigh_term(term, counts.get(term, 0)) for term in some)

    return weigh(shared) / (math.sqrt(weigh(terms) * weigh(other_terms)) or 1)


def weigh_term(term: str, session_count: int) -> float:
    """Return how much a term says, given how many sessions were asked with it."""
    rarity = math.log(COMMON_COUNT / min(max(session_count, 1), COMMON_COUNT))
    return rarity * (_SOFTWARE_WEIGHT if term in SOFTWARE else 1)


def _find_opening(text: str, other: str) -> str:
    """Return the start of a request without what it may owe to a template that the other request also follows.

    That is the lines that both hold, the labels of their `label: value` lines, and such lines with a one-word value.
    """
    other_lines = {line.strip() for line in other.splitlines()}
    other_labels = {line.partition(": ")[0] for line in other_lines if ": " in line}
    own: list[str] = []
    for line in map(str.strip, text.splitlines()):
        label, _, value = line.partition(": ")
        if line.startswith("```") and own:
            break
        if line in other_lines:
            continue
        if label not in other_labels:
            own.append(line)
        elif " " in value or not value.isascii():
            own.append(value)
    return ("\n".join(own) or text)[:_OPENING_CHARS]
