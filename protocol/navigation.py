"""What an editor is told about a file: its notes, its symbols and their mentions."""

from typing import NamedTuple

from postil.protocol.extracted.entries import Section, Symbol
from postil.protocol.stored.anchors import Location
from postil.protocol.stored.notes import Note


class Annotation(NamedTuple):
    """A note, with where one of its anchors stands in a file."""

    note: Note
    at: Location

    @property
    def line(self) -> int:
        """The line to draw it on. A note on the whole file, or on code that has gone from it, gets the first."""
        return self.at.line or 1

    @property
    def is_in_doubt(self) -> bool:
        """Whether its code has changed or gone."""
        return self.at.state in ("changed", "missing")

    def covers(self, first: int, last: int) -> bool:
        """Whether its code reaches into these lines."""
        return self.line <= last and first <= (self.at.end_line or self.line)


class SymbolSite(NamedTuple):
    """A symbol, and the file that defines it."""

    path: str
    symbol: Symbol

    @property
    def identity(self) -> tuple[str, str]:
        """A key that all overloads of a function share."""
        return self.path, self.symbol.qualified_name


class MentionSite(NamedTuple):
    """Where a document mentions a symbol."""

    path: str
    section: Section
    line: int
    column: int
