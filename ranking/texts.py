"""A small in-memory inverted index, for notes, pages and tasks."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from postil.ranking.query import Term, full_query_weight, min_match_weight, rarity
from postil.ranking.words import token_terms, tokens, wrapped_bigrams

_MIN_MISSPELT_CHARS = 5
_MIN_SPELLING_SIMILARITY = 0.55
_MIN_CORRECTED_SHARE = 0.6
"""The share of the query that a text must hold once its spelling has been corrected."""
_CORRECTED_COVERAGE_FACTOR = 0.8


class TextMatch(NamedTuple):
    """A text that holds some of a query's terms."""

    key: str
    score: float
    coverage: float
    """The share of the query, weighted by rarity, that the text holds."""
    terms: list[Term]


def weigh_terms(fields: Iterable[tuple[float, str]]) -> dict[str, float]:
    """Map each term of some weighted fields to the weight of the heaviest field that holds it."""
    weights: dict[str, float] = {}
    for weight, text in sorted(field for field in fields if field[1]):
        for token in tokens(text):
            for term in _cached_token_terms(token):
                weights[term] = weight
        for _, bigram in wrapped_bigrams(text):
            weights[bigram] = weight
    return weights


class TextIndex:
    """An inverted index of texts, each given as a key and its terms' weights."""

    def __init__(self) -> None:
        self.weights: dict[str, Mapping[str, float]] = {}
        self._postings: dict[str, dict[str, float]] = {}

    def put(self, key: str, weights: Mapping[str, float]) -> None:
        """Add a text, or replace the one with this key."""
        self.remove(key)
        self.weights[key] = weights
        for term, weight in weights.items():
            self._postings.setdefault(term, {})[key] = weight

    def remove(self, key: str) -> None:
        """Remove a text, if it is there."""
        for term in self.weights.pop(key, ()):
            del self._postings[term][key]
            if not self._postings[term]:
                del self._postings[term]

    def count(self, term: str) -> int:
        """Return how many texts hold a term."""
        return len(self._postings.get(term, ()))

    def rarity(self, term: str) -> float:
        """Return a term's inverse document frequency among these texts."""
        return rarity(self.count(term), len(self.weights))

    def search(self, terms: list[Term], limit: int, wanted: Callable[[str], bool]) -> list[TextMatch]:
        """Find the best texts that hold enough of the query. If there are none, correct its spelling and retry."""
        min_weight = min_match_weight(self._query_weight(terms), len(self.weights))
        found = list(self.matches(terms, limit, wanted, min_weight))
        if not found and (corrected := [self._correct_spelling(term) for term in terms]) != terms:
            guesses = self.matches(
                corrected, limit, wanted, max(min_weight, _MIN_CORRECTED_SHARE * self._query_weight(corrected))
            )
            found = [match._replace(coverage=match.coverage * _CORRECTED_COVERAGE_FACTOR) for match in guesses]
        return found

    def matches(
        self, terms: list[Term], limit: int, wanted: Callable[[str], bool], min_weight: float = 0
    ) -> Iterator[TextMatch]:
        """Yield the best wanted texts that hold an identifier of the query, or `min_weight` of its terms."""
        present = [(term, term.weight * self.rarity(term.text)) for term in terms if term.text in self._postings]
        scores: dict[str, float] = {}
        for term, weight in present:
            so_far = scores.get
            scores.update({key: so_far(key, 0.0) + weight * field for key, field in self._postings[term.text].items()})
        query_weight, checks_left = self._query_weight(terms), limit * 4 + 100
        for key in _best_first(scores, checks_left):
            if not wanted(key):
                continue
            held = [(term, weight) for term, weight in present if term.text in self.weights[key]]
            weight = sum(weight for _, weight in held)
            if weight >= min_weight or any(term.is_identifier for term, _ in held):
                yield TextMatch(key, scores[key], min(weight / query_weight, 1.0), [term for term, _ in held])
                limit -= 1
            checks_left -= 1
            if not limit or not checks_left:
                return

    def _query_weight(self, terms: list[Term]) -> float:
        return full_query_weight(terms, [self.count(term.text) for term in terms], len(self.weights))

    def _correct_spelling(self, term: Term) -> Term:
        """Replace a word that no text holds with the most similar one that some text does, if it is close enough."""
        word = term.text
        if not term.is_literal or len(word) < _MIN_MISSPELT_CHARS or word in self._postings or not word.isalpha():
            return term
        near = (known for known in self._postings if known[0] == word[0] and abs(len(known) - len(word)) <= 2)
        similarity, best = max(((_spelling_similarity(word, known), known) for known in near), default=(0.0, word))
        return term._replace(text=best, is_identifier=False) if similarity >= _MIN_SPELLING_SIMILARITY else term


def confidence(coverage: float) -> float:
    """Return the best hit's score, from 0 to 1. Only a hit that the query names scores higher."""
    return 0.4 + 0.55 * coverage


def scale_scores(matches: list[TextMatch]) -> dict[str, float]:
    """Scale the scores of matches, which come best first, to run from 0 to 1. Return them by key."""
    return {match.key: confidence(matches[0].coverage) * match.score / matches[0].score for match in matches}


def overlap(first: Iterable[str], second: Iterable[str]) -> float:
    """Return the cosine similarity of two sets of terms."""
    first, second = set(first), set(second)
    return len(first & second) / math.sqrt(len(first) * len(second) or 1)


def _best_first(scores: dict[str, float], likely_needed: int) -> Iterator[str]:
    """Yield the keys by falling score. The rest are sorted only if the first `likely_needed` are not enough."""
    best = heapq.nlargest(likely_needed, scores, key=scores.__getitem__)
    yield from best
    if len(scores) > likely_needed:
        yield from sorted(scores, key=scores.__getitem__, reverse=True)[likely_needed:]


def _spelling_similarity(first: str, second: str) -> float:
    return overlap(_trigrams(first), _trigrams(second))


@lru_cache(maxsize=4096)
def _trigrams(word: str) -> frozenset[str]:
    return frozenset(f"  {word} "[start : start + 3] for start in range(len(word) + 1))


_cached_token_terms = lru_cache(maxsize=20_000)(token_terms)
