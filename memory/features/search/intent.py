"""What a query asks for: a search or a listing, of what, and how much."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, get_args

from postil.memory.features.notes.finding import Filter
from postil.memory.features.search.listing import Listing
from postil.memory.features.semantic import semantic_query
from postil.memory.request import Request
from postil.protocol.errors import BadParams, PostilError
from postil.protocol.methods.search import QueryMemory
from postil.protocol.stored.notes import Kind
from postil.ranking.query import Query, parse_query

if TYPE_CHECKING:
    from postil.memory.features.semantic import SemanticQuery

_DEFAULT_LIMIT = 8
_LISTING_LIMIT = 50
_NOTE_KINDS = tuple(kind for kind in get_args(Kind) if kind != "rule")


@dataclass
class Search:
    request: Request
    params: QueryMemory
    type: str
    query: Query
    filter: Filter
    limit: int
    is_listing: bool
    has_store: bool
    """False when the project has never stored anything, which spares some looking."""
    remarks: list[str] = field(default_factory=list)
    total: int | None = None
    is_variant: bool = False

    @property
    def count(self) -> int:
        return self.params.offset + self.limit

    @cached_property
    def closeness(self) -> "SemanticQuery | None":
        return None if self.is_variant else semantic_query(self.request, self.query.text)


def understood(request: Request, params: QueryMemory, listing: Listing | None) -> Search:
    type: str = "note" if params.type in ("experience", "insight") else params.type
    kind: str | None = params.kind
    narrowed = (kind, params.status, params.author, params.tags, params.files, params.anchor_state)
    if (any(narrowed) or (params.scope and type != "page")) and type not in ("note", "rule"):
        if type != "all" and not (type == "task" and not any((kind, *narrowed[2:], params.scope))):
            raise BadParams(f"Those filters are for notes, not for the type `{type}`. Leave them out.")
        type = "note" if type == "all" else type
    text, limit = params.query, _DEFAULT_LIMIT
    if listing:
        limit = _LISTING_LIMIT if listing.kind or listing.is_plain or type != "all" else limit
        if listing.kind in ("task", "page") and type in ("all", listing.kind):
            type, text = listing.kind, listing.rest
        elif listing.kind and listing.kind not in ("task", "page") and type in ("all", "note", "rule"):
            type, text = "note" if type == "all" else type, listing.rest
            kind = kind or (None if listing.kind == "note" else listing.kind)
        elif not listing.kind and (listing.is_plain or type != "all"):
            text = listing.rest
    query = parse_query(text, request.settings.search.synonyms)
    is_listing = not text.strip() or (text != params.query and not query.terms)
    type = "note" if is_listing and type == "all" else type
    kinds = ("rule",) if type == "rule" else (kind,) if kind else _NOTE_KINDS if type == "note" else ()
    wanted = Filter(
        kinds, params.status or "active", params.scope, params.author, params.tags, params.files, params.anchor_state
    )
    limit = _LISTING_LIMIT if is_listing and type == "rule" else limit
    return Search(request, params, type, query, wanted, params.limit or limit, is_listing, _has_store(request))


def _has_store(request: Request) -> bool:
    with suppress(PostilError):
        return request.notebook.open_existing() is not None or bool(request.notebook.shared.found().notes)
    return True
