"""The panel's handlers for one note. They show it, and change, delete or decline it only as it was shown."""

import msgspec
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from postil.memory.features.notes.editing import editing
from postil.memory.features.notes.read import strip_baselines
from postil.memory.features.notes.revise import revise_memory
from postil.memory.features.notes.views import build_note_view
from postil.memory.features.panel.comparison import compare_code
from postil.memory.features.panel.overview import DOUBTFUL_STATES, find_declined
from postil.memory.notebook.shared import acceptance_digest
from postil.memory.request import Request
from postil.memory.workspace import shared_folder
from postil.memory.workspace.manifests import project_tags
from postil.protocol.errors import Conflict
from postil.protocol.methods.panel import Deleted, NoteDetail, NoteQuery, ReviseSeen, SeenNote
from postil.protocol.stored.notes import Note
from postil.ranking.notes.triggers import find_trigger_faults
from postil.store.notes import backups

_MAX_EVENTS = 100


def note_detail(request: Request, params: NoteQuery) -> NoteDetail:
    """Return a note with its latest history, and the old and new code of each anchor that has changed or gone."""
    notebook = request.notebook
    note = notebook.note(params.id)
    view = build_note_view(request, note)
    history = notebook.history(note)[::-1]
    comparisons = [
        compare_code(request, anchor, location)
        for anchor, location in zip(note.anchors, view.anchors, strict=True)
        if location.state in DOUBTFUL_STATES
    ]
    events = [strip_baselines(event) for event in history[:_MAX_EVENTS]]
    code_now = [[line.text for line in comparison.now] for comparison in comparisons]
    file, file_problem = _find_shared_file(request, note)
    hidden_edit = notebook.unshared_edit(note) or _replay_discarded_edits(request, note)
    return NoteDetail(
        note=view,
        version=f"{_digest(note)}:{_digest(code_now)}",
        comparisons=comparisons,
        history=events,
        earlier_events=len(history) - len(events),
        file=file,
        file_problem=file_problem,
        hidden_edit=build_note_view(request, hidden_edit) if hidden_edit else None,
        is_declined=bool(find_declined(request, [note])),
        trigger_faults=list(find_trigger_faults(note.trigger, project_tags(request.root))) if note.trigger else [],
    )


def revise_seen(request: Request, params: ReviseSeen) -> NoteDetail:
    """Revise a note, unless it has changed since the panel showed it.

    A confirmation must be of the code that was shown, so for that the code must not have changed either.
    """
    change = params.change
    note = _require_as_seen(request, change.id, params.version)
    confirms = params.confirms or change.action == "confirm"
    if confirms and note_detail(request, NoteQuery(note.id)).version != params.version:
        raise Conflict("Its code has changed again since it was shown. Look at the new code first.")
    change = replace(change, revision=note.revision)
    if change.action == "edit" and change.expires_at is None:
        # The form shows the expiry, so a new kind, priority or tag must not set another.
        change = replace(change, expires_at=note.expires_at.isoformat() if note.expires_at else "never")
    kept_anchors = []
    if change.action == "edit" and (params.dropped_anchors or change.files is not None or change.symbols is not None):
        # Placing these again would lose the code that a moved or missing one was tied to.
        kept_anchors = [anchor for index, anchor in enumerate(note.anchors) if index not in params.dropped_anchors]
        change = replace(change, files=change.files or [])
    revise_memory(request, change, kept_anchors, confirms=params.confirms, is_form=True)
    return note_detail(request, NoteQuery(note.id))


def delete_seen(request: Request, params: SeenNote) -> Deleted:
    """Delete a note for good, unless it has changed since the panel showed it."""
    with editing(request) as editor:
        editor.delete(_require_as_seen(request, params.id, params.version))
    folders = backups.find_backups_with(request.home, [params.id])
    return Deleted(list(map(str, folders)), list(map(str, editor.unscrubbed)))


def decline_seen(request: Request, params: SeenNote) -> NoteDetail:
    """Take a teammate's pending note out of the review queue. It stays unaccepted, and its file is not touched."""
    note = _require_as_seen(request, params.id, params.version)
    if note.sharing != "pending":
        raise Conflict("Only a shared note that awaits acceptance can be declined.")
    with request.notebook.open_or_create().notes.writing() as writer:
        writer.record([request.event("decline", note.id, digest=acceptance_digest(note))])
    return note_detail(request, NoteQuery(note.id))


def _require_as_seen(request: Request, id: str, version: str) -> Note:
    """Return the note. Raise `Conflict` if it is not as it was shown, or if a change to it would be hidden."""
    note = request.notebook.note(id)
    file, problem = _find_shared_file(request, note)
    if problem:
        raise Conflict(f"Its shared file {file} cannot be read: {problem}. Mend that file first.")
    if _digest(note) != version.partition(":")[0]:
        raise Conflict("The note has changed since it was shown. Look at it again first.")
    return note


def _find_shared_file(request: Request, note: Note) -> tuple[str | None, str | None]:
    """Return the path of a note's shared file, if it has one, and the reason why it cannot be read, if there is one."""
    contents = request.notebook.shared.read_contents()
    path = f"{shared_folder.FOLDER}/{contents.files.get(note.id, f'{note.id}.md')}"
    problem = None if note.sharing else contents.problems.get(path)
    return path if note.sharing or problem else None, problem


def _replay_discarded_edits(request: Request, note: Note) -> Note | None:
    """Return the note with the edits that git has discarded from its shared file, or None if there are none."""
    events = request.notebook.discarded_edits(note)
    written = {name: value for event in events for name, value in event.detail["wrote"].items()}
    return msgspec.convert(msgspec.to_builtins(note) | written, Note) if written else None


def _digest(value: object) -> str:
    return xxh3_64_hexdigest(msgspec.json.encode(value))
