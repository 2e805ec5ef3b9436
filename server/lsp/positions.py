"""The one place where positions are converted.

Postil counts lines from 1, and columns in characters. LSP counts lines from 0, and columns in the code units of an
encoding that the editor chooses.
"""

import re

from lsprotocol import types

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
"""For each position encoding, its Python codec and the bytes in one code unit."""
_LINE_END = re.compile(r"\r\n?")


class Lines:
    """A text that converts between Postil's positions and LSP's. Only LF, CRLF and CR end a line."""

    def __init__(self, text: str, position_encoding: str) -> None:
        self.text = _LINE_END.sub("\n", text)
        self._lines = self.text.split("\n")
        self._codec, self._unit_bytes = _CODECS[position_encoding]

    def line(self, number: int) -> str:
        """Return a line's text, which is empty if there is no such line."""
        return self._lines[number - 1] if 0 < number <= len(self._lines) else ""

    def from_position(self, position: types.Position) -> tuple[int, int]:
        """Convert an LSP position to a line and a column."""
        line = from_lsp_line(position.line)
        before = self.line(line).encode(self._codec, "replace")[: position.character * self._unit_bytes]
        return line, len(before.decode(self._codec, "ignore"))

    def to_position(self, line: int, column: int | None = None) -> types.Position:
        """Convert a line and a column to an LSP position. With no column, it is the line's end."""
        before = self.line(line)[:column].encode(self._codec, "replace")
        return types.Position(line=line - 1, character=len(before) // self._unit_bytes)

    def to_range(self, line: int, column: int, length: int) -> types.Range:
        """Convert a run of characters on one line to an LSP range."""
        return types.Range(start=self.to_position(line, column), end=self.to_position(line, column + length))

    def find_name_range(self, line: int, name: str | None) -> types.Range:
        """Return the range of a name on a line, or of all the line's text if the name is not there."""
        text = self.line(line)
        if name and (match := re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)):
            return self.to_range(line, match.start(), len(match[0]))
        return self.to_range(line, len(text) - len(text.lstrip()), len(text.strip()))

    def apply_change(self, change: types.TextDocumentContentChangeEvent) -> str:
        """Return the text after a change. We ask for whole texts, but some editors send a range all the same."""
        if not isinstance(change, types.TextDocumentContentChangePartial):
            return change.text
        start, end = self._to_offset(change.range.start), self._to_offset(change.range.end)
        return self.text[:start] + change.text + self.text[end:]

    def _to_offset(self, position: types.Position) -> int:
        line, column = self.from_position(position)
        return sum(len(text) + 1 for text in self._lines[: line - 1]) + column


def from_lsp_line(lsp_line: int) -> int:
    """Convert a line number that counts from 0 to one that counts from 1."""
    return lsp_line + 1
