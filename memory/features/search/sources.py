"""The sources of hits: one function for each type that a query can ask for."""

import sys
from collections.abc import Callable, Sequence
from functools import partial

from postil.memory.features.notes.finding import find_notes, is_visible, list_notes
from postil.memory.features.notes.views import build_note_hit
from postil.memory.features.pages.folders import SCOPES, find_page_folder
from postil.memory.features.search.intent import Search
from postil.memory.features.search.session_records import find_session_hits
from postil.memory.features.sessions.tasks import search_tasks
from postil.memory.request import Request
from postil.protocol.errors import PostilError
from postil.protocol.methods.search import Hit, NoteLink, SymbolHit

RERANK_DEPTH = 20
"""Hits that are reordered afterwards are fetched at least this deep whatever the page, so that pages agree."""
_RANK_PENALTY = 4
"""What each further note or page loses among mixed hits, so that many notes on a subject leave room for its code."""


def _find_all_hits(search: Search) -> Sequence[Hit]:
    """Merge the hits in files, notes and pages. One store's failure must not hide what the others have."""
    groups: list[Sequence[Hit]] = []
    errors = []
    for source in (_find_file_hits, _find_note_hits, _find_page_hits):
        try:
            groups.append(source(search))
        except PostilError as error:
            errors.append(error)
    if errors and not any(groups):
        raise errors[0]
    search.remarks += dict.fromkeys(map(_describe_failure, errors))
    if not errors and not any(groups[1:]):
        return groups[0]
    scored = [(hit.score, hit) for hit in groups[0]]
    for hits in groups[1:]:
        scored += [(hit.score - position * _RANK_PENALTY, hit) for position, hit in enumerate(hits)]
    for score, hit in scored:
        hit.score = max(score, 1)
    return sorted((hit for _, hit in scored), key=lambda hit: -hit.score)


def _find_file_hits(search: Search) -> Sequence[Hit]:
    """Search the code and the documents, and remark on an index that is not complete."""
    # numpy is slow to import, and commands that only read notes never come here.
    from postil.memory.features.search.files import search_files, search_report
    from postil.memory.features.search.sections import blend_section_scores

    request, indexer = search.request, search.request.project.indexer
    # Sections that only resemble a report would push its code down.
    semantic = search.semantic if search.type != "symbol" and not search.report else None
    count = max(search.count, RERANK_DEPTH) if semantic else search.count
    if search.report:
        found, is_current = search_report(
            request, search.query, search.report, search.type, count, search.params.explain
        )
        search.similar_fix = found.similar_fix
    else:
        is_brief = not (search.params.limit or search.params.offset)
        found, is_current = search_files(
            request, search.query, search.type, count, search.params.explain, is_brief=is_brief
        )
    hits = found.hits
    if semantic and indexer.exists:
        hits = blend_section_scores(request, search.query, hits, semantic, search.params.explain)[: search.count]
    symbol_hits = [hit for hit in hits if isinstance(hit, SymbolHit)]
    if request.settings.typescript.enabled:
        from postil.memory.typescript.types import add_types

        add_types(request.project.type_inferrer, request.work_tree, symbol_hits)
    if not is_current:
        search.remarks.append("The index is partial: some files are still being indexed. Ask again shortly.")
    elif not indexer.is_complete():
        search.remarks.append(
            'The index is partial: it has only the files seen so far. index_path with path "." adds the rest.'
        )
    else:
        search.unknown_names = found.unknown_names
    search.unread = found.unread
    if indexer.tasks.failure:
        search.remarks.append(f"Indexing failed: {indexer.tasks.failure}"[:300])
    if symbol_hits and search.has_store:
        try:
            _attach_notes(request, symbol_hits)
        except PostilError as error:
            search.remarks.append(_describe_failure(error))
    return hits


def _attach_notes(request: Request, hits: list[SymbolHit]) -> None:
    """Add to each hit the notes that are anchored on its symbol."""
    notes = request.notebook.notes()
    if not notes:
        return
    for path in {hit.path for hit in hits}:
        by_symbol = {(hit.line, hit.qualified_name): hit for hit in hits if hit.path == path}
        for note, location in request.anchors.anchored_on(path, {line for line, _ in by_symbol}, notes):
            hit = by_symbol.get((location.line or 0, location.symbol or ""))
            if hit and note.is_live(request.now) and is_visible(request, note):
                hit.notes.append(NoteLink(note.id, note.title, location.state))


def _describe_failure(error: PostilError) -> str:
    return f"Some hits are missing: {error}"[:400]


def _find_note_hits(search: Search) -> Sequence[Hit]:
    request = search.request
    if search.is_listing:
        notes = list_notes(request, search.filter)
        search.total = len(notes)
        return [build_note_hit(request, note, 100) for note in notes[search.params.offset : search.count]]
    if not (search.has_store or request.notebook.global_store.exists):
        return []
    hits = []
    for match in find_notes(request, search.query, search.filter, search.count, search.semantic):
        hit = build_note_hit(request, match.note, max(1, round(100 * match.score)))
        if search.params.explain:
            hit.why = {"standing": round(match.score, 2), "share of the query": round(match.coverage, 2)}
            if match.blend:
                hit.why |= match.blend.parts
        hits.append(hit)
    return hits


def _find_page_hits(search: Search) -> Sequence[Hit]:
    request = search.request
    if search.query.within:  # Pages are in none of the project's folders.
        return []
    scopes = [scope for scope in SCOPES if search.params.scope in (None, scope)]
    if not search.has_store:
        scopes = [scope for scope in scopes if scope == "global"]
    folders = {scope: folder for scope in scopes if (folder := find_page_folder(request, scope))}
    if not search.is_listing:
        rescore = partial(search.semantic.blend_scores, "pages") if search.semantic else None
        return request.project.page_index.search(folders, search.query, search.count, rescore)
    hits = request.project.page_index.listing(folders)
    search.total = len(hits)
    return hits[search.params.offset : search.count]


def _find_task_hits(search: Search) -> Sequence[Hit]:
    is_filtered = search.params.status in ("active", "archived")
    count = sys.maxsize if is_filtered else search.count
    hits = search_tasks(search.request, None if search.is_listing else search.query, count)
    if is_filtered:
        hits = [hit for hit in hits if hit.archived == (search.params.status == "archived")]
    if not search.is_listing:
        return hits
    search.total = len(hits)
    return hits[search.params.offset : search.count]


def _find_commit_hits(search: Search) -> Sequence[Hit]:
    from postil.memory.features.search.commits import find_commit_hits  # It too needs numpy.

    return find_commit_hits(search)


SOURCES: dict[str, Callable[[Search], Sequence[Hit]]] = {
    "all": _find_all_hits,
    "symbol": _find_file_hits,
    "doc": _find_file_hits,
    "note": _find_note_hits,
    "rule": _find_note_hits,
    "page": _find_page_hits,
    "task": _find_task_hits,
    "session": find_session_hits,
    "commit": _find_commit_hits,
}
