"""Reading doc comments and docstrings as plain text."""

import re
from inspect import cleandoc

from postil.extractors.code.syntax import Syntax

MAX_DOC = 1000

_MAX_READ = 20_000
_MAX_INDENT = 400
_STRING = re.compile(r"""\w*("{3}|'{3}|"|')(.*?)\1?""", re.DOTALL)
_STAR_MARGIN = re.compile(r"^[ \t]*\*+ ?", re.MULTILINE)
_XML_REFERENCE = re.compile(r"""<\w+ (?:cref|name|langword|href)="(?:\w:)?([^"<>]*)" ?/>""")
_XML_NAMED = re.compile(r"""<(?:param|typeparam|exception) \w+="([^"<>]*)">""")
_XML_TAG = re.compile(
    r"</?(?:summary|remarks|returns|value|example|param|typeparam|exception|para|code|c|see)\b[^<>]*>"
)
_INLINE_TAG = re.compile(r"\{@(?:code|link|linkplain|literal)\s+#?([^{}]*)\}")
# Instructions to tools, and rules drawn across the page.
_NOT_PROSE = re.compile(
    r"go:\w|nolint\b|eslint-|@ts-|prettier-|biome-ignore|noqa\b|type: |pylint:|shellcheck |rubocop:"
    r"|NOLINT|clang-format |frozen_string_literal|-\*-|MARK:|[-=*#/~_]{4,}$"
)


def read_comment_above(syntax: Syntax, source: bytes, start: int) -> tuple[str, int]:
    """Return the text of the comment that ends just above `start`, and how many lines above it begins."""
    line_start = source.rfind(b"\n", max(start - _MAX_INDENT, 0), start) + 1
    if start - line_start > _MAX_INDENT:
        return "", 0
    if before := source[line_start:start].strip():
        inline = syntax.block_comments and before.startswith(b"/**") and before.find(b"*/") == len(before) - 2
        return (_block_text(before[2:-2]) if inline else ""), 0
    lines: list[bytes] = []
    while line_start:
        above = source.rfind(b"\n", 0, line_start - 1) + 1
        line = source[above:line_start].strip()
        is_file_header = line.startswith(b"#!") or (above == 0 and line.startswith(b"//!"))
        if _ends_block(syntax, line) and not any(_is_prose(syntax, other) for other in lines):
            return _read_block_above(syntax.block_marks, source, line_start, start)
        if is_file_header or not line.startswith(syntax.line_comments):
            break
        lines.append(line)
        line_start = above
    if not lines:
        return "", 0
    texts = [_line_text(syntax, line) for line in reversed(lines)]
    return _strip_doc_tags("\n".join([text for text in texts if not _NOT_PROSE.match(text)])), len(lines)


def read_docstring(literal: bytes) -> str:
    """Return the text of a docstring, without its quotes and indentation."""
    found = _STRING.fullmatch(literal[:_MAX_READ].decode(errors="ignore"))
    return _truncate(cleandoc(found[2]).strip()) if found else ""


def _ends_block(syntax: Syntax, line: bytes) -> bool:
    """Tell whether a line ends a block comment. Lua's may look like a line comment: `--[[ a ]]`, or `--]]`."""
    opening, closing = syntax.block_marks
    if not (syntax.block_comments and line.endswith(closing)):
        return False
    return not line.startswith(syntax.line_comments) or line.startswith(opening) or line.lstrip(b"- ") == closing


def _line_text(syntax: Syntax, line: bytes) -> str:
    return line.removeprefix(b"#:").lstrip(b"/#!" + b"".join(syntax.line_comments)).removeprefix(b" ").decode()


def _is_prose(syntax: Syntax, line: bytes) -> bool:
    return not _NOT_PROSE.match(_line_text(syntax, line))


def _read_block_above(marks: tuple[bytes, bytes], source: bytes, end: int, start: int) -> tuple[str, int]:
    """Read the last block comment that closes before `end`, and count the lines from it to `start`."""
    opening, closing = marks
    close = source.rfind(closing, 0, end)
    floor = max(close - _MAX_READ, 0)
    floor = max(source.rfind(closing, floor, close), floor)
    # The opener is the last one that starts a line: a glob in the comment may hold `/*` too.
    opener = close
    while (opener := source.rfind(opening, floor, opener)) >= 0:
        line_start = source.rfind(b"\n", floor, opener) + 1
        if opener - line_start < _MAX_INDENT and not source[line_start:opener].strip():
            inside = source[opener + len(opening) : close]
            return _block_text(inside.strip(b"-") if opening.startswith(b"--") else inside), source.count(
                b"\n", opener, start
            )
    return "", 0


def _block_text(inside: bytes) -> str:
    text = _STAR_MARGIN.sub("", inside.decode().strip("*!"))
    return "" if _NOT_PROSE.match(text.lstrip()) else _strip_doc_tags(cleandoc(text))


def _strip_doc_tags(text: str) -> str:
    """Remove C#'s XML tags and Javadoc's inline tags, and keep their text."""
    if "</" in text:
        text = _XML_TAG.sub("", _XML_NAMED.sub(r"\1: ", _XML_REFERENCE.sub(r"\1", text)))
    if "{@" in text:
        text = _INLINE_TAG.sub(r"\1", text)
    return _truncate(text.strip())


def _truncate(text: str) -> str:
    return text if len(text) <= MAX_DOC else text[: MAX_DOC - 1].rstrip() + "…"
