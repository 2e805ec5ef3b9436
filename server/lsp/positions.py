"""The one place where positions are converted. We count lines from 1, and LSP from 0 and columns in code units."""

import re

from lsprotocol import types

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LINE_END = re.compile(r"\r\n?")


class Lines:
    """A text, in the column unit that the client chose. Only LF, CRLF and CR end a line."""

    def __init__(self, text: str, encoding: str) -> None:
        self.text = _LINE_END.sub("\n", text)
        self._lines = self.text.split("\n")
        self._codec, self._width = _CODECS[encoding]

    def line(self, number: int) -> str:
        return self._lines[number - 1] if 0 < number <= len(self._lines) else ""

    def place(self, position: types.Position) -> tuple[int, int]:
        """A line and a column of ours."""
        units = self.line(position.line + 1).encode(self._codec, "replace")[: position.character * self._width]
        return position.line + 1, len(units.decode(self._codec, "ignore"))

    def position(self, line: int, column: int | None = None) -> types.Position:
        """With no column, the line's end."""
        units = self.line(line)[:column].encode(self._codec, "replace")
        return types.Position(line=line - 1, character=len(units) // self._width)

    def span(self, line: int, column: int, length: int) -> types.Range:
        return types.Range(start=self.position(line, column), end=self.position(line, column + length))

    def span_of(self, line: int, name: str | None) -> types.Range:
        """A name on a line; or all the line's text, if the name is not there."""
        text = self.line(line)
        if found := name and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text):
            return self.span(line, found.start(), len(found[0]))
        return self.span(line, len(text) - len(text.lstrip()), len(text.strip()))

    def edited(self, change: types.TextDocumentContentChangeEvent) -> str:
        """We ask for whole texts, but some clients send a range all the same."""
        if not isinstance(change, types.TextDocumentContentChangePartial):
            return change.text
        return self.text[: self._offset(change.range.start)] + change.text + self.text[self._offset(change.range.end) :]

    def _offset(self, position: types.Position) -> int:
        line, column = self.place(position)
        return sum(len(text) + 1 for text in self._lines[: line - 1]) + column


def line_of(position: types.Position) -> int:
    return position.line + 1


def line_from(lsp_line: int) -> int:
    return lsp_line + 1
