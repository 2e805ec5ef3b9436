"""Which files usually change together, judged by the commits that they share."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

FOCUSED_COMMIT_FILES = 6
"""A commit with more files weighs less, in proportion."""
MAX_COMMIT_FILES = 30
"""A commit with more is a sweep, such as a reformatting, and ties nothing together."""
RECENT_COMMITS = 100
"""Only so many count, since habits change."""
MIN_SHARED_WEIGHT = 2
MIN_SHARE = 0.25


def count_co_changes(commits: Iterable[Sequence[str]]) -> tuple[list[tuple[str, int]], int]:
    """Return the files that many of these commits change, the commonest first, and how many commits counted.

    Each commit is given as its files, and the newest comes first.
    """
    counted = list(islice((paths for paths in commits if 0 < len(paths) <= MAX_COMMIT_FILES), RECENT_COMMITS))
    weights = [min(FOCUSED_COMMIT_FILES / len(paths), 1) for paths in counted]
    shared: defaultdict[str, float] = defaultdict(float)
    for paths, weight in zip(counted, weights, strict=True):
        for path in paths:
            shared[path] += weight
    least = max(MIN_SHARED_WEIGHT, MIN_SHARE * sum(weights))
    counts = Counter(path for paths in counted for path in paths if shared[path] >= least)
    return counts.most_common(), len(counted)
