"""Merging the hits of a query with those of its variants, the rewordings that the host's model suggests."""

from collections.abc import Hashable, Sequence

from postil.protocol.methods.search import CommitHit, FileHit, Hit, NoteHit, PageHit, SessionHit, TaskHit

NAMED_SCORE = 100
"""The score of a hit that the query names. It stays first when hits are scored again."""
_VARIANT_WEIGHT = 0.8
"""A rewording is a guess at what was meant, so its hits count for less."""
_AGREEMENT_WEIGHT = 0.1
"""The share of each further score that a hit gains by being found again."""


def merge_variant_hits(original: Sequence[Hit], variants: Sequence[Sequence[Hit]]) -> list[Hit]:
    """Rank all the hits together, each once, and give them new scores. What the query itself names stays first."""
    hits: dict[Hashable, Hit] = {}
    scores: dict[Hashable, list[float]] = {}
    weighted = [(1.0, hit) for hit in original] + [(_VARIANT_WEIGHT, hit) for found in variants for hit in found]
    for weight, hit in weighted:
        key = _hit_key(hit)
        hits.setdefault(key, hit)
        scores.setdefault(key, []).append(weight * hit.score)
    totals = {key: max(found) + _AGREEMENT_WEIGHT * (sum(found) - max(found)) for key, found in scores.items()}
    scale = min((NAMED_SCORE - 1) / max(totals.values(), default=1), 1)
    for key, hit in hits.items():
        hit.score = NAMED_SCORE if NAMED_SCORE in scores[key] else max(1, round(totals[key] * scale))
    return sorted(hits.values(), key=lambda hit: -hit.score)


def _hit_key(hit: Hit) -> Hashable:
    if isinstance(hit, NoteHit | TaskHit | SessionHit | CommitHit):
        return hit.id
    assert isinstance(hit, FileHit)
    return hit.file if isinstance(hit, PageHit) else hit.path, hit.line, hit.title, getattr(hit, "page", None)
