"""Searching and listing notes."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from postil.memory import roots
from postil.memory.call import Call
from postil.protocol.stored.notes import Note
from postil.ranking.notes.signals import note_terms, standing
from postil.ranking.query import Query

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
    """From 0 to 1."""
    coverage: float


def find_notes(call: Call, query: Query, wanted: Filter, count: int) -> list[Found]:
    notebook = call.project.notebook
    notes = notebook.notes()
    if not notes:
        return []
    passes = _test(call, wanted)
    with notebook.words(notes) as index:
        matches = index.search(
            note_terms(query), math.ceil(count / _RESCORED) * _RESCORED, lambda id: passes(notes[id])
        )
    reads = notebook.reads([match.key for match in matches])
    found: list[Found] = []
    for start in range(0, len(matches), _RESCORED):
        run, ceiling = [], found[-1].score if found else math.inf
        for key, score, coverage, _ in matches[start : start + _RESCORED]:
            place = standing(notes[key], score / matches[0].score, reads.get(key, 0), call.now, call.settings.notes)
            run.append(Found(notes[key], min(place, ceiling), coverage))
        found += sorted(run, key=lambda item: (item.score, item.note.updated_at), reverse=True)
    if (exact := notes.get(query.text)) and passes(exact):
        found = [Found(exact, 1.0, 1.0), *(item for item in found if item.note is not exact)]
    return found[:count]


def list_notes(call: Call, wanted: Filter) -> list[Note]:
    """The most important first, then the newest."""
    notes = filter(_test(call, wanted), call.project.notebook.notes().values())
    return sorted(notes, key=lambda note: (note.priority, note.updated_at), reverse=True)


def is_visible(call: Call, note: Note) -> bool:
    """A task's notes are for the agents on that task."""
    return note.scope != "task" or call.author == "user" or call.bound_task in note.tasks


def _test(call: Call, wanted: Filter) -> Callable[[Note], bool]:
    kinds, status, scope, author, _, files, anchor_state = wanted
    tags = {tag.casefold() for tag in wanted.tags}
    now, notes = call.now, call.project.notebook.notes()
    paths = [roots.inside(call.project.root, file) for file in files]
    in_files = {note.id for path in paths for note, _ in call.look.anchored_in(path, notes)}

    def has_status(note: Note) -> bool:
        is_expired = note.status in ("active", "draft") and note.has_expired(now)
        return status in ("all", "expired" if is_expired else note.status)

    def is_in_files(note: Note) -> bool:
        homes = (anchor.path for anchor in note.anchors if anchor.path)
        return note.id in in_files or any(roots.is_under(home, path) for home in homes for path in paths)

    return lambda note: (
        has_status(note)
        and (not kinds or note.kind in kinds)
        and (note.scope == scope if scope else is_visible(call, note))
        and (not author or note.author == author)
        and (not tags or tags <= {tag.casefold() for tag in note.tags})
        and (not paths or is_in_files(note))
        and (not anchor_state or any(call.look.locate(anchor).state == anchor_state for anchor in note.anchors))
    )
