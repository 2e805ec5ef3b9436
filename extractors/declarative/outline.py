"""What a reader returns: the declarations of one file, and a way to reduce each to tokens."""

from collections.abc import Callable

from msgspec import Struct

from postil.extractors.code.syntax import Syntax
from postil.protocol.extracted.entries import SymbolKind

MAX_NAME = 200
"""A longer name is data, and declares nothing."""
MAX_OWNER = 500
"""What is nested under a longer qualifier is left out, or absurd nesting would cost quadratic space."""
MAX_HEAD = 300
"""How many characters of a declaration's head its signature shows."""


class Declaration(Struct, gc=False):
    """A named thing in a file, with its byte offsets."""

    kind: SymbolKind
    name: str
    name_start: int
    start: int
    end: int
    signature: str
    owner: str = ""
    """The names that qualify it, joined by dots."""
    depth: int = 0
    """How deeply it is nested. A file with too many symbols loses the deepest."""
    doc: str = ""
    """Documentation that the reader found. Without it, the comment above is taken."""
    doc_lines: int = 0
    """How many lines above `start` that documentation begins."""


class Outline(Struct):
    """The declarations of one file, in any order."""

    declarations: list[Declaration]
    tokenize: Callable[[Declaration], list[str]]
    syntax: Syntax | None
    """What its comments look like; None where the reader finds the documentation itself."""


def clip(text: str, max_chars: int) -> str:
    """Put text on one line of at most `max_chars` characters."""
    line = " ".join(text.split())
    return line if len(line) <= max_chars else line[: max_chars - 1].rstrip() + "…"


def clip_source(source: bytes, start: int, end: int, max_chars: int = MAX_HEAD, syntax: Syntax | None = None) -> str:
    """Put a range of the source on one line, without the comments that `syntax` knows."""
    # Indentation and comments are dropped, so more is read than is kept.
    text = source[start : min(end, start + max_chars * 16)]
    if syntax:
        text = syntax.without_comments(text)
    return clip(text.replace(b"\\\n", b" ").decode(errors="ignore"), max_chars)
