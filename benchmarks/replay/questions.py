"""What to ask after a commit: above all, what an index that has not caught up would get wrong."""

import re
from collections import Counter

_FILES = 4
_LINES = 3
_MAX_NAMESAKES = 4


def probes(step, chance):
    """Definitions that are new or on another line, one each from a few files. A fresh index finds them by name."""
    namesakes = Counter(found.name.lower() for definitions in step.after.values() for found in definitions or ())
    findable = [
        found
        for found in _displaced(step, step.after, step.before, chance)
        if namesakes[found.name.lower()] <= _MAX_NAMESAKES
    ]
    return _one_per_file(findable)


def others(step, chance):
    """Names that have left their place, paths and lines that were touched, and a name and some words from anywhere."""
    queries = [found.name for found in _one_per_file(_displaced(step, step.before, step.after, chance))]
    queries += chance.sample(step.paths, min(2, len(step.paths)))
    queries += map(str.strip, chance.sample(step.changed_lines, min(_LINES, len(step.changed_lines))))
    if everything := [found for definitions in step.after.values() for found in definitions or ()]:
        words = re.findall(r"[A-Za-z]{4,}", chance.choice(step.touched(step.before) or everything).text)
        queries += [chance.choice(everything).name, " ".join(chance.sample(words, min(4, len(words))))]
    return list(filter(None, queries))


def _displaced(step, side, other_side, chance):
    """Shuffled, with those that the other side lacks altogether before those that it has on another line."""
    others = step.touched(other_side)
    keys, places = {found.key for found in others}, {(found.key, found.line) for found in others}
    displaced = [found for found in step.touched(side) if (found.key, found.line) not in places]
    chance.shuffle(displaced)
    return sorted(displaced, key=lambda found: found.key in keys)


def _one_per_file(definitions):
    firsts = {}
    for found in definitions:
        firsts.setdefault(found.path, found)
    return list(firsts.values())[:_FILES]
