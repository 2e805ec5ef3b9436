"""Scoring commit messages against a query, with BM25."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from postil.ranking.index.packing import Floats, Integers, run_starts
from postil.ranking.query import Term, full_query_weight, min_match_weight, rarity
from postil.ranking.words import term_id, token_terms, tokens, wrapped_bigrams

SUBJECT_REPEATS = 2
"""A word in the subject counts as this many in the body."""
SATURATION = 1.2
"""BM25's k1: how soon more of the same word stops counting."""
LENGTH_PENALTY = 0.6
"""BM25's b: how much a long message is marked down."""

Numbers = NDArray[np.uint32]


class MessagePostings(NamedTuple):
    """An inverted index of messages, which are known by their place in a list."""

    message_count: int
    terms: Numbers
    """The ids of the terms, sorted."""
    starts: Numbers
    """Where each term's run begins in `messages` and `impacts`, and at last where they end."""
    messages: Numbers
    impacts: NDArray[np.float32]


def message_terms(subject: str, body: str) -> bytes:
    """Return the ids of a message's terms, packed for `invert`. Each is there as often as it counts."""
    return _pack_terms(subject) * SUBJECT_REPEATS + _pack_terms(body)


def invert(messages: Sequence[bytes]) -> MessagePostings:
    """Index messages, each given as `message_terms` packs it."""
    lengths = np.array([len(message) // 4 for message in messages], np.int64)
    pairs = np.frombuffer(b"".join(messages), "<u4").astype(np.uint64) << np.uint64(32)
    pairs |= np.repeat(np.arange(len(messages), dtype=np.uint64), lengths)
    pairs, counts = np.unique(pairs, return_counts=True)
    terms, holders = (pairs >> np.uint64(32)).astype(np.uint32), pairs.astype(np.uint32)
    relative_lengths = lengths[holders] * len(messages) / max(int(lengths.sum()), 1)
    damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * relative_lengths)
    impacts = (counts * (SATURATION + 1) / (counts + damping)).astype(np.float32)
    starts = run_starts(terms)
    return MessagePostings(
        len(messages), terms[starts], np.append(starts, len(terms)).astype(np.uint32), holders, impacts
    )


def score_messages(postings: MessagePostings, terms: Sequence[Term]) -> Floats:
    """Return every message's BM25 score. A term's weight multiplies its rarity."""
    starts, counts = _find_runs(postings, terms)
    weights = [
        term.weight * rarity(count, postings.message_count) for term, count in zip(terms, counts.tolist(), strict=True)
    ]
    places = _expand_runs(starts, counts)
    gains = np.repeat(weights, counts) * postings.impacts[places]
    return np.bincount(postings.messages[places], gains, postings.message_count).astype(np.float64, copy=False)


def score_full_match(postings: MessagePostings, terms: Sequence[Term]) -> float:
    """Return about what a message would score that holds every literal term once."""
    return full_query_weight(terms, _find_runs(postings, terms)[1].tolist(), postings.message_count)


def cover_query(postings: MessagePostings, terms: Sequence[Term]) -> Floats:
    """Return the share of the query that each message holds, by rarity. It is 0 where that is too little to match."""
    starts, counts = _find_runs(postings, terms)
    held, has_identifier = np.zeros(postings.message_count), np.zeros(postings.message_count, np.bool_)
    for term, start, count in zip(terms, starts.tolist(), counts.tolist(), strict=True):
        holders = postings.messages[start : start + count]
        held[holders] += term.weight * rarity(count, postings.message_count)
        has_identifier[holders] |= term.is_identifier
    whole = full_query_weight(terms, counts.tolist(), postings.message_count)
    is_match = has_identifier | (held >= min_match_weight(whole, postings.message_count))
    return np.where(is_match, np.minimum(held / whole, 1.0), 0.0)


def best_messages(scores: Floats, count: int) -> list[int]:
    """Return the places of the highest scores above 0, best first. Of two equals, the earlier comes first."""
    if count <= 0:
        return []
    places = np.flatnonzero(scores > 0)
    if len(places) > count:
        places = places[scores[places] >= np.partition(scores[places], -count)[-count]]
    return list(places[np.argsort(-scores[places], kind="stable")[:count]].tolist())


def _find_runs(postings: MessagePostings, terms: Sequence[Term]) -> tuple[Integers, Integers]:
    """Return where each term's postings start, and how many there are."""
    ids = np.array([term_id(term.text) for term in terms], np.uint32)
    starts = postings.starts[postings.terms.searchsorted(ids, "left")].astype(np.int64)
    return starts, postings.starts[postings.terms.searchsorted(ids, "right")] - starts


def _expand_runs(starts: Integers, counts: Integers) -> Integers:
    """List every index in these runs, one run after another."""
    offsets: Integers = np.repeat(starts - (np.cumsum(counts) - counts), counts)
    return offsets + np.arange(len(offsets))


def _pack_terms(text: str) -> bytes:
    wrapped = [_pack_id(bigram) for _, bigram in wrapped_bigrams(text)]
    return b"".join([*map(_pack_token, tokens(text)), *wrapped])


@lru_cache(maxsize=10_000)
def _pack_token(token: str) -> bytes:
    return b"".join(map(_pack_id, token_terms(token)))


def _pack_id(term: str) -> bytes:
    return term_id(term).to_bytes(4, "little")
