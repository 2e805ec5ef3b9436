"""`query_memory`: one answer from the code, the documents, the notes and the pages."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, cast, get_args

from postil.memory.call import Call
from postil.memory.meaning.door import closeness_to
from postil.memory.notes.finding import Filter, find_notes, is_visible, list_notes
from postil.memory.notes.showing import hit_of
from postil.memory.pages.shelves import SCOPES, folder_of
from postil.memory.search import variants
from postil.memory.search.listing import Listing, as_listing
from postil.memory.search.rendering import render
from postil.memory.work.tasks import task_hits
from postil.protocol.errors import BadParams, Refusal
from postil.protocol.methods.search import Answer, AnyHit, Hit, NoteLink, QueryMemory, SymbolHit
from postil.protocol.stored.notes import Kind
from postil.protocol.text import counted, one_line
from postil.ranking.query import Query, parse_query

if TYPE_CHECKING:
    from postil.memory.meaning.closeness import Closeness

_DEFAULT_LIMIT = 8
_LISTING_LIMIT = 50
_BLENDED_HITS = 20
_NOTE_KINDS = tuple(kind for kind in get_args(Kind) if kind != "rule")


@dataclass
class _Search:
    call: Call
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
    def closeness(self) -> "Closeness | None":
        return None if self.is_variant else closeness_to(self.call, self.query.text)


def query_memory(call: Call, params: QueryMemory) -> Answer:
    search = _understood(call, params, as_listing(params.query) if params.type not in ("symbol", "doc") else None)
    hits = _found(search)
    if not hits and not search.total and search.query.text != params.query.strip():
        # "All tasks run twice" was a search after all.
        search = _understood(call, params, None)
        hits = _found(search)
    hits = hits if search.total is not None else hits[params.offset : search.count]
    is_partial = bool(search.remarks)
    if search.total is not None and search.total > search.count:
        search.remarks.append(f"{search.total} in all; ask with offset={search.count} for more.")
    if search.type in ("all", "note", "rule") and (problems := call.project.notebook.shared.found().problems):
        path, problem = next(iter(problems.items()))
        more = f" `postil doctor` names {len(problems) - 1} more." * (len(problems) > 1)
        search.remarks.append(one_line(f"The shared note {path} is left out: {problem}.{more}", 300))
    ending = _task_count(call) if params.type == "all" and search.type != "task" and search.has_store else []
    text = render(hits, [*search.remarks, *ending], params.offset, call.settings.search.max_text_chars)
    return Answer(
        hits=cast(list[AnyHit], hits), partial=is_partial, remarks=search.remarks, total=search.total, text=text
    )


def _found(search: _Search) -> Sequence[Hit]:
    """With the query's variants, if the host has asked its model for them beforehand."""
    settings, source = search.call.settings, _SOURCES[search.type]
    is_expanded = settings.host_model.expansion and not search.is_listing
    if not (texts := is_expanded and search.call.project.errands.variants.get(search.params.query)):
        return source(search)
    # A merge reorders the hits, so it gets the same ones whatever the page.
    search = replace(search, limit=max(search.limit, _BLENDED_HITS - search.params.offset))
    hits, queries = source(search), [parse_query(text, settings.search.synonyms) for text in texts]
    others = [source(replace(search, query=query, remarks=[], is_variant=True)) for query in queries]
    return variants.merged(hits, others) if any(others) else hits


def _understood(call: Call, params: QueryMemory, listing: Listing | None) -> _Search:
    type: str = "note" if params.type in ("experience", "insight") else params.type
    kind: str | None = params.kind
    narrowed = (kind, params.status, params.author, params.tags, params.files, params.anchor_state)
    if (any(narrowed) or (params.scope and type != "page")) and type not in ("note", "rule"):
        if type != "all" and not (type == "task" and not any((kind, *narrowed[2:], params.scope))):
            raise BadParams(f"Those filters are for notes, not for the type `{type}`. Leave them out.")
        type = "note" if type == "all" else type
    text, limit = params.query, _DEFAULT_LIMIT
    if listing:
        limit = _LISTING_LIMIT if listing.kind or type != "all" else limit
        if listing.kind in ("task", "page") and type in ("all", listing.kind):
            type, text = listing.kind, listing.rest
        elif listing.kind and listing.kind not in ("task", "page") and type in ("all", "note", "rule"):
            type, text = "note" if type == "all" else type, listing.rest
            kind = kind or (None if listing.kind == "note" else listing.kind)
        elif not listing.kind and type != "all":
            text = listing.rest
    query = parse_query(text, call.settings.search.synonyms)
    is_listing = not text.strip() or (text != params.query and not query.terms)
    type = "note" if is_listing and type == "all" else type
    kinds = ("rule",) if type == "rule" else (kind,) if kind else _NOTE_KINDS if type == "note" else ()
    wanted = Filter(
        kinds, params.status or "active", params.scope, params.author, params.tags, params.files, params.anchor_state
    )
    limit = _LISTING_LIMIT if is_listing and type == "rule" else limit
    return _Search(call, params, type, query, wanted, params.limit or limit, is_listing, _has_store(call))


