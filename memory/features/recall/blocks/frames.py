"""The frame round each block of a prompt. What stands inside can neither close it nor open another."""

import re
from collections.abc import Callable, Sequence

from xxhash import xxh3_64_intdigest

from postil.protocol.patterns import lazy_pattern
from postil.protocol.text import pack, without_hidden

_TAG = lazy_pattern(r"[<＜﹤](?=[\s/／\\]*(?:postil|system))", re.IGNORECASE)
_JOINER_IN_TAG = lazy_pattern("(?<=[<＜﹤/A-Za-z])[\u034f\u200c\u200d\ufe00-\ufe0f]+")
"""Other scripts and emoji need these, but here they could only disguise a tag."""


def framed(
    name: str,
    heading: str,
    items: Sequence[str],
    budget: int,
    left_out: Callable[[int], str],
    size: Callable[[str], int] = len,
    most: int | None = None,
) -> tuple[str, int]:
    """The block within its budget, frame included, and how many of the items it holds."""
    opening, closing = f"<postil-{name}>\n{heading}\n", f"\n</postil-{name}>"
    body, count = pack([quoted(item) for item in items], budget - size(opening + closing), left_out, size, most)
    return opening + body + closing, count


def quoted(text: str) -> str:
    return _TAG.sub("‹", _JOINER_IN_TAG.sub("", without_hidden(text)))


def digest(*texts: str | None) -> int:
    return xxh3_64_intdigest("\0".join(text or "" for text in texts).encode(errors="replace"))


def in_bytes(text: str) -> int:
    return len(text.encode())
