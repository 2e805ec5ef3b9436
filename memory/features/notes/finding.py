"""Searching and listing notes."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from postil.memory.request import Request
from postil.memory.workspace import roots
from postil.protocol.stored.notes import Note
from postil.ranking.notes.signals import note_terms, score_note
from postil.ranking.query import Query
from postil.ranking.recency import credible_date
from postil.ranking.texts import confidence, scale_scores

if TYPE_CHECKING:
    from postil.memory.features.semantic import SemanticQuery
    from postil.ranking.semantic import Blend

_RERANK_WINDOW = 50
"""Recency and reads reorder the matches in windows of this many, so that a later page never repeats an earlier one."""


class NoteFilter(NamedTuple):
    """Which notes a search or a listing may return. An empty field lets every note through."""

    kinds: Sequence[str] = ()
    status: str = "active"
    scope: str | None = None
    author: str | None = None
    tags: Sequence[str] = ()
    files: Sequence[str] = ()
    anchor_state: str | None = None


class ScoredNote(NamedTuple):
    """A note that a search found."""

    note: Note
    score: float
    """From 0 to 1. The first result's score says how confident the search is."""
    coverage: float
    """The share of the query that the note's words match."""
    blend: "Blend | None" = None


def find_notes(
    request: Request, query: Query, note_filter: NoteFilter, count: int, semantic: "SemanticQuery | None" = None
) -> list[ScoredNote]:
    """Return the `count` best notes for a query, by their words and, with `semantic`, by their meaning.

    Recency and reads then adjust the order. If the query is a note's id, that note comes first.
    """
    notebook = request.notebook
    notes = notebook.notes()
    if not notes:
        return []
    passes = _build_predicate(request, note_filter)
    limit = math.ceil(count / _RERANK_WINDOW) * _RERANK_WINDOW
    with notebook.text_index(notes) as index:
        matches = index.search(note_terms(query), limit, lambda id: passes(notes[id]))
    relevance = scale_scores(matches)
    coverages = {match.key: match.coverage for match in matches}
    blends = (
        semantic.blend_scores("notes", relevance, lambda id: id in notes and passes(notes[id])) if semantic else None
    )
    if blends:
        relevance = {id: blend.score for id, blend in blends.items()}
    ids = list(relevance)
    top_relevance = max(relevance.values(), default=0)
    reads = notebook.reads(ids)
    settings = request.settings.notes
    results: list[ScoredNote] = []
    for start in range(0, len(ids), _RERANK_WINDOW):
        ceiling = results[-1].score if results else math.inf
        window = []
        for id in ids[start : start + _RERANK_WINDOW]:
            score = score_note(notes[id], relevance[id] / top_relevance, reads.get(id, 0), request.now, settings)
            blend = blends[id] if blends else None
            window.append(ScoredNote(notes[id], min(score, ceiling), coverages.get(id, 0), blend))
        results += sorted(window, key=lambda result: (result.score, result.note.updated_at), reverse=True)
    # Scale the scores so that the first is the top relevance, which can be compared with other kinds of hit.
    results = [result._replace(score=result.score * top_relevance / results[0].score) for result in results[:count]]
    if (exact := notes.get(query.text)) and passes(exact):
        others = [result for result in results if result.note is not exact]
        results = [ScoredNote(exact, confidence(1.0), 1.0), *others]
    return results[:count]


def list_notes(request: Request, note_filter: NoteFilter) -> list[Note]:
    """Return the notes that pass the filter, the highest priority first and then the newest."""
    notes = filter(_build_predicate(request, note_filter), request.notebook.notes().values())
    return sorted(notes, key=lambda note: (note.priority, credible_date(note.updated_at, request.now)), reverse=True)


def is_visible(request: Request, note: Note) -> bool:
    """Tell whether the caller sees this note by default. A task's notes are for the user and the agents on the task."""
    return note.scope != "task" or request.author == "user" or request.bound_task in note.tasks


def _build_predicate(request: Request, note_filter: NoteFilter) -> Callable[[Note], bool]:
    kinds, status, scope, author, _, files, anchor_state = note_filter
    tags = {tag.casefold() for tag in note_filter.tags}
    now, notes = request.now, request.notebook.notes()
    paths = [roots.project_path(request.root, file) for file in files]
    anchored_ids = {note.id for path in paths for note, _ in request.anchors.anchored_in(path, notes)}

    def has_status(note: Note) -> bool:
        is_expired = note.status in ("active", "draft") and note.has_expired(now)
        return status in ("all", "expired" if is_expired else note.status)

    def is_in_files(note: Note) -> bool:
        """Tell whether the note's code is in one of the paths now, or was when it was anchored."""
        if note.id in anchored_ids:
            return True
        return any(roots.is_under(anchor.path, path) for anchor in note.anchors if anchor.path for path in paths)

    return lambda note: (
        has_status(note)
        and (not kinds or note.kind in kinds)
        and (note.scope == scope if scope else is_visible(request, note))
        and (not author or note.author == author)
        and (not tags or tags <= {tag.casefold() for tag in note.tags})
        and (not paths or is_in_files(note))
        and (not anchor_state or any(request.anchors.locate(anchor).state == anchor_state for anchor in note.anchors))
    )
