"""A document's text as sections, each cut into chunks that can be cited."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, groupby

from postil.extractors.documents.mentions import find_mentions
from postil.extractors.documents.outline import Heading, Outline, Passage, Role
from postil.extractors.documents.readers.rst import rst_outline
from postil.extractors.documents.readers.underlines import text_outline
from postil.extractors.documents.summary import summarise
from postil.protocol.extracted.entries import Section

_VISIBLE = re.compile(r"\S")
_TO_LAST_SPACE = re.compile(r".*\S(?=\s)", re.DOTALL)
_TO_LAST_PUNCTUATION = re.compile(r".*\W", re.DOTALL)


def text_sections(format: str, text: str, chunk_chars: int) -> list[Section]:
    """The sections of a `markdown`, `rst` or `text` document whose lines end in LF."""
    if format == "markdown":
        # Only Markdown pays for importing its parser.
        from postil.extractors.documents.readers.markdown import markdown_outline

        outline = markdown_outline(text)
    else:
        outline = rst_outline(text) if format == "rst" else text_outline(text)
    return outline_sections(outline, chunk_chars, [Heading(0, 0, outline.title)])


def outline_sections(outline: Outline, chunk_chars: int, above: list[Heading]) -> list[Section]:
    """Cut a document at its headings.

    `above` holds the headings that the text starts under, and is left holding those that it ends under.
    One of level 0 names the opening text only.
    """
    offsets = [0, *accumulate(len(line) + 1 for line in outline.lines)]
    ends = [*(heading.line - heading.overlined for heading in outline.headings), len(outline.lines)]
    sections: list[Section] = []
    for heading, end in zip([None, *outline.headings], ends, strict=True):
        if heading:
            above[:] = [*(outer for outer in above if 0 < outer.level < heading.level), heading]
        title = above[-1].title if above else ""
        trail = " > ".join(outer.title for outer in above if outer.title)
        for index, (start, stop) in enumerate(_chunks(outline, offsets, heading, end, chunk_chars)):
            text = outline.text[start:stop]
            line = bisect_right(offsets, start)
            passages = list(_passages(outline, text, line))
            section = Section(
                title=title,
                trail=trail,
                text=text,
                summary=summarise(passages, rst=outline.rst),
                line=line,
                end_line=line + text.count("\n"),
                opens=index == 0,
                mentions=find_mentions(passages, rst=outline.rst),
            )
            sections.append(section)
    return sections


def _chunks(
    outline: Outline, offsets: list[int], heading: Heading | None, end: int, limit: int
) -> Iterator[tuple[int, int]]:
    """The offsets at which each chunk of one section starts and stops."""
    first = heading.line if heading else 0
    end = _without_blank_end(outline, first, end)
    body = first
    while body < end and (outline.roles[body] is Role.HEADING or not outline.lines[body].strip()):
        body += 1
    position, section_stop = offsets[first], offsets[end] - 1
    while position < section_stop and (visible := _VISIBLE.search(outline.text, position, section_stop)):
        line = bisect_right(offsets, visible.start()) - 1
        keeps_indent = offsets[line] >= position and len(outline.lines[line]) <= limit
        start = offsets[line] if keeps_indent else visible.start()
        fits = section_stop - start <= limit
        position = section_stop if fits else _cut(outline, offsets, start, body, limit)
        yield start, position


def _cut(outline: Outline, offsets: list[int], start: int, body: int, limit: int) -> int:
    """Where a chunk stops: after a paragraph if possible, else after a line, else after a word."""
    lines = outline.lines
    first = bisect_right(offsets, start) - 1
    overflowing = bisect_right(offsets, start + limit + 1) - 1
    # A blank line under the heading is no place to stop: the heading would be left without its text.
    blanks = [line for line in range(max(first, body) + 1, overflowing + 1) if not lines[line].strip()]
    if blanks:
        between_blocks = [line for line in blanks if outline.roles[line] not in (Role.CODE, Role.DATA)]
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


def _passages(outline: Outline, text: str, line: int) -> Iterator[Passage]:
    for role, group in groupby(enumerate(text.split("\n"), line), lambda pair: outline.roles[pair[0] - 1]):
        numbers, lines = zip(*group, strict=True)
        yield Passage(role, "\n".join(lines), numbers[0])
