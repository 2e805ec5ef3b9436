"""Reading YAML: by its grammar, or by indentation where that fails.

The grammar gives up on all that follows an error. Helm and Jinja templates are errors to it, as is line 32,768.
"""

import re

from postil.extractors.code.syntax import Syntax
from postil.extractors.declarative.grammars import parse
from postil.extractors.declarative.outline import DeclarativeOutline
from postil.extractors.declarative.settings.keys import outline_settings
from postil.extractors.declarative.settings.parsed import read_settings
from postil.extractors.declarative.settings.tree import Setting, unquote

_STRING = rb""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\n]|'')*+'"""
_SYNTAX = Syntax(
    (b"#",), rb"#(?<!\S#).*", rb"""(?<![^\s\[{,])(?:"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?)""", block_comments=False
)
_LINE = re.compile(rb"^[ \t]*+(?=[^#\n])(.*)", re.MULTILINE)
_LINE_OR_COMMENT = re.compile(rb"^[ \t]*+(.+)", re.MULTILINE)
# The grammar crashes at about 250 levels of nesting, which take half as many columns.
_DEEP_INDENT = re.compile(rb"^(?: |[-?:] ){120}", re.MULTILINE)
# It takes `a: {{ b }}` for a mapping in a mapping, and reports no error.
_BARE_TEMPLATE = re.compile(rb"[:-][ \t]++\{\{")
_DASH = re.compile(rb"-(?:[ \t]++|$)", re.MULTILINE)
_KEY = re.compile(
    rb"""(%b|(?:[^\s"'\[{#|>&*!]|\{\{)(?:[^\s:]|:(?=\S)|[ \t]++(?=[^\s#:]))*+)[ \t]*+:(?:[ \t]++|$)""" % _STRING,
    re.MULTILINE,
)
_ANCHOR_AND_TAG = re.compile(rb"(?:(?:&\S++|(!\S*+))[ \t]*+)*+")
_NO_VALUE = re.compile(rb"(?:[&!]\S*+[ \t]*+)*+(?:#|$)", re.MULTILINE)
_DOCUMENT_MARK = re.compile(rb"(?:---|\.\.\.)(?!\S)")
_TEMPLATE_COMMENT = re.compile(rb"\{\{-? ?/\*(?s:.)*?(?:\*/ ?-?\}\}|\Z)|\{#(?s:.)*?(?:#\}|\Z)")
_TEMPLATED_KEY = re.compile(rb"""\{\{[^{}\n]*+\}\}[^\s:]*+:(?!\S)""")


def read_yaml(path: str, source: bytes) -> DeclarativeOutline:
    """Read YAML, which may hold several documents, or be a template."""
    if _DEEP_INDENT.search(source) or _BARE_TEMPLATE.search(source) or (root := parse("yaml", source)).has_error:
        return outline_settings(source, _Scanner(source).scan(), _SYNTAX)
    return outline_settings(source, read_settings("yaml", source, root), _SYNTAX)


class _Scanner:
    """Finds the settings that the grammar would, a line at a time, so that a bad line costs only itself."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._settings: list[Setting] = []
        self._open: list[tuple[int, Setting]] = []
        """The keys, lists and items that the next line may belong to, each after its column."""

    def scan(self) -> list[Setting]:
        """List the settings, each before its children."""
        source, offset, last_end = self._source, 0, 0
        while line := _LINE.search(source, offset):
            start, offset = line.span(1)
            if comment := _TEMPLATE_COMMENT.match(source, start):
                offset = comment.end()
                continue
            if _DOCUMENT_MARK.match(source, line.start()):
                self._close(-1, last_end)
            elif source.startswith((b"{{", b"{%"), start) and not _TEMPLATED_KEY.match(source, start):
                # A directive's indentation means nothing. It is a part of whatever goes on after it.
                self._settings.append(Setting("scalar", start, start + len(line[1].rstrip())))
                if not self._open or start - line.start() <= self._open[-1][0]:
                    continue
            else:
                offset = self._read_line(line.start(), start, offset, last_end)
            last_end = offset
        self._close(-1, last_end)
        return self._settings

    def _read_line(self, margin: int, start: int, end: int, last_end: int) -> int:
        """Read the dashes, key and value of the line that begins at `margin`. Return where the value ends."""
        source = self._source
        self._close(start - margin, last_end, before_dash=bool(_DASH.match(source, start)))
        while dash := _DASH.match(source, start):
            if not (self._open and self._open[-1][0] == start - margin and self._open[-1][1].role == "list"):
                self._begin(start - margin, Setting("list", start, end))
            if _NO_VALUE.match(source, dash.end()) or self._match_key(dash.end()):
                self._begin(start - margin, Setting("item", start, end))
            start = dash.end()
        if key := self._match_key(start):
            name = unquote(key[1].decode(errors="replace"))
            self._begin(start - margin, Setting("key", start, end, name, key.end(1)))
            start = key.end()
        if properties := _ANCHOR_AND_TAG.match(source, start, end):
            if properties[1]:
                self._settings.append(Setting("scalar", *properties.span(1)))
            start = properties.end()
        if start == end or source[start] == ord("#"):
            return end
        end = self._read_value(start, end)
        if key:
            self._open.pop()[1].end = end  # It has its value, so a badly indented key below is not its child.
        return end

    def _read_value(self, start: int, end: int) -> int:
        """Read a value, with the more deeply indented lines that continue it. Return where it ends."""
        source = self._source
        column = self._open[-1][0] if self._open else len(source)
        is_plain = source[start] not in b"|>\"'[{" or source.startswith(b"{{", start)
        lines = _LINE_OR_COMMENT if source[start] in b"|>" else _LINE
        while (line := lines.search(source, end)) and line.start(1) - line.start() > column:
            if is_plain and (_KEY.match(source, line.start(1)) or line[1].startswith((b"{{", b"{%"))):
                break
            end = line.end()
        if source[start] in b"[{" and line and line[1].startswith((b"]", b"}")):
            end = line.end()  # People close a flow collection in its key's column.
        text = source[start:end]
        if text[0] not in b"|>":
            text = _SYNTAX.without_comments(text)
        if not is_plain and text[0] in b"[{" and not (root := parse("yaml", text)).has_error:
            if text[0] == ord("{") and self._open and self._open[-1][1].role == "list":
                self._settings.append(Setting("item", start, end))
            self._settings += read_settings("yaml", source, root, start)
        else:
            self._settings.append(Setting("scalar", start, start + len(text.rstrip())))
        return end

    def _match_key(self, start: int) -> re.Match[bytes] | None:
        if self._source.startswith(b"{", start) and not _TEMPLATED_KEY.match(self._source, start):
            return None
        return _KEY.match(self._source, start)

    def _begin(self, column: int, setting: Setting) -> None:
        self._settings.append(setting)
        self._open.append((column, setting))

    def _close(self, column: int, end: int, before_dash: bool = False) -> None:
        """End all that a line in this column is no part of. A list may stand in the same column as its key."""
        while self._open and self._open[-1][0] >= column:
            if before_dash and self._open[-1][0] == column and self._open[-1][1].role != "item":
                return
            self._open.pop()[1].end = end
