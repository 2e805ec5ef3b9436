"""Reading the block structure of reStructuredText."""

import re

from postil.extractors.documents.inline import RST_INLINE
from postil.extractors.documents.outline import LineRole, Outline
from postil.extractors.documents.readers.underlines import read_underlined_headings

_DIRECTIVE = re.compile(r"\.\.\s++(?:\w++:(?!:))?([\w-]++)::(?:\s++(.*)|$)")
_OPTION = re.compile(r"\s++:[\w -]++:(?:\s|$)")
_CODE_DIRECTIVES = frozenset({"code", "code-block", "sourcecode", "doctest", "testcode", "ipython"})
_HIDDEN_DIRECTIVES = frozenset({
    "contents", "currentmodule", "graphviz", "highlight", "image", "include", "index", "literalinclude", "math",
    "meta", "raw", "testoutput", "testsetup", "toctree",
})  # fmt: skip
_DECLARING_DIRECTIVES = frozenset({
    "attribute", "class", "classmethod", "data", "decorator", "enum", "enumerator", "exception", "func", "function",
    "macro", "member", "method", "module", "property", "staticmethod", "struct", "type", "union", "var",
})  # fmt: skip
_PROSE_DIRECTIVES = frozenset({
    "admonition", "attention", "caution", "danger", "deprecated", "error", "hint", "important", "note", "seealso",
    "tip", "versionadded", "versionchanged", "warning",
})  # fmt: skip


def parse_rst(text: str) -> Outline:
    """Find the headings, code, directives and comments of a reStructuredText document."""
    outline = Outline(text, RST_INLINE)
    index = 0
    while index < len(outline.lines):
        line = outline.lines[index].strip()
        if line.startswith(("..", ">>> ")) and line[:3].strip() in ("..", ">>>"):
            index = _read_doctest(outline, index) if line[0] == ">" else _read_explicit_markup(outline, index)
        elif line.endswith("::") and not line.startswith(":::"):
            end = _block_end(outline.lines, index)
            outline.mark_block(index + 1, end, "")
            index = end
        else:
            index += 1
    read_underlined_headings(outline)
    return outline


def _read_explicit_markup(outline: Outline, index: int) -> int:
    """Mark a directive, a target or a comment, and return the next line to read."""
    lines = outline.lines
    directive = _DIRECTIVE.match(lines[index].strip())
    if not directive and lines[index].lstrip().startswith(".. ["):
        return index + 1  # A footnote.
    if not directive or directive[1] in _HIDDEN_DIRECTIVES:
        # A target has no body: indented text below it is a quotation.
        end = index + 1 if lines[index].lstrip().startswith(".. _") else _block_end(lines, index)
        outline.mark(index, end, LineRole.MARKUP)
        return end
    name, argument = directive[1], directive[2] or ""
    if name in _PROSE_DIRECTIVES:
        return index + 1
    body = index + 1
    while body < len(lines) and _OPTION.match(lines[body]):
        body += 1
    outline.mark(index, body, LineRole.MARKUP)
    if name in _CODE_DIRECTIVES:
        end = max(body, _block_end(lines, index))
        outline.mark_block(body, end, argument)
        return end
    if name == "autosummary":
        end = max(body, _block_end(lines, index))
        outline.mark(body, end, LineRole.DECLARATION)
        return end
    if name.removeprefix("auto") in _DECLARING_DIRECTIVES:
        outline.roles[index] = LineRole.DECLARATION
    return body


def _read_doctest(outline: Outline, index: int) -> int:
    """Mark a doctest's prompts as code and its output as data, and return the next line to read."""
    lines = outline.lines
    while index < len(lines) and (line := lines[index].strip()):
        outline.roles[index] = LineRole.CODE if line.startswith((">>>", "...")) else LineRole.DATA
        index += 1
    return index


def _block_end(lines: list[str], opening: int) -> int:
    """Return the line after the last one that is indented under `opening`."""
    depth = _indent(lines[opening])
    if lines[opening].lstrip().startswith(("- ", "* ")):
        depth += 2
    end = opening + 1
    for index in range(end, len(lines)):
        if lines[index].strip():
            if _indent(lines[index]) <= depth:
                break
            end = index + 1
    return end


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())
