"""Reading the block structure of AsciiDoc. Includes are not followed, and attributes are not substituted."""

import re

from postil.extractors.documents.inline import ASCIIDOC_INLINE, plain_title
from postil.extractors.documents.outline import Heading, LineRole, Outline

_HEADING = re.compile(r"(={1,6}|#{1,6})[ \t]++(\S.*)")
_UNDERLINE_LEVELS = {"=": 1, "-": 2, "~": 3, "^": 4, "+": 5}
_VERBATIM_DELIMITER = re.compile(r"([-./+])\1{3,}+|(?P<fence>```)(?P<language>[\w+#-]*+)(?:,.*)?")
_PROSE_DELIMITER = re.compile(r"([=*_])\1{3,}+|--|[|!,:]={3,}+")
_BLOCK_ATTRIBUTES = re.compile(r"\[[^\]].*\]")
_BLOCK_TITLE = re.compile(r"\.[^\s.]")
_DIRECTIVE = re.compile(r":!?\w[\w-]*+!?:(?:\s.*)?|//.*|[a-z]++::(?!\s)[^\[]*+\[.*\]|\+|'{3,}+|<{3,}+")
_LIST_ITEM = re.compile(r"\s*+(?:[-*.]++|\d++\.|<\d++>)\s|.*(?:::|;;)(?:\s|$)")
_VERBATIM_STYLES = ("source", "listing", "literal")
_DIAGRAM_STYLES = ("plantuml", "ditaa", "graphviz", "mermaid")


def parse_asciidoc(text: str) -> Outline:
    """Find the headings, code, comments and directives of an AsciiDoc document."""
    outline = Outline(text, ASCIIDOC_INLINE)
    attributes: list[str] = []  # Those of the next block, such as `source` and `java`.
    in_paragraph = False
    open_delimiters: set[str] = set()
    index = 0
    while index < len(outline.lines):
        line = outline.lines[index].rstrip()
        end = index + 1
        if not line:
            in_paragraph = False
        elif _PROSE_DELIMITER.fullmatch(line):
            outline.roles[index] = LineRole.MARKUP
            open_delimiters ^= {line}
            attributes, in_paragraph = [], False
        elif _BLOCK_ATTRIBUTES.fullmatch(line):
            outline.roles[index] = LineRole.MARKUP
            if not line.startswith(("[[", "[#", "[.")):
                attributes = [value.strip(' "') for value in line[1:-1].split(",")]
            in_paragraph = False
        elif _DIRECTIVE.fullmatch(line) and not _VERBATIM_DELIMITER.fullmatch(line):
            outline.roles[index] = LineRole.MARKUP
            in_paragraph = in_paragraph and line != "+"
        elif in_paragraph or not _BLOCK_TITLE.match(line):
            end = _read_block(outline, index, attributes, in_paragraph, open_delimiters)
            attributes = []
            in_paragraph = outline.roles[index] is LineRole.PROSE
        index = end
    return outline


def _read_block(
    outline: Outline, index: int, attributes: list[str], in_paragraph: bool, open_delimiters: set[str]
) -> int:
    """Mark what starts at a line, and return the next line to read."""
    lines = outline.lines
    line = lines[index].rstrip()
    style = re.split("[%#.]", attributes[0])[0] if attributes else ""
    if delimiter := _VERBATIM_DELIMITER.fullmatch(line):
        closing = _find_line(lines, index + 1, delimiter["fence"] or line)
        outline.mark(index, closing + 1, LineRole.MARKUP)
        if line[0] not in "/+" and style not in _DIAGRAM_STYLES:
            outline.mark_block(index + 1, closing, delimiter["language"] or _language(attributes))
        return closing + 1
    if in_paragraph:
        return index + 1
    if style in _VERBATIM_STYLES or (line[0] in " \t" and not _LIST_ITEM.match(line)):
        end = _find_line(lines, index, "")
        outline.mark_block(index, end, _language(attributes))
        return end
    if heading := _HEADING.fullmatch(line):
        return _add_heading(outline, index, 1, len(heading[1]), heading[2].removesuffix(f" {heading[1]}"))
    below = lines[index + 1].rstrip() if index + 1 < len(lines) else ""
    if _is_underline(below, line) and below not in open_delimiters:
        return _add_heading(outline, index, 2, _UNDERLINE_LEVELS[below[0]], line)
    return index + 1


def _is_underline(rule: str, title: str) -> bool:
    """Tell whether a rule makes a heading in the older style. One of another length opens a block."""
    is_rule = len(rule) > 1 and rule[0] in _UNDERLINE_LEVELS and not rule.strip(rule[0])
    return is_rule and abs(len(rule) - len(title)) <= 1 and any(map(str.isalnum, title))


def _add_heading(outline: Outline, index: int, line_count: int, level: int, source: str) -> int:
    # An anchor right above a heading is treated as an overline, so that it is no part of the section before.
    has_anchor = index > 0 and outline.lines[index - 1].startswith(("[[", "[#"))
    outline.headings.append(Heading(index, level, plain_title(source, ASCIIDOC_INLINE), overlined=has_anchor))
    outline.mark(index, index + line_count, LineRole.HEADING)
    return index + line_count


def _language(attributes: list[str]) -> str:
    """Return the language in `[source,java]` or `[,java]`."""
    return attributes[1] if len(attributes) > 1 and "=" not in attributes[1] else ""


def _find_line(lines: list[str], start: int, wanted: str) -> int:
    """Return the first line from `start` on that reads `wanted`, or the end of the document."""
    return next((index for index in range(start, len(lines)) if lines[index].rstrip() == wanted), len(lines))
