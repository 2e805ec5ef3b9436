"""Fitting users' text into what a model or a terminal reads."""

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
_UNSEEN = lazy_pattern(f"[\\s{_HIDDEN_CHARACTERS}]+")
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
    """Text with its lines and tabs, and nothing that a reader cannot see."""
    return _HIDDEN.sub(" ", text)


def one_line(text: str, limit: int | None = None) -> str:
    """Text that cannot start a line of its own, hide anything or steer a terminal."""
    if not text.isprintable() or "  " in text:
        text = _UNSEEN.sub(" ", text)
    return text.strip() if limit is None else clip(text.strip(), limit)


def clip(text: str, limit: int, mark: str = "…") -> str:
    return text if len(text) <= limit else text[: max(limit - len(mark), 0)].rstrip() + mark


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def pack(
    items: Sequence[str],
    budget: int,
    left_out: Callable[[int], str],
    size: Callable[[str], int] = len,
    most: int | None = None,
) -> tuple[str, int]:
    """As many of the first items as fit, a line apart, then a line on the rest; and how many fit."""
    most = len(items) if most is None else most
    if len(items) <= most and size(whole := "\n".join(items)) <= budget:
        return whole, len(items)
    room, taken = budget - size(left_out(len(items))), 0
    while taken < most and (room := room - size(items[taken]) - 1) >= 0:
        taken += 1
    return "\n".join([*items[:taken], left_out(len(items) - taken)]), taken
