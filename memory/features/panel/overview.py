"""The handler of `panel/overview`: the project's counts, and what awaits the user's review."""

import heapq

from postil.memory.features.recall.blocks.system_blocks import build_rules_block
from postil.memory.notebook.shared import acceptance_digest
from postil.memory.request import Request
from postil.protocol.methods.panel import Overview, Queue
from postil.protocol.methods.sessions import Nothing
from postil.protocol.stored.notes import Note

DOUBTFUL_STATES = ("changed", "missing")
"""The states of an anchor that put its note up for review."""
_QUEUE_LENGTH = 200


def overview(request: Request, _: Nothing) -> Overview:
    """Return the project's counts and review queues, with a stamp that tells the panel when to load them again."""
    notebook = request.notebook
    notes = notebook.notes().values()
    in_use = [note for note in notes if note.status in ("active", "draft") and not note.has_expired(request.now)]
    active = [note for note in in_use if note.status == "active"]
    declined = find_declined(request, in_use)
    undecided = [
        note
        for note in in_use
        if note.id not in declined and (note.status == "draft" or note.proposed_global or note.sharing == "pending")
    ]
    anchors = {anchor for note in in_use for anchor in note.anchors}
    locations = {anchor: request.anchors.locate(anchor) for anchor in anchors}
    doubtful_anchors = {anchor for anchor, location in locations.items() if location.state in DOUBTFUL_STATES}
    versions = frozenset((note.id, note.revision, note.sharing) for note in notes)
    file_digests = {request.snapshot.digest(path) for anchor in doubtful_anchors if (path := locations[anchor].path)}
    folder, problems = notebook.folder(), notebook.files_left_out()
    return Overview(
        root=request.root,
        store=str(folder) if folder else None,
        notes=sum(1 for note in active if not note.rule),
        rules=sum(1 for note in active if note.rule),
        doubtful=_build_queue([note for note in active if not doubtful_anchors.isdisjoint(note.anchors)]),
        undecided=_build_queue(undecided),
        rules_text=build_rules_block(request),
        tasks={task.id: task.title for task in notebook.tasks().values()},
        problems=problems,
        stamp=str(
            hash(
                (
                    len(in_use),
                    len(declined),
                    *problems.items(),
                    versions,
                    frozenset(locations.values()),
                    frozenset(file_digests),
                )
            )
        ),
    )


def find_declined(request: Request, notes: list[Note]) -> set[str]:
    """Return the ids of the pending notes whose present text the user has declined. A new text is asked about again."""
    store = request.notebook.project_store()
    return {
        note.id
        for note in notes
        if store and note.sharing == "pending"
        for event in store.events(note.id, "decline", None, -1)
        if event.detail.get("digest") == acceptance_digest(note)
    }


def _build_queue(notes: list[Note]) -> Queue:
    first = heapq.nlargest(_QUEUE_LENGTH, notes, key=lambda note: (note.priority, note.created_at))
    return Queue(len(notes), [note.id for note in first])
