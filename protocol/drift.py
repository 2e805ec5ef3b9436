"""What `postil check` reports: the notes and documents that the code has left behind."""

from typing import Literal

from msgspec import Struct


class Drift(Struct, kw_only=True):
    """A note whose code has changed or gone, or a document's mention of a symbol or path that has gone."""

    kind: Literal["symbol", "path", "note"]
    path: str
    line: int
    column: int = 0
    """Where `mention` starts in its line, in characters from 0."""
    mention: str = ""
    """The stale text as it stands in the document, and what `replacement` replaces. Empty for a note."""
    message: str
    replacement: str | None = None
    """The new name, if it is certain. One that is only likely is named in `message` alone."""
    note: str | None = None
    """The id of the note, if this is about one."""


class DriftReport(Struct, kw_only=True):
    """The outcome of a check for drift."""

    findings: list[Drift]
    fixed: list[Drift] = []
    remarks: list[str] = []
    """What could not be checked or fixed, and why."""
    complete: bool = True
    """False if git failed or had no history to give, so that a lack of findings proves nothing."""


class PreCommitRun(Struct, kw_only=True):
    """What pre-commit has told its hook about the changes to look at."""

    from_ref: str | None
    """Where the range starts, under `--from-ref` and before a push."""
    is_committing: bool
