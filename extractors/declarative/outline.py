"""What a reader returns: the declarations of one file, and a way to reduce each to tokens."""

from collections.abc import Callable

from msgspec import Struct

from postil.extractors.code.docs import MAX_DOC
from postil.extractors.code.syntax import Syntax
from postil.protocol.extracted.entries import SymbolKind

MAX_NAME = 200
"""A longer name is data, and declares nothing."""
MAX_OWNER = 500
"""What is nested under a longer qualifier is left out, or absurd nesting would cost quadratic space."""
MAX_HEAD = 300
"""How many characters of a declaration's head its signature shows."""

_MAX_INDENT = 200
_MAX_COMMENT = 20_000


class DeclaredSymbol(Struct, gc=False):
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


class DeclarativeOutline(Struct):
    """The declarations of one file, in any order."""

    declarations: list[DeclaredSymbol]
    tokenize: Callable[[DeclaredSymbol], list[str]]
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


def read_block_above(source: bytes, start: int, opener: bytes, closer: bytes) -> tuple[str, int]:
    """Return the text of the comment that has the lines just above `start` to itself, and how many they are."""
    close = source.rfind(closer, max(start - _MAX_INDENT, 0), start)
    gap = source[close + len(closer) : start] if close >= 0 else b""
    if not gap.isspace() or gap.count(b"\n") != 1:
        return "", 0
    first = source.rfind(opener, max(close - _MAX_COMMENT, 0), close)
    if first < 0 or source[max(first - _MAX_INDENT, 0) : first].rpartition(b"\n")[2].strip():
        return "", 0
    return clip(source[first + len(opener) : close].decode().strip("-"), MAX_DOC), source.count(b"\n", first, start)
