"""The handlers of `panel/overview` and `panel/recalls`: what awaits the user's review, and what was recalled."""

import heapq

from postil.memory.features.learning.inventory import LearnedItem, read_inventory_or_warn
from postil.memory.features.recall.blocks.system_blocks import build_rules_block
from postil.memory.request import Request
from postil.protocol.display.learned import label_item
from postil.protocol.methods.panel import Overview, Queue, RecallLog, RecallQuery
from postil.protocol.methods.sessions import Nothing
from postil.protocol.stored.notes import Note

DOUBTFUL_STATES = ("changed", "missing")
"""The states of an anchor that put its note up for review."""
_QUEUE_LENGTH = 200
_SHOWING_ACTIONS = ("recall", "hold", "margin", "show")
_ACTIONS_BY_OUTCOME = {"shown": _SHOWING_ACTIONS, "withheld": ("withhold",), "all": (*_SHOWING_ACTIONS, "withhold")}


def overview(request: Request, _: Nothing) -> Overview:
    """Return the project's counts and review queues, with a stamp that tells the panel when to load them again."""
    notebook = request.notebook
    notes = notebook.notes().values()
    in_use = [note for note in notes if note.status in ("active", "draft") and not note.has_expired(request.now)]
    active = [note for note in in_use if note.status == "active"]
    undecided = [note for note in in_use if note.status == "draft" or note.proposed_global or note.sharing == "pending"]
    anchors = {anchor for note in in_use for anchor in note.anchors}
    locations = {anchor: request.anchors.locate(anchor) for anchor in anchors}
    doubtful_anchors = {anchor for anchor, location in locations.items() if location.state in DOUBTFUL_STATES}
    versions = frozenset((note.id, note.revision, note.sharing) for note in notes)
    file_digests = {request.snapshot.digest(path) for anchor in doubtful_anchors if (path := locations[anchor].path)}
    folder = notebook.folder()
    return Overview(
        root=request.root,
        store=str(folder) if folder else None,
        notes=sum(1 for note in active if not note.rule),
        rules=sum(1 for note in active if note.rule),
        doubtful=_build_queue([note for note in active if not doubtful_anchors.isdisjoint(note.anchors)]),
        undecided=_build_queue(undecided),
        rules_text=build_rules_block(request),
        tasks={task.id: task.title for task in notebook.tasks().values()},
        problems=notebook.files_left_out(),
        stamp=str(hash((len(in_use), versions, frozenset(locations.values()), frozenset(file_digests)))),
    )


def recalls(request: Request, params: RecallQuery) -> RecallLog:
    """Return the latest events in which a note or a learned item was shown or withheld, with their titles."""
    notebook = request.notebook
    stores = notebook.open_existing()
    if not stores:
        return RecallLog([], {}, {})
    events = []
    for action in _ACTIONS_BY_OUTCOME[params.outcome]:
        events += stores.activity.events(None, action, None, params.limit)
    events = sorted(events, key=lambda event: event.at, reverse=True)[: params.limit]
    notes = notebook.notes()
    subjects = {event.subject for event in events}
    pitfalls, records, _ = read_inventory_or_warn(request)
    items: list[LearnedItem] = [*pitfalls, *records]
    learned = {item.id: label_item(item) for item in items if item.id in subjects}
    return RecallLog(events, {id: notes[id].title for id in sorted(subjects) if id in notes}, learned)


def _build_queue(notes: list[Note]) -> Queue:
    first = heapq.nlargest(_QUEUE_LENGTH, notes, key=lambda note: (note.priority, note.created_at))
    return Queue(len(notes), [note.id for note in first])
