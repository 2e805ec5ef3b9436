"""Builds the blocks of a prompt. Each stands in a frame of `<postil-…>` tags, which its text cannot close or forge."""

import re
from collections.abc import Callable, Sequence

from xxhash import xxh3_64_intdigest

from postil.protocol.patterns import lazy_pattern
from postil.protocol.text import fit_lines, format_count, without_hidden

_SEPARATOR = "\n\n"
SEPARATOR_BYTES = len(_SEPARATOR)
"""What the blank line between two blocks costs."""

_TAG_START = lazy_pattern(r"[<＜﹤](?=[\s/／\\]*(?:postil|system))", re.IGNORECASE)
_JOINER_IN_TAG = lazy_pattern("(?<=[<＜﹤/A-Za-z])[\u034f\u200c\u200d\ufe00-\ufe0f]+")
"""Invisible joiners. Other scripts and emoji need them, but after these characters they could only disguise a tag."""


def build_block(
    name: str,
    heading: str,
    items: Sequence[str],
    budget: int,
    left_out: Callable[[int], str],
    size: Callable[[str], int] = len,
    max_items: int | None = None,
) -> tuple[str, int]:
    """Frame as many of the first items as fit, and return the block and how many it holds.

    The budget includes the frame, and is measured with `size`. `left_out` words the line that counts the other items.
    """
    opening, closing = f"<postil-{name}>\n{heading}\n", f"\n</postil-{name}>"
    escaped = [_escape_tags(item) for item in items]
    body, count = fit_lines(escaped, budget - size(opening + closing), left_out, size, max_items)
    return opening + body + closing, count


def format_left_out(line_count: int) -> str:
    """Word the line that counts what a block had no room for."""
    return f"({format_count(line_count, 'more line')} left out for length.)"


def join_blocks(*blocks: str) -> str:
    """Join the blocks that are not empty, with a blank line between them."""
    return _SEPARATOR.join(filter(None, blocks))


def digest(*texts: str | None) -> int:
    """Hash some texts, to tell later whether they have changed. Sessions store the result, so it must stay stable."""
    return xxh3_64_intdigest("\0".join(text or "" for text in texts).encode(errors="replace"))


def count_bytes(text: str) -> int:
    """Return the size of a text in UTF-8."""
    return len(text.encode())


def _escape_tags(text: str) -> str:
    """Remove hidden characters, and disarm anything that looks like one of Postil's tags or a host's system tag."""
    return _TAG_START.sub("‹", _JOINER_IN_TAG.sub("", without_hidden(text)))
