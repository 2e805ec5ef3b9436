"""A small in-memory index, for notes and pages."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from postil.ranking.query import Term, enough_weight, rarity, whole_weight
from postil.ranking.words import token_terms, tokens

_MIN_MISSPELT_CHARS = 5
_MIN_LIKENESS = 0.55
_GUESSED_COVERAGE = 0.8


class Match(NamedTuple):
    key: str
    score: float
    coverage: float
    """The share of the query, weighted by rarity, that the text holds."""
    terms: list[Term]


def weigh(fields: Iterable[tuple[float, str]]) -> dict[str, float]:
    """Each term of some weighted texts, with the weight of the heaviest that holds it."""
    weights: dict[str, float] = {}
    for weight, text in sorted(field for field in fields if field[1]):
        for token in tokens(text):
            for term in _terms_of(token):
                weights[term] = weight
    return weights


class TextIndex:
    def __init__(self) -> None:
        self.weights: dict[str, Mapping[str, float]] = {}
        self._postings: dict[str, dict[str, float]] = {}

    def put(self, key: str, weights: Mapping[str, float]) -> None:
        self.remove(key)
        self.weights[key] = weights
        for term, weight in weights.items():
            self._postings.setdefault(term, {})[key] = weight

    def remove(self, key: str) -> None:
        for term in self.weights.pop(key, ()):
            del self._postings[term][key]
            if not self._postings[term]:
                del self._postings[term]

    def count(self, term: str) -> int:
        return len(self._postings.get(term, ()))

    def rarity(self, term: str) -> float:
        return rarity(self.count(term), len(self.weights))

    def search(self, terms: list[Term], limit: int, wanted: Callable[[str], bool]) -> list[Match]:
        """The best texts that hold enough of the query. Only if there are none may a word be misspelt."""
        enough = enough_weight(self._whole(terms), len(self.weights))
        found = list(self.matches(terms, limit, wanted, enough))
        if not found and (mended := [self._mend(term) for term in terms]) != terms:
            guesses = self.matches(mended, limit, wanted, max(enough, 0.6 * self._whole(mended)))
            found = [match._replace(coverage=match.coverage * _GUESSED_COVERAGE) for match in guesses]
        return found

    def matches(
        self, terms: list[Term], limit: int, wanted: Callable[[str], bool], enough: float = 0
    ) -> Iterator[Match]:
        present = [(term, term.weight * self.rarity(term.text)) for term in terms if term.text in self._postings]
        scores: dict[str, float] = {}
        for term, weight in present:
            so_far = scores.get
            scores.update({key: so_far(key, 0.0) + weight * field for key, field in self._postings[term.text].items()})
        whole, spare = self._whole(terms), limit * 4 + 100
        for key in _best_first(scores, spare):
            if not wanted(key):
                continue
            held = [(term, weight) for term, weight in present if term.text in self.weights[key]]
            weight = sum(weight for _, weight in held)
            if weight >= enough or any(term.identifier for term, _ in held):
                yield Match(key, scores[key], min(weight / whole, 1.0), [term for term, _ in held])
                limit -= 1
            spare -= 1
            if not limit or not spare:
                return

    def _whole(self, terms: list[Term]) -> float:
        return whole_weight(terms, [self.count(term.text) for term in terms], len(self.weights))

    def _mend(self, term: Term) -> Term:
        word = term.text
        if not term.own or len(word) < _MIN_MISSPELT_CHARS or word in self._postings or not word.isalpha():
            return term
        near = (known for known in self._postings if known[0] == word[0] and abs(len(known) - len(word)) <= 2)
        likeness, best = max(((_likeness(word, known), known) for known in near), default=(0.0, word))
        return term._replace(text=best, identifier=False) if likeness >= _MIN_LIKENESS else term


def confidence(coverage: float) -> float:
    """The best hit's score, from 0 to 1. Only a hit that the query names scores higher."""
    return 0.4 + 0.55 * coverage


def scores_of(matches: list[Match]) -> dict[str, float]:
    """From 0 to 1, by key. The matches come best first."""
    return {match.key: confidence(matches[0].coverage) * match.score / matches[0].score for match in matches}


def overlap(first: Iterable[str], second: Iterable[str]) -> float:
    """The cosine of two sets of terms."""
    first, second = set(first), set(second)
    return len(first & second) / math.sqrt(len(first) * len(second) or 1)


def _best_first(scores: dict[str, float], likely: int) -> Iterator[str]:
    best = heapq.nlargest(likely, scores, key=scores.__getitem__)
    yield from best
    if len(scores) > likely:
        yield from sorted(scores, key=scores.__getitem__, reverse=True)[likely:]


def _likeness(first: str, second: str) -> float:
    return overlap(_trigrams(first), _trigrams(second))


@lru_cache(maxsize=4096)
def _trigrams(word: str) -> frozenset[str]:
    return frozenset(f"  {word} "[start : start + 3] for start in range(len(word) + 1))


_terms_of = lru_cache(maxsize=20_000)(token_terms)
