"""Splitting a document into sections at its headings, and each section into chunks that can be cited."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, groupby

from postil.extractors.documents.formats import DOCUMENT_FORMATS
from postil.extractors.documents.mentions import find_mentions
from postil.extractors.documents.outline import Heading, LineRole, Outline, Passage
from postil.extractors.documents.summary import summarise
from postil.protocol.extracted.entries import Section

_VISIBLE = re.compile(r"\S")
_TO_LAST_SPACE = re.compile(r".*\S(?=\s)", re.DOTALL)
_TO_LAST_PUNCTUATION = re.compile(r".*\W", re.DOTALL)


def split_into_sections(format_name: str, text: str, chunk_chars: int) -> list[Section]:
    """Split a text document, whose lines end in LF, into sections. `format_name` is a key of `DOCUMENT_FORMATS`."""
    outline = DOCUMENT_FORMATS[format_name].parse(text)
    return split_outline(outline, chunk_chars, [Heading(0, 0, outline.title)])


def split_outline(outline: Outline, chunk_chars: int, parents: list[Heading]) -> list[Section]:
    """Split a document into sections at its headings.

    `parents` holds the headings that the text starts under. It is updated in place to those that the text ends under,
    for a PDF's next page. A heading of level 0 is the title of the opening text only.
    """
    offsets = [0, *accumulate(len(line) + 1 for line in outline.lines)]
    ends = [*(heading.first_line for heading in outline.headings), len(outline.lines)]
    sections: list[Section] = []
    for heading, end in zip([None, *outline.headings], ends, strict=True):
        if heading:
            parents[:] = [*(outer for outer in parents if 0 < outer.level < heading.level), heading]
        title = parents[-1].title if parents else ""
        trail = " > ".join(outer.title for outer in parents if outer.title)
        for index, (start, stop) in enumerate(_find_chunks(outline, offsets, heading, end, chunk_chars)):
            text = outline.text[start:stop]
            line = bisect_right(offsets, start)
            passages = list(_split_passages(outline, text, line))
            section = Section(
                title=title,
                trail=trail,
                text=text,
                summary=summarise(passages, outline.inline),
                line=line,
                end_line=line + text.count("\n"),
                opens=index == 0,
                mentions=find_mentions(passages, outline.inline),
            )
            sections.append(section)
    return sections


def _find_chunks(
    outline: Outline, offsets: list[int], heading: Heading | None, end: int, limit: int
) -> Iterator[tuple[int, int]]:
    """Yield the offsets at which each chunk of one section starts and stops."""
    first = heading.line if heading else 0
    end = _without_blank_end(outline, first, end)
    body = first
    while body < end and (outline.roles[body] is LineRole.HEADING or not outline.lines[body].strip()):
        body += 1
    position, section_stop = offsets[first], offsets[end] - 1
    while position < section_stop and (visible := _VISIBLE.search(outline.text, position, section_stop)):
        line = bisect_right(offsets, visible.start()) - 1
        keeps_indent = offsets[line] >= position and len(outline.lines[line]) <= limit
        start = offsets[line] if keeps_indent else visible.start()
        fits = section_stop - start <= limit
        position = section_stop if fits else _find_chunk_end(outline, offsets, start, body, limit)
        yield start, position


def _find_chunk_end(outline: Outline, offsets: list[int], start: int, body: int, limit: int) -> int:
    """Find where a chunk stops: after a paragraph if possible, else after a line, else after a word."""
    lines = outline.lines
    first = bisect_right(offsets, start) - 1
    overflowing = bisect_right(offsets, start + limit + 1) - 1
    # A blank line under the heading is no place to stop: the heading would be left without its text.
    blanks = [line for line in range(max(first, body) + 1, overflowing + 1) if not lines[line].strip()]
    if blanks:
        between_blocks = [line for line in blanks if outline.roles[line] not in (LineRole.CODE, LineRole.DATA)]
        return offsets[_without_blank_end(outline, first, (between_blocks or blanks)[-1])] - 1
    if first == overflowing or (overflowing == body and len(lines[overflowing]) > limit):
        line_start = max(start, offsets[overflowing])
        if words := _TO_LAST_SPACE.match(outline.text, line_start, start + limit + 1):
            return words.end()
        if first == overflowing:
            words = _TO_LAST_PUNCTUATION.match(outline.text, start, start + limit)
            return words.end() if words else start + limit
    return offsets[_without_blank_end(outline, first, overflowing)] - 1


def _without_blank_end(outline: Outline, first: int, end: int) -> int:
    while end > first and not outline.lines[end - 1].strip():
        end -= 1
    return end


def _split_passages(outline: Outline, text: str, line: int) -> Iterator[Passage]:
    """Group a chunk's lines by their role. `line` is the number of its first line, from 1."""
    for role, group in groupby(enumerate(text.split("\n"), line), lambda pair: outline.roles[pair[0] - 1]):
        numbers, lines = zip(*group, strict=True)
        yield Passage(role, "\n".join(lines), numbers[0])
