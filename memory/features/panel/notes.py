"""`panel/note` and `panel/revise`."""

from difflib import SequenceMatcher

import msgspec
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from postil.memory.features.notes.read import published
from postil.memory.features.notes.revise import revise_memory
from postil.memory.features.notes.views import view_of
from postil.memory.features.panel.overview import DOUBTFUL_STATES
from postil.memory.request import Request
from postil.protocol.errors import Conflict
from postil.protocol.methods.panel import CodeLine, Comparison, NoteDetail, NoteQuery, ReviseSeen
from postil.protocol.stored.anchors import Location
from postil.protocol.stored.notes import Note

_MAX_EVENTS = 100


def note_detail(request: Request, params: NoteQuery) -> NoteDetail:
    notebook = request.notebook
    note = notebook.note(params.id)
    view = view_of(request, note)
    history = notebook.history(note)[::-1]
    comparisons = [
        _compared(place, *request.anchors.compare(anchor))
        for anchor, place in zip(note.anchors, view.anchors, strict=True)
        if place.state in DOUBTFUL_STATES
    ]
    events = [published(event) for event in history[:_MAX_EVENTS]]
    version = f"{_digest(note)}:{_digest([each.now for each in comparisons])}"
    return NoteDetail(view, version, comparisons, events, len(history) - len(events))


def revise_seen(request: Request, params: ReviseSeen) -> NoteDetail:
    """`version` covers the note and its code, since a confirmation must be of the code that was shown."""
    change = params.change
    note = _as_seen(request, params)
    confirms = params.confirms or change.action == "confirm"
    if confirms and note_detail(request, NoteQuery(note.id)).version != params.version:
        raise Conflict(f"The code of note {note.id} has changed again. Look at it first.")
    change, kept = replace(change, revision=note.revision), []
    if change.action == "edit" and (params.dropped_anchors or change.files is not None or change.symbols is not None):
        # Placing these again would lose the code that a moved or missing one was tied to.
        kept = [anchor for at, anchor in enumerate(note.anchors) if at not in params.dropped_anchors]
        change = replace(change, files=change.files or [])
    revise_memory(request, change, kept, confirms=params.confirms)
    return note_detail(request, NoteQuery(note.id))


def _as_seen(request: Request, params: ReviseSeen) -> Note:
    note = request.notebook.note(params.change.id)
    if _digest(note) != params.version.partition(":")[0]:
        raise Conflict(f"Note {note.id} has changed since you opened it. Look at it again first.")
    return note


def _digest(value: object) -> str:
    return xxh3_64_hexdigest(msgspec.json.encode(value))


def _compared(place: Location, then: str, now: str) -> Comparison:
    old, new = (text.split("\n") if text else [] for text in (then, now))
    comparison = Comparison(place, [], [])
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        comparison.before += [CodeLine(line, tag != "equal") for line in old[old_start:old_end]]
        comparison.now += [CodeLine(line, tag != "equal") for line in new[new_start:new_end]]
    return comparison
