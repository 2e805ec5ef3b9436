"""A document's outline, as a format's reader gives it: where the headings are, and what each line holds."""

from enum import Enum, auto
from typing import NamedTuple

from postil.extractors.documents.inline import MARKDOWN_INLINE, InlineSyntax


class LineRole(Enum):
    """What a line holds."""

    PROSE = auto()
    HEADING = auto()
    CODE = auto()
    DATA = auto()
    """A block of output or configuration, whose words are not names in the code."""
    DECLARATION = auto()
    """A directive that names what the text below it documents."""
    MARKUP = auto()
    """Fences, comments and front matter: searchable, but neither summarised nor linked."""


class Heading(NamedTuple):
    """A heading. Here, as in all of `Outline`, lines count from 0."""

    line: int
    level: int
    title: str
    overlined: bool = False

    @property
    def first_line(self) -> int:
        """The line of its overline if it has one, else its own."""
        return self.line - 1 if self.overlined else self.line


class Outline:
    """A document's lines and headings. Every line is prose until a reader marks it otherwise."""

    def __init__(self, text: str, inline: InlineSyntax = MARKDOWN_INLINE) -> None:
        self.text = text
        self.lines = text.split("\n")
        self.roles = [LineRole.PROSE] * len(self.lines)
        self.headings: list[Heading] = []
        self.title = ""
        """The title of the text before the first heading."""
        self.inline = inline
        """The syntax of code spans and links within its lines."""

    def mark(self, start: int, end: int, role: LineRole) -> None:
        """Give `role` to the lines from `start` up to `end`."""
        end = min(end, len(self.roles))
        self.roles[start:end] = [role] * (end - start)

    def mark_block(self, start: int, end: int, language: str) -> None:
        """Mark a code block, as data if its language says so or, where it has none, its first line does."""
        if language:
            is_data = language.lower() in _DATA_LANGUAGES
        else:
            first = next(filter(None, map(str.strip, self.lines[start:end])), "")
            is_data = first in ("{", "[") or first.startswith(_DATA_OPENINGS)
        self.mark(start, end, LineRole.DATA if is_data else LineRole.CODE)


class Passage(NamedTuple):
    """A run of adjacent lines that have one role. `line` counts from 1."""

    role: LineRole
    text: str
    line: int


_DATA_LANGUAGES = frozenset({
    "cfg", "conf", "console", "csv", "dotenv", "env", "http", "ini", "json", "json5", "jsonc", "jsonl", "log",
    "markdown", "md", "mermaid", "none", "out", "output", "plain", "plaintext", "properties", "pytb", "sh-session",
    "shell-session", "shellsession", "stderr", "stdout", "terminal", "text", "toml", "traceback", "tsv", "txt",
    "xml", "yaml", "yml",
})  # fmt: skip
_DATA_OPENINGS = ("$ ", '{"', '{ "', "[{", "<?xml", "Traceback (", "HTTP/")
