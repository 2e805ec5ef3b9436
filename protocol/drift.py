"""What a check for notes and documents that the code has left behind finds."""

from typing import Literal

from msgspec import Struct


class Drift(Struct, kw_only=True):
    kind: Literal["symbol", "path", "note"]
    path: str
    line: int
    column: int = 0
    """Where `mention` starts in its line, in characters from 0."""
    mention: str = ""
    """The stale text as it stands in the document, and what `replacement` replaces. Empty for a note."""
    message: str
    replacement: str | None = None
    """Only where the new name is certain. A likely one is named in `message` alone."""
    note: str | None = None


class Report(Struct, kw_only=True):
    findings: list[Drift]
    fixed: list[Drift] = []
    remarks: list[str] = []
    """What could not be checked or fixed, and why."""