def _has_store(call: Call) -> bool:
    with suppress(Refusal):
        return call.project.notebook.found() is not None or bool(call.project.notebook.shared.found().notes)
    return True


def _everything(search: _Search) -> Sequence[Hit]:
    """One store's trouble must not hide what the others know."""
    found: list[Sequence[Hit]] = []
    failures = []
    for source in (_files, _notes, _pages):
        try:
            found.append(source(search))
        except Refusal as refusal:
            failures.append(refusal)
    if failures and not any(found):
        raise failures[0]
    search.remarks += dict.fromkeys(f"Some hits are missing: {failure}"[:400] for failure in failures)
    if len(found) == 3 and not (found[1] or found[2]):
        return found[0]
    # Each further note or page gives way a little, so that many notes on a subject leave room for its code.
    weighed = [(hit.score - place * 4 * (n > 0), hit) for n, hits in enumerate(found) for place, hit in enumerate(hits)]
    for score, hit in weighed:
        hit.score = max(score, 1)
    return sorted((hit for _, hit in weighed), key=lambda hit: -hit.score)


def _files(search: _Search) -> Sequence[Hit]:
    # numpy is slow to import, and commands that only read notes never come here.
    from postil.memory.search.files import search_files
    from postil.memory.search.sections import with_meaning

    indexer = search.call.project.indexer
    closeness = search.closeness if search.type != "symbol" else None
    # A blend reorders the hits, so it gets the same ones whatever the page.
    count = max(search.count, _BLENDED_HITS) if closeness else search.count
    hits, current = search_files(indexer, search.query, search.type, count, search.params.explain)
    if closeness and indexer.exists:
        hits = with_meaning(indexer, hits, closeness, search.params.explain)[: search.count]
    if search.call.settings.typescript.enabled:
        from postil.memory.enrichment.types import add_types

        add_types(search.call.project.enricher, [hit for hit in hits if isinstance(hit, SymbolHit)])
    if not current:
        search.remarks.append("The index is partial: some files are still being indexed. Ask again shortly.")
    elif not indexer.is_complete():
        search.remarks.append(
            'The index is partial: it holds the files seen so far. index_path with path "." adds the rest.'
        )
    if indexer.background.failure:
        search.remarks.append(f"Indexing failed: {indexer.background.failure}"[:300])
    try:
        _add_notes(search.call, [hit for hit in hits if isinstance(hit, SymbolHit) and search.has_store])
    except Refusal as refusal:
        search.remarks.append(f"Some hits are missing: {refusal}"[:400])
    return hits


def _add_notes(call: Call, hits: list[SymbolHit]) -> None:
    notes = call.project.notebook.notes() if hits else {}
    for path in {hit.path for hit in hits} if notes else ():
        at_line = {hit.line: hit for hit in hits if hit.path == path}
        for note, location in call.look.anchored_in(path, notes):
            hit = at_line.get(location.line or 0)
            if hit and location.symbol and note.is_live(call.now) and is_visible(call, note):
                hit.notes.append(NoteLink(note.id, note.title, location.state))


def _notes(search: _Search) -> Sequence[Hit]:
    call = search.call
    if search.is_listing:
        notes = list_notes(call, search.filter)
        search.total = len(notes)
        return [hit_of(call, note, 100) for note in notes[search.params.offset : search.count]]
    if not (search.has_store or call.project.notebook.global_shelf.exists):
        return []
    found = find_notes(call, search.query, search.filter, search.count, search.closeness)
    hits = [hit_of(call, item.note, max(1, round(100 * item.score))) for item in found]
    for hit, item in zip(hits, found, strict=True) if search.params.explain else ():
        hit.why = {"standing": round(item.score, 2), "share of the query": round(item.coverage, 2)}
        hit.why |= item.blend.parts if item.blend else {}
    return hits


def _pages(search: _Search) -> Sequence[Hit]:
    call, scope = search.call, search.params.scope
    scopes = [each for each in SCOPES if scope in (None, each) and (search.has_store or each == "global")]
    folders = {each: folder for each in scopes if (folder := folder_of(call, each))}
    if not search.is_listing:
        return call.project.page_index.search(folders, search.query, search.count, search.closeness)
    hits = call.project.page_index.listing(folders)
    search.total = len(hits)
    return hits[search.params.offset : search.count]


def _tasks(search: _Search) -> Sequence[Hit]:
    hits = task_hits(search.call, None if search.is_listing else search.query, search.count)
    if search.params.status in ("active", "archived"):
        hits = [hit for hit in hits if hit.archived == (search.params.status == "archived")]
    if not search.is_listing:
        return hits
    search.total = len(hits)
    return hits[search.params.offset : search.count]


def _task_count(call: Call) -> list[str]:
    with suppress(Refusal):
        if count := sum(not task.archived for task in call.project.notebook.tasks().values()):
            return [f"This project has {counted(count, 'task')}; manage_task lists them."]
    return []


_SOURCES: dict[str, Callable[[_Search], Sequence[Hit]]] = {
    "all": _everything,
    "symbol": _files,
    "doc": _files,
    "note": _notes,
    "rule": _notes,
    "page": _pages,
    "task": _tasks,
}
