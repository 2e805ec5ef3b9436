"""The search operation, `query_memory`, and the kinds of hit that it returns."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from postil.protocol.calls import Operation, Params, Result
from postil.protocol.extracted.entries import SymbolKind
from postil.protocol.methods.pages import PageScope
from postil.protocol.stored.anchors import AnchorState, Location
from postil.protocol.stored.notes import Author, Basis, Kind, Names, RuleKind, Scope, Status
from postil.protocol.stored.session_records import SessionRecord
from postil.protocol.stored.tasks import Step, Touched

SearchType = Literal[
    "all", "symbol", "doc", "note", "page", "task", "session", "commit", "rule", "experience", "insight"
]
COMMIT_BODY_CHARS = 600
"""How much of a commit's body an answer holds."""


class QueryMemory(Params):
    """The parameters of `query_memory`."""

    query: Annotated[str, Meta(description="A name, some words, a question or an error. Leave it out to list.")] = ""
    type: Annotated[SearchType, Meta(description="`experience` and `insight` mean `note`.")] = "all"
    limit: Annotated[int, Meta(ge=1, le=500, description='8 by default, or 50 for "all" of something.')] | None = None
    offset: Annotated[int, Meta(ge=0, le=1_000_000, description="How many hits to skip, for paging.")] = 0
    kind: Annotated[Kind | None, Meta(description="Only notes of this kind.")] = None
    status: Annotated[Status | Literal["expired", "all"] | None, Meta(description="`active` by default.")] = None
    scope: Scope | None = None
    author: Author | None = None
    tags: Annotated[Names, Meta(description="Notes that have all of these.")] = []
    files: Annotated[Names, Meta(description="Only in these files or folders.")] = []
    anchor_state: AnchorState | None = None
    explain: Annotated[bool, Meta(description="Add the parts of each score.")] = False


class NoteLink(Struct):
    """A note that is anchored to a symbol that was found."""

    id: str
    title: str
    state: AnchorState


class DocLink(Struct):
    """A section of a document that mentions a symbol that was found."""

    path: str
    line: int
    title: str
    page: int | UnsetType = UNSET


class SymbolLink(Struct):
    """A symbol that is mentioned in a section that was found."""

    name: str
    path: str
    line: int


class Match(Struct):
    """The line of a hit that holds most of the query, with credentials masked, and cut if it is long."""

    line: int
    text: str


class Hit(Struct, kw_only=True, tag_field="type"):
    """The base of every hit. On the wire, `type` tells the kinds apart."""

    title: str
    score: int
    why: dict[str, float] | UnsetType = UNSET


class FileHit(Hit, kw_only=True):
    """The base of the hits that cite lines of a file."""

    path: str
    line: int
    end_line: int
    citation: str
    match: Match | UnsetType = UNSET
    cell: Annotated[int, Meta(description="In a notebook, the cell's number, from 1.")] | UnsetType = UNSET


class SymbolHit(FileHit, kw_only=True, tag="symbol"):
    """A symbol's definition."""

    name: str
    qualified_name: str
    kind: SymbolKind
    signature: str
    doc: str
    docs: list[DocLink]
    notes: list[NoteLink] = []
    source: (
        Annotated[str, Meta(description="The symbol's source, if it is short and the query is its name.")] | UnsetType
    ) = UNSET


class DocHit(FileHit, kw_only=True, tag="doc"):
    """A section of a document."""

    summary: str
    symbols: list[SymbolLink]
    page: int | UnsetType = UNSET


class CodeHit(FileHit, kw_only=True, tag="code"):
    """A line that lies in no symbol, such as a script's top level. Its title is the line's text."""


class NoteHit(Hit, kw_only=True, tag="note"):
    """A note or a rule."""

    id: str
    body: str
    kind: Kind
    rule: RuleKind | None
    status: Status
    expired: bool
    scope: Scope
    basis: Basis
    author: Author
    editors: list[Author]
    proposed_global: bool
    sharing: Literal["accepted", "pending"] | None
    tags: list[str]
    updated_at: datetime
    anchors: list[Location]
    failed_attempts: list[str]
    unmerged_branch: str | None = None


class PageHit(FileHit, kw_only=True, tag="page"):
    """An entry of a page. Its `path` is relative to the pages' folder, and `file` is where that is on disk."""

    scope: PageScope
    file: str
    summary: str
    source: str | None
    added: str | None
    confidence: str | None


class TaskHit(Hit, kw_only=True, tag="task"):
    """A task, with its steps and files."""

    id: str
    steps: list[Step]
    files: list[Touched]
    archived: bool
    updated_at: datetime


class SessionHit(Hit, kw_only=True, tag="session"):
    """An earlier session. Its title is the start of its first request."""

    id: str
    record: SessionRecord


class CommitHit(Hit, kw_only=True, tag="commit"):
    """An ancestor of `HEAD`. Its title is its subject."""

    id: str
    date: datetime
    """When it was authored."""
    body: str = ""
    """The start of its message's body, without trailers and with credentials masked."""
    files: list[str]
    """The first of the files that it changed, by their latest names."""
    file_count: int
    reverts: str | None
    """The id of the commit that it undoes."""
    reverted_by: str | None


AnyHit = SymbolHit | DocHit | CodeHit | NoteHit | PageHit | TaskHit | SessionHit | CommitHit


class Answer(Result):
    """The result of `query_memory`."""

    hits: list[AnyHit]
    partial: bool
    """True when some of the project's files have not been indexed yet, or a store could not be read."""
    remarks: list[str] = []
    """What `text` ends with: why the answer is partial, or that there is more."""
    total: int | None = None
    """In a listing, how many there are in all."""


QUERY_MEMORY = Operation(
    "query_memory",
    QueryMemory,
    Answer,
    "agent",
    "Search this project's code, docs, notes, rules, pages, commits or past sessions. Each path:line is checked "
    "against the disk. Search before you explore, or retry something that failed.",
    core_params=("query", "type", "files", "limit"),
    read_only=True,
    counts_as="read",
    quick=True,
)
