"""Writing a haul: what is new goes in, in one transaction a shelf, and nothing that is there changes."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

from postil.memory.features.pages.folders import folder_of, subject_of
from postil.memory.features.transfer.batch import ImportBatch, ImportedNote, ScopeBatch, is_elsewhere
from postil.memory.request import Request
from postil.memory.workspace import roots
from postil.protocol.errors import PostilError
from postil.protocol.methods.pages import PageScope
from postil.protocol.stored.anchors import Anchor
from postil.protocol.stored.notes import Event, Note
from postil.protocol.text import one_line
from postil.store.notes.note_store import NoteStore, Writer
from postil.store.pages import PageFolder

_LEDGER = "imports"
"""The subject that lists imported global notes. A delete is recorded only in the project where it was made."""


class Counts(msgspec.Struct):
    notes: int = 0
    rules: int = 0
    tasks: int = 0
    sessions: int = 0
    pages: int = 0
    global_notes: int = 0
    global_pages: int = 0
    acceptances: int = 0


@dataclass
class _Sorting:
    new: ScopeBatch = field(default_factory=ScopeBatch)
    known: int = 0
    deleted: list[str] = field(default_factory=list)
    conflicts: list[tuple[str, str]] = field(default_factory=list)


def apply_import(request: Request, batch: ImportBatch, *, dry_run: bool) -> tuple[Counts, int]:
    """What was added, and how many items were here already."""
    sortings = {scope: _sorted(request, scope, load) for scope, load in batch.loads.items()}
    for scope, sorting in sortings.items():
        if dry_run or sorting.new == ScopeBatch():
            continue
        for arrival in sorting.new.notes.values():
            arrival.note = _anchored(request, arrival)
        notebook = request.notebook
        with (notebook.global_store if scope == "global" else notebook.open_or_create().notes).writing() as writer:
            # Another import may have got there first.
            sortings[scope] = again = _sorted(request, scope, batch.loads[scope])
            _write(request, scope, again, writer)
    for scope, sorting in sortings.items():
        for label in sorting.deleted:
            batch.skip(label, "deleted", "it was deleted here")
        for path, reason in sorting.conflicts:
            batch.skip(f"{scope} page {path}", "conflict", reason)
    own, shared = sortings["project"].new, sortings["global"].new
    rules = sum(arrival.note.kind == "rule" for arrival in own.notes.values())
    added = Counts(
        len(own.notes) - rules, rules, len(own.tasks), len(own.sessions), len(own.pages),
        len(shared.notes), len(shared.pages), len(own.acceptances),
    )  # fmt: skip
    return added, sum(sorting.known for sorting in sortings.values())


def _sorted(request: Request, scope: PageScope, load: ScopeBatch) -> _Sorting:
    sorting = _Sorting()
    if load == ScopeBatch():
        return sorting
    notebook = request.notebook
    own = notebook.project_store()
    store = notebook.global_store if scope == "global" else own
    notes = {**notebook.global_store.notes(), **(own.notes() if own else {})}
    rules = {_wording(note) for note in notes.values() if note.rule and note.is_live(request.now)}
    deleted = {event.subject for event in _events(own, None, "delete") if event.before is None}
    seen = {id for event in _events(notebook.global_store, _LEDGER, None) for id in event.detail.get("ids", ())}
    for id, arrival in load.notes.items():
        if id in deleted and id not in notes:
            sorting.deleted.append(arrival.label)
        elif id in notes or (arrival.source and (id in seen or _wording(arrival.note) in rules)):
            sorting.known += 1
        else:
            sorting.new.notes[id] = arrival
    tasks, sessions = (store.tasks(), store.sessions()) if store else ({}, {})
    sorting.new.tasks = {id: task for id, task in load.tasks.items() if id not in tasks}
    sorting.new.sessions = {id: session for id, session in load.sessions.items() if id not in sessions}
    sorting.known += len(load.tasks) + len(load.sessions) - len(sorting.new.tasks) - len(sorting.new.sessions)
    accepted = store.accepted() if store else {}
    sorting.new.acceptances = {id: each for id, each in load.acceptances.items() if id not in accepted}
    _sort_pages(request, scope, load, store, sorting)
    # What stays as it is here keeps its own history.
    settled = {*notes, *tasks, *(load.notes.keys() - sorting.new.notes.keys())}
    settled |= {f"session:{id}" for id in sessions} | {subject_of(path) for path, _ in sorting.conflicts}
    held = Counter(map(msgspec.json.encode, _events(store, None, None))) if load.events else Counter()
    for event in load.events:
        held[key := msgspec.json.encode(event)] -= 1
        if held[key] < 0 and event.subject not in settled:
            sorting.new.events.append(event)
    return sorting


def _sort_pages(
    request: Request, scope: PageScope, load: ScopeBatch, store: NoteStore | None, sorting: _Sorting
) -> None:
    # Where there is no folder yet, one that does not exist either still checks the names.
    folder = folder_of(request, scope) or PageFolder(request.home.path / "projects" / "-" / "pages")
    for path, data in load.pages.items():
        earlier = {event.detail.get("digest") for event in _events(store, subject_of(path), "import")}
        try:
            if _digest(data) in earlier or (folder.exists(path) and folder.read(path) == data):
                sorting.known += 1
            elif folder.exists(path):
                sorting.conflicts.append((path, "a different page has this name; rename that one and import again"))
            else:
                sorting.new.pages[path] = data
        except PostilError as refusal:
            sorting.conflicts.append((path, refusal.args[0]))


def _write(request: Request, scope: PageScope, sorting: _Sorting, writer: Writer) -> None:
    new = sorting.new
    for arrival in new.notes.values():
        writer.put("notes", arrival.note)
    for task in new.tasks.values():
        writer.put("tasks", task)
    for session in new.sessions.values():
        writer.put("sessions", session)
    for acceptance in new.acceptances.values():
        writer.put("accepted", acceptance)
    writer.record(new.events)
    imported = {id: arrival.source for id, arrival in new.notes.items() if arrival.source}
    writer.record(request.event("import", id, f"from {source}") for id, source in imported.items())
    if scope == "global" and imported:
        writer.record([request.event("import", _LEDGER, ids=list(imported))])
    if folder := folder_of(request, scope):
        for path, data in list(new.pages.items()):
            try:
                folder.write(path, data)
            except PostilError as refusal:
                del new.pages[path]
                sorting.conflicts.append((path, refusal.args[0]))
            else:
                writer.record([request.event("import", subject_of(path), digest=_digest(data))])


def _anchored(request: Request, arrival: ImportedNote) -> Note:
    """What cannot be an anchor is kept in the metadata."""
    note = arrival.note
    if not (arrival.files or arrival.symbols):
        return note
    files = [file for file in arrival.files if _is_inside(request.root, file)]
    anchors: list[Anchor] = request.anchors.place(files, arrival.symbols)
    if outside := [file for file in arrival.files if file not in files]:
        note = replace(note, metadata={**note.metadata, "outside_files": outside})
    return replace(note, anchors=anchors)


def _is_inside(root: str, file: str) -> bool:
    try:
        roots.inside(root, file)
    except (PostilError, ValueError, OSError):
        return False
    return bool(file.strip()) and not is_elsewhere(file)


def _events(store: NoteStore | None, subject: str | None, action: str | None) -> list[Event]:
    return store.events(subject, action, None, -1) if store else []


def _wording(note: Note) -> tuple[str | None, str]:
    return note.rule, one_line(note.body).casefold().rstrip(".。")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
