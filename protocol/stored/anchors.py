"""Anchors, which tie a note to code, and locations, which say where that code is now."""

from typing import Literal

from msgspec import Struct

from postil.protocol.extracted.entries import SymbolKind

AnchorState = Literal["current", "changed", "missing", "unknown"]


class Fingerprint(Struct, frozen=True, omit_defaults=True, gc=False):
    """The features by which a symbol is recognised after it is renamed or moved. It holds code only as hashes."""

    path: str
    symbol: str
    kind: SymbolKind
    signature_hash: int
    body_hashes: tuple[int, ...]
    """The hash of all its tokens and, if it uses its own name, a second hash with that name masked."""
    declared_only: bool = False
    tokens: bytes = b""
    """Its first tokens, two bytes each."""
    siblings: bytes = b""
    """The names of the nearest symbols in its scope, two bytes each: first the one above, then the one below."""


class Baseline(Struct, frozen=True, omit_defaults=True, gc=False):
    """The code as it was when the note was written or last confirmed."""

    commit: str | None = None
    committed_at: int = 0
    """The commit's Unix time, by which a substitute is found if a rebase has lost the commit."""
    file_digest: int = 0
    is_folder: bool = False

    # For a symbol.
    fingerprint: Fingerprint | None = None
    line: int = 0
    end_line: int = 0
    signature: str = ""
    text: bytes = b""
    """Its source, redacted and then deflated."""
    clues: str = ""
    """Its most distinctive words, separated by spaces. A file with few of them need not be parsed."""
    neighbours: bytes = b""
    """The qualified names of the nearest symbols in its file, four bytes each."""
    lookalikes: tuple[Fingerprint, ...] = ()
    """The symbols that it could be mistaken for, in its own file and in files that differed from `commit`."""
    crowded: bool = False
    """Whether there were more look-alikes than are listed."""
    edited_paths: bytes = b""
    """The tracked files that differed from `commit`, four bytes each."""

    # For a file.
    line_sample: bytes = b""
    """The lowest hashes of its lines, four bytes each."""
    similar_files: tuple[str, ...] = ()
    """The files that it could be mistaken for, among those that `commit` does not hold."""


class Anchor(Struct, frozen=True, omit_defaults=True):
    """A note's reference to a file or symbol, as stored.

    Its location is worked out on each read and never stored, so reverting the code makes the anchor current again.
    """

    path: str | None = None
    symbol: str | None = None
    baseline: Baseline | None = None


class Location(Struct, frozen=True):
    """Where an anchor's code is now, and whether it has changed."""

    path: str | None
    line: int | None
    symbol: str | None
    state: AnchorState
    end_line: int | None = None
    change: str | None = None
    """One line on what is different: a move, a rename, an edit, or why the state is unknown."""
    candidates: tuple[str, ...] = ()
    """Where code that was not found may be now, the most likely first. Each is a `path` or a `path:line`."""
