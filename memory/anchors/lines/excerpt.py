"""Reduces a file's lines to hashes, and keeps those around some cited lines in a baseline.

Baselines store these hashes, so the way in which they are computed must not change. They are taken from the text as it
may be shown, so that none can be used to guess a credential.
"""

import re
from collections import Counter
from typing import NamedTuple

from postil.memory.workspace.source import Source
from postil.memory.workspace.symbols import pack, text_hash, unpack
from postil.protocol.secrets import redact
from postil.ranking import anchor_thresholds as thresholds

# The parts of a stored line's 32 bits.
_HASH_BITS = 0xFFFFFF00
_CITED_BIT = 0x80
_REPEATED_BIT = 0x40
_DEPTH_BITS = 0x3F

_TAB_WIDTH = 4
_MARKDOWN_EXTENSIONS = (".md", ".mdx", ".markdown")
_MARKDOWN_HEADING = re.compile(r"(#{1,6}) ")
_TEXT_DEPTH = 7
"""The depth of a line that is not indented, which is below that of any heading."""


class Line(NamedTuple):
    """A line that is not blank, or the mark of a file's start or end."""

    hash: int
    """Of its text, whatever the spacing."""
    depth: int
    """It is inside the nearest line above that has less, by indentation or as a heading."""
    is_repeated: bool = False
    """Whether its file has the same text on another line."""
    text: str = ""
    """With single spaces. Of a baseline's lines, only the cited ones have it."""
    number: int = 0


class Excerpt(NamedTuple):
    """The cited lines, among the lines around them."""

    lines: list[Line]
    cited: range
    """Their positions in `lines`."""

    @property
    def cited_hashes(self) -> list[int]:
        """The hashes of the cited lines, which are equal if only the spacing has changed."""
        return [self.lines[at].hash for at in self.cited]

    @property
    def span(self) -> tuple[int, int]:
        """The numbers of the first and the last cited line."""
        return self.lines[self.cited[0]].number, self.lines[self.cited[-1]].number


def read_lines(source: Source) -> list[Line]:
    """List a file's lines that are not blank, between a mark for its start and one for its end."""
    is_markdown = source.path.lower().endswith(_MARKDOWN_EXTENSIONS)
    written = source.shown_text.split("\n")
    texts = [_normalize(line) for line in written]
    counts = Counter(texts)
    lines = [
        Line(_hash(text), _depth(line, is_markdown=is_markdown), counts[text] > 1, text, number)
        for number, (line, text) in enumerate(zip(written, texts, strict=True), 1)
        if text
    ]
    return [Line(_hash("\nstart"), 0), *lines, Line(_hash("\nend"), 0)]


def cite_lines(source: Source, first: int, last: int) -> Excerpt | None:
    """Return a file's lines with these cited, or None if they are all blank or past its end."""
    lines = read_lines(source)
    cited = [at for at, line in enumerate(lines) if line.text and first <= line.number <= last]
    return Excerpt(lines, range(cited[0], cited[-1] + 1)) if cited else None


def pack_excerpt(excerpt: Excerpt) -> bytes:
    """Pack the cited lines and the nearest others for a baseline, in four bytes each."""
    lines, cited = excerpt
    kept = range(max(cited.start - thresholds.CONTEXT_LINES, 0), min(cited.stop + thresholds.CONTEXT_LINES, len(lines)))
    return pack(_pack_line(lines[at], is_cited=at in cited) for at in kept)


def unpack_excerpt(packed: bytes, cited_text: str) -> Excerpt | None:
    """Read what `pack_excerpt` wrote, and give the cited lines their text back. Return None if it is damaged."""
    numbers = unpack(packed)
    cited = [at for at, number in enumerate(numbers) if number & _CITED_BIT]
    if not cited:
        return None
    texts = dict(zip(cited, filter(None, map(_normalize, cited_text.split("\n"))), strict=False))
    lines = [
        Line(number & _HASH_BITS, number & _DEPTH_BITS, bool(number & _REPEATED_BIT), texts.get(at, ""))
        for at, number in enumerate(numbers)
    ]
    return Excerpt(lines, range(cited[0], cited[-1] + 1))


def identify_excerpt(packed: bytes) -> tuple[int, ...]:
    """Return what tells the cited lines from all others in their file: them, and what leads up to repeated ones."""
    if not (excerpt := unpack_excerpt(packed, "")):
        return ()
    lines, start, stop = excerpt.lines, excerpt.cited.start, excerpt.cited.stop
    while start > 0 and all(line.is_repeated for line in lines[start:stop]):
        start -= 1
    return len(excerpt.cited), *(line.hash for line in lines[start:stop])


def text_of_lines(source: Source, first: int, last: int) -> str:
    """Return some lines of a file as they may be stored or shown."""
    return redact("\n".join(source.shown_text.split("\n")[first - 1 : last]))


def _pack_line(line: Line, *, is_cited: bool) -> int:
    return line.hash | line.depth | (_REPEATED_BIT if line.is_repeated else 0) | (_CITED_BIT if is_cited else 0)


def _normalize(line: str) -> str:
    return " ".join(line.split())


def _hash(text: str) -> int:
    return text_hash(text) & _HASH_BITS


def _depth(line: str, *, is_markdown: bool) -> int:
    if is_markdown and (heading := _MARKDOWN_HEADING.match(line)):
        return len(heading[1])
    indentation = line[: len(line) - len(line.lstrip())]
    return min(_TEXT_DEPTH + len(indentation.expandtabs(_TAB_WIDTH)), _DEPTH_BITS)
