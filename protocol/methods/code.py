"""The operation that reads code, `read_code`, and the parts of its answer."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from postil.protocol.calls import Operation, Params, PathText, Result
from postil.protocol.extracted.entries import SymbolKind
from postil.protocol.methods.search import DocLink
from postil.protocol.stored.anchors import AnchorState

Part = Literal["source", "callers", "callees", "tests", "outline", "history"]
DEFAULT_LIMITS = {"outline": 500, "callers": 12, "callees": 30, "tests": 6, "candidates": 12, "commits": 10}
"""How many items each list holds without a `limit`."""


class ReadCode(Params):
    """The parameters of `read_code`."""

    ref: Annotated[PathText, Meta(description="Cart.total, path:line, path:10-40, a file or a folder.")]
    show: Annotated[list[Part], Meta(max_length=20)] = []
    limit: Annotated[int, Meta(ge=1)] | None = None
    offset: Annotated[int, Meta(ge=0, le=1_000_000, description="How many items of each list to skip.")] = 0


class Definition(Struct):
    """Where a symbol is defined. `line` holds its name."""

    path: str
    line: int
    end_line: int
    symbol: str
    """Its qualified name."""
    kind: SymbolKind
    signature: str


class CallSite(Struct):
    """A call of the symbol, or another use of it. `line` holds the name that is used."""

    path: str
    line: int
    symbol: str | None
    """The qualified name of the function or type around it, if there is one."""
    sure: bool
    """False if it may as well mean another symbol of that name."""
    is_call: bool
    text: str = ""
    """The line itself."""


class CalledSymbol(Struct):
    """A symbol of the project that is called. `path` and `line` are those of its definition."""

    path: str
    line: int
    symbol: str
    sure: bool
    call_line: int
    """The line of the first call."""


class ReachingTest(Struct):
    """A test that reaches a symbol. `line` is where it does so."""

    path: str
    line: int
    symbol: str | None
    """The test's qualified name. It is null for one with no name in the code, such as a callback of `it`."""
    sure: bool
    via: list[str]
    """The functions in between, from the test's side. It is empty if the test uses the symbol itself."""
    lines: tuple[int, int] | None = None
    """The test's first and last line, if they are known."""
    title: str = ""
    """The title of its block, for a test that has no name."""
    is_paired_only: bool = False
    """True if no calls were found to lead from it to the symbol, but its file is named after that or lies beside it."""


class OutlineEntry(Struct):
    """A symbol or a heading of a file, or a test that has a title in place of a name."""

    name: str
    kind: SymbolKind | Literal["heading", "test"]
    line: int
    end_line: int
    depth: int
    """How many other entries it lies in."""
    signature: str = ""
    page: int | None = None


class CodeNote(Struct):
    """A note that is anchored in what was read."""

    id: str
    title: str
    labels: str
    """Its kind, its author and whatever else about it is not the default."""
    state: AnchorState
    line: int | None
    body: str = ""
    """Its start. It is empty for a note that is only listed."""
    warnings: list[str] = []
    """Its first failed attempts and constraints."""


class CodeCommit(Struct):
    """A commit that shaped what was read. Its message has credentials masked."""

    id: str
    subject: str
    date: datetime
    """When it was authored."""
    body: str
    """Its start, without trailers."""
    reverts: str | None = None
    """The id of the commit that it undoes."""
    reverted_by: str | None = None


class CoChange(Struct):
    """A file that usually changes with what was read: in `together` of `out_of` recent commits."""

    path: str
    together: int
    out_of: int


class CodeReading(Result, kw_only=True):
    """The result of `read_code`. A part that was not asked for is empty."""

    found: Literal["symbol", "lines", "file", "folder", "several", "nothing"]
    """What `ref` means. With `several` or `nothing`, only `candidates` is filled."""
    path: str | None = None
    definition: Definition | None = None
    """The symbol, or the one that the lines are part of."""
    source: str = ""
    source_ranges: list[tuple[int, int]] = []
    """The first and last line of each piece of `source`. They are pages in a PDF, and paragraphs in a Word file."""
    next_ref: str | None = None
    """The `ref` that gives the rest of a source that was cut."""
    outline: list[OutlineEntry] = []
    notes: list[CodeNote] = []
    docs: list[DocLink] = []
    callers: list[CallSite] = []
    """The sure ones come first. Among those, calls come before other uses, and tests last."""
    callees: list[CalledSymbol] = []
    tests: list[ReachingTest] = []
    commits: list[CodeCommit] = []
    """The newest comes first. Merges are left out."""
    changes_with: list[CoChange] = []
    candidates: list[Definition] = []
    """What else the name could mean, or the nearest names."""
    totals: dict[str, int] = {}
    """By the name of each list that was looked up: its length before `limit` and `offset`."""
    sure_callers: int = 0
    """How many of all the callers are sure."""
    complete: bool = False
    """True if the callers were looked for in the whole project, and none was given up on."""
    partial: bool = False
    """True if the answer needed the whole project or its history, and some of that has not been read yet."""
    remarks: list[str] = []
    """What `text` ends with."""


READ_CODE = Operation(
    "read_code",
    ReadCode,
    CodeReading,
    "agent",
    "Use before grep or reading files. A symbol gives its source and callers; a file, its outline; a folder, a map.",
    core_params=("ref", "show", "limit"),
    read_only=True,
    counts_as="read",
    quick=True,
)
