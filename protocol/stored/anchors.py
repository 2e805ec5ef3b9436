"""Anchors, which tie a note to code, and locations, which say where that code is now."""

from typing import Literal

from msgspec import Struct

from postil.protocol.extracted.entries import SECONDARY_KINDS, SymbolKind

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

    @property
    def is_secondary(self) -> bool:
        """Whether it is a field, a key or the like. Those are matched only with each other."""
        return self.kind in SECONDARY_KINDS


class Baseline(Struct, frozen=True, omit_defaults=True, gc=False):
    """The code as it was when the note was written or last confirmed."""

    commit: str | None = None
    committed_at: int = 0
    """The commit's Unix time, by which a substitute is found if a rebase has lost the commit."""
    file_digest: int = 0
    is_folder: bool = False

    # For a symbol. Lines that no symbol takes have `line`, `end_line`, `text` and `neighbours`, and what a file has.
    fingerprint: Fingerprint | None = None
    line: int = 0
    end_line: int = 0
    signature: str = ""
    text: bytes = b""
    """Its source, redacted and then deflated."""
    clues: str = ""
    """Its most distinctive words, separated by spaces. A file with few of them need not be parsed."""
    neighbours: bytes = b""
    """The qualified names of the nearest symbols in its file, or else the nearest lines, four bytes each."""
    lookalikes: tuple[Fingerprint, ...] = ()
    """The symbols that it could be mistaken for, in its own file and in files that differed from `commit`."""
    crowded: bool = False
    """Whether there were more look-alikes than are listed. A name that was ambiguous has only this."""
    edited_paths: bytes = b""
    """The tracked files that differed from `commit`, four bytes each."""

    # For a file.
    line_sample: bytes = b""
    """The lowest hashes of its lines, four bytes each."""
    similar_files: tuple[str, ...] = ()
    """The files that it could be mistaken for, among those that `commit` does not hold."""

    @property
    def is_on_lines(self) -> bool:
        """Whether it is of lines that no symbol takes. A Postil that knows no such anchors sees one on their file."""
        return self.line > 0 and not self.fingerprint


class Anchor(Struct, frozen=True, omit_defaults=True):
    """A note's reference to a file, a symbol or some lines, as stored.

    Its location is worked out on each read and never stored, so reverting the code makes the anchor current again.
    """

    path: str | None = None
    symbol: str | None = None
    baseline: Baseline | None = None

    @property
    def is_on_lines(self) -> bool:
        """Whether it is on lines that no symbol takes."""
        return bool(self.baseline and self.baseline.is_on_lines and not self.symbol)

    @property
    def has_secondary_kind(self) -> bool:
        """Whether its baseline has a kind of symbol that format 1 cannot hold."""
        fingerprints = (self.baseline.fingerprint, *self.baseline.lookalikes) if self.baseline else ()
        return any(fingerprint and fingerprint.is_secondary for fingerprint in fingerprints)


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
