"""The hits of each type that can be asked for."""

import sys
from collections.abc import Callable, Sequence
from functools import partial

from postil.memory.features.notes.finding import find_notes, is_visible, list_notes
from postil.memory.features.notes.views import hit_of
from postil.memory.features.pages.folders import SCOPES, folder_of
from postil.memory.features.search.intent import Search
from postil.memory.features.sessions.tasks import task_hits
from postil.memory.request import Request
from postil.protocol.errors import PostilError
from postil.protocol.methods.search import Hit, NoteLink, SymbolHit

BLENDED_HITS = 20
"""What is reordered afterwards is fetched this deep whatever the page, so that pages agree."""


def _everything(search: Search) -> Sequence[Hit]:
    """One store's trouble must not hide what the others know."""
    found: list[Sequence[Hit]] = []
    failures = []
    for source in (_files, _notes, _pages):
        try:
            found.append(source(search))
        except PostilError as refusal:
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


def _files(search: Search) -> Sequence[Hit]:
    # numpy is slow to import, and commands that only read notes never come here.
    from postil.memory.features.search.files import search_files
    from postil.memory.features.search.sections import with_meaning

    indexer = search.request.project.indexer
    closeness = search.closeness if search.type != "symbol" else None
    count = max(search.count, BLENDED_HITS) if closeness else search.count
    hits, current = search_files(search.request, search.query, search.type, count, search.params.explain)
    if closeness and indexer.exists:
        hits = with_meaning(search.request, hits, closeness, search.params.explain)[: search.count]
    if search.request.settings.typescript.enabled:
        from postil.memory.typescript.types import add_types

        add_types(
            search.request.project.type_inferrer,
            search.request.work_tree,
            [hit for hit in hits if isinstance(hit, SymbolHit)],
        )
    if not current:
        search.remarks.append("The index is partial: some files are still being indexed. Ask again shortly.")
    elif not indexer.is_complete():
        search.remarks.append(
            'The index is partial: it holds the files seen so far. index_path with path "." adds the rest.'
        )
    if indexer.tasks.failure:
        search.remarks.append(f"Indexing failed: {indexer.tasks.failure}"[:300])
    try:
        _add_notes(search.request, [hit for hit in hits if isinstance(hit, SymbolHit) and search.has_store])
    except PostilError as refusal:
        search.remarks.append(f"Some hits are missing: {refusal}"[:400])
    return hits


def _add_notes(request: Request, hits: list[SymbolHit]) -> None:
    notes = request.notebook.notes() if hits else {}
    for path in {hit.path for hit in hits} if notes else ():
        by_place = {(hit.line, hit.qualified_name): hit for hit in hits if hit.path == path}
        for note, location in request.anchors.anchored_on(path, {line for line, _ in by_place}, notes):
            hit = by_place.get((location.line or 0, location.symbol or ""))
            if hit and note.is_live(request.now) and is_visible(request, note):
                hit.notes.append(NoteLink(note.id, note.title, location.state))


def _notes(search: Search) -> Sequence[Hit]:
    request = search.request
    if search.is_listing:
        notes = list_notes(request, search.filter)
        search.total = len(notes)
        return [hit_of(request, note, 100) for note in notes[search.params.offset : search.count]]
    if not (search.has_store or request.notebook.global_store.exists):
        return []
    found = find_notes(request, search.query, search.filter, search.count, search.closeness)
    hits = [hit_of(request, item.note, max(1, round(100 * item.score))) for item in found]
    for hit, item in zip(hits, found, strict=True) if search.params.explain else ():
        hit.why = {"standing": round(item.score, 2), "share of the query": round(item.coverage, 2)}
        hit.why |= item.blend.parts if item.blend else {}
    return hits


def _pages(search: Search) -> Sequence[Hit]:
    request, scope = search.request, search.params.scope
    scopes = [each for each in SCOPES if scope in (None, each) and (search.has_store or each == "global")]
    folders = {each: folder for each in scopes if (folder := folder_of(request, each))}
    if not search.is_listing:
        rescore = partial(search.closeness.blended, "pages") if search.closeness else None
        return request.project.page_index.search(folders, search.query, search.count, rescore)
    hits = request.project.page_index.listing(folders)
    search.total = len(hits)
    return hits[search.params.offset : search.count]


def _tasks(search: Search) -> Sequence[Hit]:
    is_filtered = search.params.status in ("active", "archived")
    count = sys.maxsize if is_filtered else search.count
    hits = task_hits(search.request, None if search.is_listing else search.query, count)
    if is_filtered:
        hits = [hit for hit in hits if hit.archived == (search.params.status == "archived")]
    if not search.is_listing:
        return hits
    search.total = len(hits)
    return hits[search.params.offset : search.count]


SOURCES: dict[str, Callable[[Search], Sequence[Hit]]] = {
    "all": _everything,
    "symbol": _files,
    "doc": _files,
    "note": _notes,
    "rule": _notes,
    "page": _pages,
    "task": _tasks,
}
