"""Cleaning and shortening text for a model, a terminal or a store."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from postil.protocol.patterns import lazy_pattern

# Controls and invisible marks. The two joiners stay: some scripts and emoji need them.
_HIDDEN_CHARACTERS = (
    "\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ud800-\udfff\ufeff"
    "\ufff9-\ufffb\U000e0000-\U000e007f"
)
_HIDDEN = lazy_pattern(f"[{_HIDDEN_CHARACTERS}]+")
_SPACE_OR_HIDDEN = lazy_pattern(f"[\\s{_HIDDEN_CHARACTERS}]+")
_LONE_SURROGATE = lazy_pattern("[\ud800-\udfff]")


def well_formed(text: str, mark: str = "?") -> str:
    """Replace the lone surrogates in a text, which no store or stream can hold.

    They come from JavaScript hosts that cut an emoji in half, and from file names that are not UTF-8.
    """
    return text if text.isascii() else _LONE_SURROGATE.sub(mark, text)


def decode_json(data: bytes | str) -> Any:
    """Parse JSON, and replace any lone surrogates in it, which msgspec alone would refuse."""
    try:
        return msgspec.json.decode(data)
    except msgspec.DecodeError:
        import json

        text = data if isinstance(data, str) else data.decode()
        return msgspec.json.decode(well_formed(json.dumps(json.loads(text), ensure_ascii=False), "\ufffd"))


def without_hidden(text: str) -> str:
    """Replace control characters and invisible marks with a space. Line feeds and tabs stay."""
    return _HIDDEN.sub(" ", text)


def one_line(text: str, limit: int | None = None) -> str:
    """Collapse text to one visible line, so that it cannot start a line, hide anything or steer a terminal."""
    if not text.isprintable() or "  " in text:
        text = _SPACE_OR_HIDDEN.sub(" ", text)
    return text.strip() if limit is None else clip(text.strip(), limit)


def clip(text: str, limit: int, mark: str = "…") -> str:
    """Cut text down to `limit` characters, ending in `mark` if anything was cut."""
    return text if len(text) <= limit else text[: max(limit - len(mark), 0)].rstrip() + mark


def format_count(count: int, noun: str) -> str:
    """Return a count with its noun, such as "1 note" or "1,200 notes"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def fit_lines(
    items: Sequence[str],
    budget: int,
    left_out: Callable[[int], str],
    size: Callable[[str], int] = len,
    most: int | None = None,
) -> tuple[str, int]:
    """Join as many of the first items as fit in `budget`, one to a line. Return the text and how many fit.

    No more than `most` are taken. If any are left out, the last line is what `left_out` makes of their number.
    """
    most = len(items) if most is None else most
    if len(items) <= most and size(whole := "\n".join(items)) <= budget:
        return whole, len(items)
    room = budget - size(left_out(len(items)))
    taken = 0
    while taken < most:
        room -= size(items[taken]) + 1
        if room < 0:
            break
        taken += 1
    return "\n".join([*items[:taken], left_out(len(items) - taken)]), taken
