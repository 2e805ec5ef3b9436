"""Let the past commits that read most like a report vote for the files that they changed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from postil.ranking import weights


class PastChange(NamedTuple):
    """A commit whose message matches a report."""

    score: float
    age: int
    """How many commits came after it."""
    paths: list[str]
    """The files that it changed, of those that are still there."""
    source_count: int
    """How many of those are the project's own code."""


class Votes(NamedTuple):
    """What the commits say of each file, by path, from 0 to 1."""

    total: dict[str, float]
    closest: dict[str, float]
    """The vote of the one commit that speaks most for it."""


def count_votes(changes: Sequence[PastChange]) -> Votes:
    """Count the votes. A close match, a recent commit and one that changed few files count for more.

    A poor best match gives weak votes, or a young project's few commits would decide every report.
    """
    scores = [change.score * _weigh_age(change.age) for change in changes]
    best = max([*scores, weights.GOOD_COMMIT_SCORE])
    total: dict[str, float] = {}
    closest: dict[str, float] = {}
    for change, score in zip(changes, scores, strict=True):
        vote = (score / best) ** weights.VOTE_POWER / math.sqrt(change.source_count)
        for path in change.paths:
            total[path] = total.get(path, 0) + vote
            closest[path] = max(closest.get(path, 0), vote)
    most = max([*total.values(), 1])
    return Votes({path: math.sqrt(votes / most) for path, votes in total.items()}, closest)


def _weigh_age(age: int) -> float:
    fading = math.exp2(-age / weights.COMMIT_HALF_LIFE)
    return weights.OLD_COMMIT + (1 - weights.OLD_COMMIT) * fading
