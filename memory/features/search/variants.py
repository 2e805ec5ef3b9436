"""One ranking from the hits of a query and of its rewordings."""

from collections.abc import Hashable, Sequence

from postil.protocol.methods.search import FileHit, Hit, NoteHit, PageHit, TaskHit

_VARIANT = 0.8
"""A rewording is a guess at what was meant, so its hits count for less."""
_AGREEMENT = 0.1
"""The share of each further score that a hit gains by being found again."""
_NAMED_SCORE = 100


def merged(own: Sequence[Hit], others: Sequence[Sequence[Hit]]) -> list[Hit]:
    """What the query itself names stays first."""
    hits: dict[Hashable, Hit] = {}
    scores: dict[Hashable, list[float]] = {}
    for weight, found in [(1.0, own), *((_VARIANT, found) for found in others)]:
        for hit in found:
            hits.setdefault(key := _key(hit), hit)
            scores.setdefault(key, []).append(weight * hit.score)
    totals = {key: max(found) + _AGREEMENT * (sum(found) - max(found)) for key, found in scores.items()}
    scale = min((_NAMED_SCORE - 1) / max(totals.values(), default=1), 1)
    for key, hit in hits.items():
        hit.score = _NAMED_SCORE if _NAMED_SCORE in scores[key] else max(1, round(totals[key] * scale))
    return sorted(hits.values(), key=lambda hit: -hit.score)


def _key(hit: Hit) -> Hashable:
    if isinstance(hit, NoteHit | TaskHit):
        return hit.id
    assert isinstance(hit, FileHit)
    return hit.file if isinstance(hit, PageHit) else hit.path, hit.line, hit.title, getattr(hit, "page", None)
