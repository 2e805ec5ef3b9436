"""`panel/overview` and `panel/recalls`."""

import heapq

from postil.memory.features.recall.blocks.system_blocks import rules_block
from postil.memory.request import Request
from postil.protocol.methods.panel import Overview, Queue, RecallLog, RecallQuery
from postil.protocol.methods.sessions import Nothing
from postil.protocol.stored.anchors import Anchor, Location
from postil.protocol.stored.notes import Note

DOUBTFUL_STATES = ("changed", "missing")
_QUEUE_LENGTH = 200
_SHOWN = ("recall", "hold", "margin", "show")
_ACTIONS = {"shown": _SHOWN, "withheld": ("withhold",), "all": (*_SHOWN, "withhold")}


def overview(request: Request, _: Nothing) -> Overview:
    notebook = request.notebook
    notes = notebook.notes().values()
    in_use = [note for note in notes if note.status in ("active", "draft") and not note.has_expired(request.now)]
    active = [note for note in in_use if note.status == "active"]
    anchors = {anchor for note in in_use for anchor in note.anchors}
    places: dict[Anchor, Location] = {anchor: request.anchors.locate(anchor) for anchor in anchors}
    in_doubt = {anchor for anchor, place in places.items() if place.state in DOUBTFUL_STATES}
    versions = [(note.id, note.revision, note.sharing) for note in notes]
    contents = {request.snapshot.digest(path) for anchor in in_doubt if (path := places[anchor].path)}
    folder = notebook.folder()
    return Overview(
        root=request.root,
        store=str(folder) if folder else None,
        notes=sum(not note.rule for note in active),
        rules=sum(bool(note.rule) for note in active),
        doubtful=_queue([note for note in active if not in_doubt.isdisjoint(note.anchors)]),
        undecided=_queue([n for n in in_use if n.status == "draft" or n.proposed_global or n.sharing == "pending"]),
        rules_text=rules_block(request),
        tasks={task.id: task.title for task in notebook.tasks().values()},
        problems=notebook.files_left_out(),
        stamp=str(hash((len(in_use), frozenset(versions), frozenset(places.values()), frozenset(contents)))),
    )


def recalls(request: Request, params: RecallQuery) -> RecallLog:
    notebook = request.notebook
    if not (stores := notebook.open_existing()):
        return RecallLog([], {})
    events = [
        each for action in _ACTIONS[params.outcome] for each in stores.activity.events(None, action, None, params.limit)
    ]
    events = sorted(events, key=lambda event: event.at, reverse=True)[: params.limit]
    notes = notebook.notes()
    return RecallLog(events, {event.subject: notes[event.subject].title for event in events if event.subject in notes})


def _queue(notes: list[Note]) -> Queue:
    first = heapq.nlargest(_QUEUE_LENGTH, notes, key=lambda note: (note.priority, note.created_at))
    return Queue(len(notes), [note.id for note in first])
