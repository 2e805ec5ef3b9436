"""Finding where lines of an edited file are in its committed version, which is all that git can follow."""

from collections.abc import Sequence
from difflib import SequenceMatcher

Span = tuple[int, int]
"""A first and a last line."""


def map_spans(text: str, committed_text: str, spans: Sequence[Span]) -> list[Span]:
    """Return the committed lines that each span has come from. One that is all new is left out."""
    lines, committed = _split(text), _split(committed_text)
    inside = [(first, min(last, len(lines))) for first, last in spans if first <= len(lines)]
    mapped = (_find_same(lines, committed, *span) or _align(lines, committed, *span) for span in inside)
    return [span for span in mapped if span]


def _split(text: str) -> list[str]:
    """Split text into lines without their ends, which git may have converted."""
    return [line.rstrip() for line in text.removesuffix("\n").split("\n")] if text else []


def _find_same(lines: list[str], committed: list[str], first: int, last: int) -> Span | None:
    """Find lines that have not been edited, even if they have moved, unless they are there more than once."""
    if lines[:last] == committed[:last]:
        return first, last
    wanted = lines[first - 1 : last]
    starts = [
        start
        for start, line in enumerate(committed)
        if line == wanted[0] and committed[start : start + len(wanted)] == wanted
    ]
    return (starts[0] + 1, starts[0] + len(wanted)) if len(starts) == 1 else None


def _align(lines: list[str], committed: list[str], first: int, last: int) -> Span | None:
    """Find the committed lines that a span has kept or replaced."""
    places: list[int] = []
    for action, old_start, old_end, start, end in SequenceMatcher(None, committed, lines).get_opcodes():
        shared_start, shared_end = max(start, first - 1), min(end, last)
        if shared_start < shared_end and action in ("equal", "replace"):
            if old_end - old_start == end - start:
                places += range(old_start + shared_start - start, old_start + shared_end - start)
            else:
                places += range(old_start, old_end)
    # A blank line or a closing brace that a new symbol shares with an old one is no past of its own.
    if not any(character.isalnum() for place in places for character in committed[place]):
        return None
    return places[0] + 1, places[-1] + 1
