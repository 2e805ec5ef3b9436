"""How a note is tied to code, and where that code is now."""

from typing import Literal

from msgspec import Struct

from postil.protocol.extracted.entries import SymbolKind

AnchorState = Literal["current", "changed", "missing", "unknown"]


class Fingerprint(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a symbol is known by when its name or place has changed. It holds code only as hashes."""

    path: str
    symbol: str
    kind: SymbolKind
    signature_hash: int
    body_hashes: tuple[int, ...]
    """Of all its tokens; and, if it uses its own name, of the same with that name masked."""
    declared_only: bool = False
    tokens: bytes = b""
    """Its first tokens, two bytes each."""
    siblings: bytes = b""
    """The names of the nearest symbols in its scope, two bytes each: first the one above, then the one below."""


class Baseline(Struct, frozen=True, omit_defaults=True, gc=False):
    """The code as it was when the note was written or last confirmed."""

    commit: str | None = None
    committed_at: int = 0
    """In Unix time. It finds a stand-in for a commit that a rebase has lost."""
    file_digest: int = 0
    is_folder: bool = False

    # For a symbol.
    fingerprint: Fingerprint | None = None
    line: int = 0
    end_line: int = 0
    signature: str = ""
    text: bytes = b""
    """Redacted, then deflated."""
    clues: str = ""
    """Its most distinctive words, between spaces. A file with few of them need not be parsed."""
    neighbours: bytes = b""
    """The qualified names of the nearest symbols in its file, four bytes each."""
    lookalikes: tuple[Fingerprint, ...] = ()
    """What it could be mistaken for, in its own file and in those that `commit` does not hold as they were."""
    crowded: bool = False
    """Whether there were more look-alikes than are listed."""
    edited_paths: bytes = b""
    """The tracked files that differed from `commit`, four bytes each."""

    # For a file.
    line_sample: bytes = b""
    """The lowest hashes of its lines, four bytes each."""
    similar_files: tuple[str, ...] = ()
    """Those that `commit` does not hold."""


class Anchor(Struct, frozen=True, omit_defaults=True):
    """As stored with a note. Where it stands now is worked out on each read, so that a revert heals it."""

    path: str | None = None
    symbol: str | None = None
    baseline: Baseline | None = None


class Location(Struct, frozen=True):
    path: str | None
    line: int | None
    symbol: str | None
    state: AnchorState
    end_line: int | None = None
    change: str | None = None
    """One line on what is different: a move, a rename, an edit, or why the state is unknown."""
