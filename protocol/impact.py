"""What `postil impact` reports: a change's symbols, and the callers, tests, notes and documents that it touches.

Every path with a line is a place in the work tree as it is now, whichever versions were compared.
"""

from typing import Literal

from msgspec import Struct

from postil.protocol.calls import Result
from postil.protocol.extracted.entries import SymbolKind
from postil.protocol.methods.code import CallSite
from postil.protocol.stored.anchors import AnchorState

ChangeStatus = Literal["added", "changed", "removed", "renamed", "moved"]
TestReason = Literal["changed", "reaches", "may_reach", "name", "nearby"]
"""Why a test is suggested, the strongest first. The last two go only by the name or the folder of its file."""


class Change(Struct, kw_only=True):
    """A symbol or a file that differs."""

    status: ChangeStatus
    path: str
    line: int | None = None
    """It is null for a file, and for a symbol that is not in the work tree."""
    symbol: str | None = None
    kind: SymbolKind | Literal["file"]
    was: str | None = None
    """The name or the path that it had, if it was renamed or moved."""
    detail: str | None = None
    callers: list[CallSite] = []
    """The sure ones come first. For a file, these are the lines that name it."""
    mentions: list[CallSite] = []
    """The lines that still have the name which it has lost."""
    totals: dict[str, int] = {}
    """The lengths of `callers` and `mentions` before they were cut, `sure_callers` and `sure_mentions`."""


class SuggestedTests(Struct):
    """A file of tests to run, or a folder of them."""

    path: str
    reason: TestReason
    tests: list[str]
    """The qualified names of the tests in it. If there are none, the whole file is meant."""


class TouchedNote(Struct):
    """A note that is anchored in what changed."""

    id: str
    kind: str
    title: str
    state: AnchorState
    path: str | None
    line: int | None
    symbol: str | None


class TouchedDoc(Struct):
    """A section that names something which changed."""

    path: str
    line: int
    title: str
    page: int | None
    names: list[str]
    is_stale: bool = False
    """True if one of the names has gone."""


class ImpactReport(Result, kw_only=True):
    """What a change puts at risk. Each list starts with what is most at risk."""

    old: str | None
    """The commit before the change. It is null for the first commit."""
    new: str | None
    """The commit after it, or null for the work tree."""
    changes: list[Change] = []
    tests: list[SuggestedTests] = []
    notes: list[TouchedNote] = []
    docs: list[TouchedDoc] = []
    totals: dict[str, int] = {}
    """How many `files` differ, and each list's length before it was cut."""
    remarks: list[str] = []
    """What was left out, and why."""
    complete: bool = True
    """False if git could not give some version, so that changes may be missing."""
