"""The handlers of `panel/note` and `panel/revise`, which show one note and change it only as it was shown."""

from difflib import SequenceMatcher

import msgspec
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from postil.memory.features.notes.read import strip_baselines
from postil.memory.features.notes.revise import revise_memory
from postil.memory.features.notes.views import build_note_view
from postil.memory.features.panel.overview import DOUBTFUL_STATES
from postil.memory.request import Request
from postil.protocol.errors import Conflict
from postil.protocol.methods.panel import CodeLine, Comparison, NoteDetail, NoteQuery, ReviseSeen
from postil.protocol.stored.anchors import Location

_MAX_EVENTS = 100


def note_detail(request: Request, params: NoteQuery) -> NoteDetail:
    """Return a note with its latest history, and the old and new code of each anchor that has changed or gone."""
    notebook = request.notebook
    note = notebook.note(params.id)
    view = build_note_view(request, note)
    history = notebook.history(note)[::-1]
    comparisons = [
        _compare_code(location, *request.anchors.compare(anchor))
        for anchor, location in zip(note.anchors, view.anchors, strict=True)
        if location.state in DOUBTFUL_STATES
    ]
    events = [strip_baselines(event) for event in history[:_MAX_EVENTS]]
    version = f"{_digest(note)}:{_digest([comparison.now for comparison in comparisons])}"
    return NoteDetail(view, version, comparisons, events, len(history) - len(events))


def revise_seen(request: Request, params: ReviseSeen) -> NoteDetail:
    """Revise a note, unless it has changed since the panel showed it.

    A confirmation must be of the code that was shown, so for that the code must not have changed either.
    """
    change = params.change
    note = request.notebook.note(change.id)
    if _digest(note) != params.version.partition(":")[0]:
        raise Conflict(f"Note {note.id} has changed since you opened it. Look at it again first.")
    confirms = params.confirms or change.action == "confirm"
    if confirms and note_detail(request, NoteQuery(note.id)).version != params.version:
        raise Conflict(f"The code of note {note.id} has changed again. Look at it first.")
    change = replace(change, revision=note.revision)
    kept_anchors = []
    if change.action == "edit" and (params.dropped_anchors or change.files is not None or change.symbols is not None):
        # Placing these again would lose the code that a moved or missing one was tied to.
        kept_anchors = [anchor for index, anchor in enumerate(note.anchors) if index not in params.dropped_anchors]
        change = replace(change, files=change.files or [])
    revise_memory(request, change, kept_anchors, confirms=params.confirms, is_form=True)
    return note_detail(request, NoteQuery(note.id))


def _digest(value: object) -> str:
    return xxh3_64_hexdigest(msgspec.json.encode(value))


def _compare_code(location: Location, old_code: str, new_code: str) -> Comparison:
    """Return the lines of both versions, with those that differ marked."""
    old = old_code.split("\n") if old_code else []
    new = new_code.split("\n") if new_code else []
    comparison = Comparison(location, [], [])
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        comparison.before += [CodeLine(line, tag != "equal") for line in old[old_start:old_end]]
        comparison.now += [CodeLine(line, tag != "equal") for line in new[new_start:new_end]]
    return comparison
