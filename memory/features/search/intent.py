"""Working out what a query asks for: a search or a listing, of which type, and how many hits."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, get_args

from msgspec.structs import replace

from postil.memory.features.notes.finding import NoteFilter
from postil.memory.features.search.listing import Listing
from postil.memory.features.semantic import semantic_query
from postil.memory.request import Request
from postil.memory.workspace.roots import project_path
from postil.protocol.errors import BadParams, PostilError
from postil.protocol.methods.search import QueryMemory
from postil.protocol.stored.notes import Kind
from postil.ranking.query import Query, parse_query
from postil.ranking.reports.report import Report, is_report, parse_report

if TYPE_CHECKING:
    from postil.memory.features.semantic import SemanticQuery

_DEFAULT_LIMIT = 8
_LISTING_LIMIT = 50
_SESSION_WORD = re.compile(r"\bsessions\b|会话", re.IGNORECASE)
_FILE_TYPES = ("all", "symbol", "doc", "commit")
_NOTE_KINDS = tuple(kind for kind in get_args(Kind) if kind != "rule")


@dataclass
class Search:
    """One search or listing. The sources of hits read it, and fill in `remarks` and `total`."""

    request: Request
    params: QueryMemory
    type: str
    """The type to fetch. Filters and the query's wording may have narrowed the one in `params`."""
    query: Query
    filter: NoteFilter
    limit: int
    is_listing: bool
    has_store: bool
    """False if the project has never stored anything, so that its notes and pages need not be looked for."""
    remarks: list[str] = field(default_factory=list)
    unread: str | None = None
    """A remark on files that are not searched. Unlike the others, it does not make the answer partial."""
    unknown_names: tuple[str, ...] = ()
    """The query's identifiers that no file holds, if the whole project was searched."""
    total: int | None = None
    """How many items a listing has in all. A source that sets it returns only the page that was asked for."""
    report: Report | None = None
    """The query read as a bug report, if it is one and code is searched."""
    similar_fix: str | None = None
    """A line on a past commit that reads like the report, and changed the first hit's file."""
    is_variant: bool = False
    """Whether the query is a rewording by the host's model."""

    @property
    def count(self) -> int:
        """The number of hits up to the end of the page."""
        return self.params.offset + self.limit

    @cached_property
    def semantic(self) -> "SemanticQuery | None":
        """The query for search by embeddings. It is None for a variant, or if embeddings are not in use."""
        return None if self.is_variant else semantic_query(self.request, self.query.text)


def plan_search(request: Request, params: QueryMemory, listing: Listing | None) -> Search:
    """Decide what to fetch, from the parameters and from the listing that the query's words ask for, if any."""
    type = _narrow_type(params)
    kind: str | None = params.kind
    text, limit = params.query, _DEFAULT_LIMIT
    if listing:
        if listing.kind or listing.is_explicit or type != "all":
            limit = _LISTING_LIMIT
        if type == "session":
            text = _SESSION_WORD.sub(" ", listing.subject).strip()
        elif listing.kind in ("task", "page"):
            if type in ("all", listing.kind):
                type, text = listing.kind, listing.subject
        elif listing.kind:
            if type in ("all", "note", "rule"):
                type = "note" if type == "all" else type
                text = listing.subject
                if not kind and listing.kind != "note":
                    kind = listing.kind
        elif listing.is_explicit or type != "all":
            text = listing.subject
    query = parse_query(text, request.settings.search.synonyms)
    if within := _resolve_files(request, params.files):
        query = replace(query, within=within)
    is_listing = not text.strip() or (text != params.query and not query.terms)
    if is_listing and type == "all":
        type = "note"
    if is_listing and type == "rule":
        limit = _LISTING_LIMIT
    kinds = _note_kinds(type, kind)
    note_filter = NoteFilter(
        kinds, params.status or "active", params.scope, params.author, params.tags, params.files, params.anchor_state
    )
    search = Search(request, params, type, query, note_filter, params.limit or limit, is_listing, _has_store(request))
    if type in ("all", "symbol") and is_report(text):
        search.report = parse_report(text, request.settings.search.synonyms)
    return search


def _resolve_files(request: Request, files: list[str]) -> tuple[str, ...]:
    """Return the files and folders to search, from the root. If one of them is the root, there is no need of any."""
    paths = tuple(dict.fromkeys(project_path(request.root, file) for file in files))
    return () if "" in paths else paths


def _narrow_type(params: QueryMemory) -> str:
    """Return the type to fetch. A filter that only notes can pass narrows `all` to notes, and other types refuse it."""
    if params.type in ("experience", "insight"):
        return "note"
    filters = _list_note_filters(params)
    if not filters or params.type in ("note", "rule"):
        return params.type
    if params.type != "all":
        names = ", ".join(f"`{name}`" for name in filters)
        raise BadParams(f"Only notes can be filtered by {names}. Leave that out, or use the type `note`.")
    return "note"


def _list_note_filters(params: QueryMemory) -> list[str]:
    """Name the given filters that only notes can pass.

    Models fill in values that they take for defaults. Everything else in a project is active, current, the project's
    and under `.`, so those values hide nothing but other notes. Tasks also have a status, pages a scope, and
    code, documents and commits their files.
    """
    is_for_notes = {
        "kind": params.kind is not None,
        "status": params.status not in (None, "active", "all") and params.type != "task",
        "scope": params.scope not in (None, "project") and params.type != "page",
        "author": params.author is not None,
        "tags": bool(params.tags),
        "files": bool(params.files) and {".", "./"}.isdisjoint(params.files) and params.type not in _FILE_TYPES,
        "anchor_state": params.anchor_state not in (None, "current"),
    }
    return [name for name, is_set in is_for_notes.items() if is_set]


def _note_kinds(type: str, kind: str | None) -> tuple[str, ...]:
    """Return the kinds of note to fetch. An empty tuple allows every kind."""
    if type == "rule":
        return ("rule",)
    if kind:
        return (kind,)
    return _NOTE_KINDS if type == "note" else ()


def _has_store(request: Request) -> bool:
    with suppress(PostilError):
        return request.notebook.open_existing() is not None or bool(request.notebook.shared.read_contents().notes)
    return True
