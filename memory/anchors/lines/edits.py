"""Decides where the cited lines are in a later version of their file, edited or not. When in doubt, it finds none."""

import re
from difflib import SequenceMatcher
from statistics import median_low

from postil.memory.anchors.lines.alignment import Alignment, has_words
from postil.memory.anchors.lines.excerpt import Excerpt, Line
from postil.memory.workspace.symbols import overlap
from postil.ranking import anchor_thresholds as thresholds

_WORD = re.compile(r"[^\W_]+")
_COMPARED_CHARS = 300


def find_cited_lines(old: Excerpt, new: list[Line]) -> Excerpt | None:
    """Return the new lines with those cited that the old cited lines have become, or None if they are gone."""
    alignment = Alignment(old.lines, new)
    unpaired = [at for at in old.cited if at not in alignment.new_of]
    # Only the ends of a range decide where it is.
    for old_at in dict.fromkeys(unpaired[: thresholds.MAX_EDITED_LINES] + unpaired[-thresholds.MAX_EDITED_LINES :]):
        if (new_at := _find_edited(alignment, old_at)) is not None:
            alignment.pair(old_at, new_at)
    found = [alignment.new_of[at] for at in old.cited if at in alignment.new_of]
    found = [at for at in found if new[at].text]
    telling = [at for at in found if has_words(new[at].text)]
    if not found or (not telling and any(has_words(old.lines[at].text) for at in old.cited)):
        return None
    return Excerpt(new, _span_around(median_low(telling or found), set(found), alignment))


def _span_around(middle: int, found: set[int], alignment: Alignment) -> range:
    """Return the part of a range that has stayed together. It ends at an old line that was never in the range."""
    ends = []
    for step in (-1, 1):
        end = at = middle
        while 0 <= (at := at + step) < len(alignment.new) and (at in found or at not in alignment.old_of):
            if at in found:
                end = at
        ends.append(end)
    return range(ends[0], ends[1] + 1)


def _find_edited(alignment: Alignment, old_at: int) -> int | None:
    """Find the new line that stands in an old one's place, and is clearly more like it than the others there are."""
    old_run, after_above, before_below = alignment.gap_around(old_at)
    text = alignment.old[old_at].text
    in_place = None
    if after_above == before_below and len(old_run) == len(after_above):
        in_place = after_above[old_run.index(old_at)]
        if len(old_run) == 1:
            return in_place  # Whatever it now says, one line has been replaced by another.
    if not has_words(text):
        return None

    nearby = [*after_above[: thresholds.MAX_GAP_LINES], *before_below[-thresholds.MAX_GAP_LINES :]]
    scores = {
        at: _similarity(text, alignment.new[at].text) + (thresholds.SAME_PLACE_WEIGHT if at == in_place else 0)
        for at in nearby
        if alignment.is_in_same_block(old_at, at)
    }
    if not scores:
        return None
    best = max(scores, key=scores.__getitem__)
    score = scores.pop(best)
    if score < thresholds.EDITED_LINE_SIMILARITY or score - max(scores.values(), default=0) < thresholds.LINE_MARGIN:
        return None
    rivals = (alignment.old[at] for at in old_run[: thresholds.MAX_GAP_LINES] if at != old_at)
    return None if any(_claims(rival, alignment.new[best], score) for rival in rivals) else best


def _claims(rival: Line, new: Line, score: float) -> bool:
    """Whether another line that has gone explains the new one about as well."""
    return rival.hash == new.hash or _similarity(rival.text, new.text) > score - thresholds.LINE_MARGIN


def _similarity(one: str, other: str) -> float:
    """Measure how alike two lines are, from 0 to 1: half by their words, and half by their characters in order."""
    one, other = one[:_COMPARED_CHARS].lower(), other[:_COMPARED_CHARS].lower()
    words = overlap(frozenset(_WORD.findall(one)), frozenset(_WORD.findall(other)))
    return (words + SequenceMatcher(None, one, other, autojunk=False).ratio()) / 2 if words else 0
