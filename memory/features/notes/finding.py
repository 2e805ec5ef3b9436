"""Searching and listing notes."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from postil.memory.request import Request
from postil.memory.workspace import roots
from postil.protocol.stored.notes import Note
from postil.ranking.notes.signals import note_terms, standing
from postil.ranking.query import Query
from postil.ranking.semantic import Blend
from postil.ranking.texts import confidence, scores_of

if TYPE_CHECKING:
    from postil.memory.features.semantic import SemanticQuery

_RESCORED = 50
"""Recency and reads reorder the matches in runs of this many, so that a later page never repeats an earlier one."""


class Filter(NamedTuple):
    kinds: Sequence[str] = ()
    status: str = "active"
    scope: str | None = None
    author: str | None = None
    tags: Sequence[str] = ()
    files: Sequence[str] = ()
    anchor_state: str | None = None


class Found(NamedTuple):
    note: Note
    score: float
    """From 0 to 1. The best note's says how sure the search is."""
    coverage: float
    blend: Blend | None = None


def find_notes(
    request: Request, query: Query, wanted: Filter, count: int, closeness: "SemanticQuery | None" = None
) -> list[Found]:
    notebook = request.notebook
    notes = notebook.notes()
    if not notes:
        return []
    passes = _test(request, wanted)
    with notebook.text_index(notes) as index:
        matches = index.search(
            note_terms(query), math.ceil(count / _RESCORED) * _RESCORED, lambda id: passes(notes[id])
        )
    strengths, coverages = scores_of(matches), {match.key: match.coverage for match in matches}
    blends = closeness and closeness.blended("notes", strengths, lambda id: id in notes and passes(notes[id]))
    if blends:
        strengths = {id: blend.score for id, blend in blends.items()}
    ids, sureness = list(strengths), max(strengths.values(), default=0)
    reads = notebook.reads(ids)
    found: list[Found] = []
    for start in range(0, len(ids), _RESCORED):
        run, ceiling = [], found[-1].score if found else math.inf
        for id in ids[start : start + _RESCORED]:
            place = standing(notes[id], strengths[id] / sureness, reads.get(id, 0), request.now, request.settings.notes)
            run.append(Found(notes[id], min(place, ceiling), coverages.get(id, 0), blends[id] if blends else None))
        found += sorted(run, key=lambda item: (item.score, item.note.updated_at), reverse=True)
    found = [item._replace(score=item.score * sureness / found[0].score) for item in found[:count]]
    if (exact := notes.get(query.text)) and passes(exact):
        found = [Found(exact, confidence(1.0), 1.0), *(item for item in found if item.note is not exact)]
    return found[:count]


def list_notes(request: Request, wanted: Filter) -> list[Note]:
    """The most important first, then the newest."""
    notes = filter(_test(request, wanted), request.notebook.notes().values())
    return sorted(notes, key=lambda note: (note.priority, note.updated_at), reverse=True)


def is_visible(request: Request, note: Note) -> bool:
    """A task's notes are for the agents on that task."""
    return note.scope != "task" or request.author == "user" or request.bound_task in note.tasks


def _test(request: Request, wanted: Filter) -> Callable[[Note], bool]:
    kinds, status, scope, author, _, files, anchor_state = wanted
    tags = {tag.casefold() for tag in wanted.tags}
    now, notes = request.now, request.notebook.notes()
    paths = [roots.inside(request.root, file) for file in files]
    in_files = {note.id for path in paths for note, _ in request.anchors.anchored_in(path, notes)}

    def has_status(note: Note) -> bool:
        is_expired = note.status in ("active", "draft") and note.has_expired(now)
        return status in ("all", "expired" if is_expired else note.status)

    def is_in_files(note: Note) -> bool:
        homes = (anchor.path for anchor in note.anchors if anchor.path)
        return note.id in in_files or any(roots.is_under(home, path) for home in homes for path in paths)

    return lambda note: (
        has_status(note)
        and (not kinds or note.kind in kinds)
        and (note.scope == scope if scope else is_visible(request, note))
        and (not author or note.author == author)
        and (not tags or tags <= {tag.casefold() for tag in note.tags})
        and (not paths or is_in_files(note))
        and (not anchor_state or any(request.anchors.locate(anchor).state == anchor_state for anchor in note.anchors))
    )
