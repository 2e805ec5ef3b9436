"""Writing an import's batch. New items are added in one transaction for each store, and nothing there is changed."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from postil.memory.features.pages.folders import find_page_folder, page_subject
from postil.memory.features.sessions.lifecycle import find_sessions
from postil.memory.features.transfer.apply_learned import apply_learned
from postil.memory.features.transfer.batch import ImportBatch, ImportedNote, ScopeBatch, has_foreign_drive
from postil.memory.features.transfer.learned import LearnedBatch
from postil.memory.features.transfer.receipts import GLOBAL_IMPORTS, UNDO, Digests, Receipt, digest_of
from postil.memory.request import Request
from postil.memory.workspace import external, roots
from postil.protocol.errors import PostilError
from postil.protocol.methods.pages import PageScope
from postil.protocol.stored.notes import Event, Note
from postil.protocol.text import one_line
from postil.store.notes.note_store import NoteStore, Writer
from postil.store.pages import PageFolder


class Counts(msgspec.Struct):
    """How many items of each kind an import adds. `notes` does not include `rules`."""

    notes: int = 0
    rules: int = 0
    tasks: int = 0
    sessions: int = 0
    pages: int = 0
    global_notes: int = 0
    global_pages: int = 0
    acceptances: int = 0
    pitfalls: int = 0
    session_records: int = 0
    dismissals: int = 0

    def by_noun(self) -> dict[str, int]:
        """Return the counts that are not zero, each under a singular noun such as "global note"."""
        counts = msgspec.structs.asdict(self)
        return {name.removesuffix("s").replace("_", " "): count for name, count in counts.items() if count}


class Applied(NamedTuple):
    """What an import added, or would add."""

    added: Counts
    known: int
    """How many items were here already."""
    notes: list[ImportedNote]
    """The project's new notes and rules."""


@dataclass
class _ImportPlan:
    """One scope's items, sorted by what is to be done with them."""

    new: ScopeBatch = field(default_factory=ScopeBatch)
    known: int = 0
    """How many are in the store already."""
    deleted: list[str] = field(default_factory=list)
    """The labels of the notes that the user has deleted here."""
    conflicts: list[tuple[str, str]] = field(default_factory=list)
    """The pages that cannot be written, each as its path and the reason."""


def apply_import(request: Request, batch: ImportBatch, receipt: Receipt, *, dry_run: bool) -> Applied:
    """Write the items of a batch that are new. Each transaction also records what it wrote, under `receipt`.

    Deleted notes and conflicting pages are added to `batch.skipped`.
    """
    plans = {scope: _plan(request, scope, items) for scope, items in batch.scopes.items()}
    for scope, plan in plans.items():
        if dry_run or plan.new.is_empty:
            continue
        for imported in plan.new.notes.values():
            imported.note = _attach_anchors(request, imported)
        store = request.notebook.global_store if scope == "global" else request.notebook.open_or_create().notes
        with store.writing() as writer:
            # Plan again under the write lock, because another import may have got there first.
            plans[scope] = _plan(request, scope, batch.scopes[scope])
            _write(request, scope, plans[scope], writer)
            if any((digests := _list_digests(plans[scope].new)).values()):
                writer.record([replace(receipt, items=digests).to_event(request)])
    for scope, plan in plans.items():
        for label in plan.deleted:
            batch.skip(label, "deleted", "it was deleted here")
        for path, reason in plan.conflicts:
            batch.skip(f"{scope} page {path}", "conflict", reason)
    learned, known_learned = apply_learned(request, batch, receipt, dry_run=dry_run)
    counts = _count(plans["project"].new, plans["global"].new, learned)
    known = known_learned + sum(plan.known for plan in plans.values())
    return Applied(counts, known, list(plans["project"].new.notes.values()))


def _list_digests(new: ScopeBatch) -> Digests:
    notes = {id: imported.note for id, imported in new.notes.items()}
    tables: dict[str, Mapping[str, object]] = {
        "notes": notes,
        "tasks": new.tasks,
        "sessions": new.sessions,
        "accepted": new.acceptances,
        "pages": new.pages,
    }
    return {table: {id: digest_of(item) for id, item in items.items()} for table, items in tables.items()}


def _count(project_items: ScopeBatch, global_items: ScopeBatch, learned: LearnedBatch) -> Counts:
    rules = sum(imported.note.kind == "rule" for imported in project_items.notes.values())
    return Counts(
        notes=len(project_items.notes) - rules,
        rules=rules,
        tasks=len(project_items.tasks),
        sessions=len(project_items.sessions),
        pages=len(project_items.pages),
        global_notes=len(global_items.notes),
        global_pages=len(global_items.pages),
        acceptances=len(project_items.acceptances),
        pitfalls=len(learned.pitfalls),
        session_records=len(learned.records),
        dismissals=len(learned.dismissed),
    )


def _plan(request: Request, scope: PageScope, items: ScopeBatch) -> _ImportPlan:
    """Compare one scope's items with what is stored."""
    plan = _ImportPlan()
    if items.is_empty:
        return plan
    global_store, project_store = request.notebook.global_store, request.notebook.project_store()
    store = global_store if scope == "global" else project_store

    notes = {**global_store.notes(), **(project_store.notes() if project_store else {})}
    live_rules = {_rule_key(note) for note in notes.values() if note.rule and note.is_live(request.now)}
    deleted = {event.subject for event in _events(project_store, action="delete") if event.before is None}
    imported_before = _list_imported_global_notes(global_store)
    for id, imported in items.notes.items():
        if id in deleted and id not in notes:
            plan.deleted.append(imported.label)
        elif id in notes or (imported.source and (id in imported_before or _rule_key(imported.note) in live_rules)):
            plan.known += 1
        else:
            plan.new.notes[id] = imported

    tasks = store.tasks() if store else {}
    sessions = find_sessions(request) if items.sessions else {}
    accepted = store.accepted() if store else {}
    plan.new.tasks = {id: task for id, task in items.tasks.items() if id not in tasks}
    plan.new.sessions = {id: session for id, session in items.sessions.items() if id not in sessions}
    plan.new.acceptances = {id: acceptance for id, acceptance in items.acceptances.items() if id not in accepted}
    plan.known += len(items.tasks) - len(plan.new.tasks)
    plan.known += len(items.sessions) - len(plan.new.sessions)
    _plan_pages(request, scope, items, store, plan)

    # Whatever stays as it is here keeps its own history.
    unchanged = {*notes, *tasks, *(items.notes.keys() - plan.new.notes.keys())}
    unchanged |= {f"session:{id}" for id in sessions}
    unchanged |= {page_subject(path) for path, _ in plan.conflicts}
    plan.new.events = [event for event in _missing_events(store, items.events) if event.subject not in unchanged]
    return plan


def _list_imported_global_notes(global_store: NoteStore) -> set[str]:
    ids: set[str] = set()
    for event in reversed(_events(global_store, GLOBAL_IMPORTS)):
        listed = set(event.detail.get("ids", ()))
        ids = ids - listed if event.action == UNDO else ids | listed
    return ids


def _plan_pages(
    request: Request, scope: PageScope, items: ScopeBatch, store: NoteStore | None, plan: _ImportPlan
) -> None:
    """Add the pages to a plan. A page that was imported before is known, even if it has been edited since."""
    # If the project has no folder of pages yet, one that does not exist either can still check the names.
    folder = find_page_folder(request, scope) or PageFolder(request.home.path / "projects" / "-" / "pages")
    for path, data in items.pages.items():
        imported_before = {event.detail.get("digest") for event in _events(store, page_subject(path), "import")}
        try:
            if digest_of(data) in imported_before or _holds(folder, path, data):
                plan.known += 1
            elif folder.exists(path):
                plan.conflicts.append((path, "a different page has this name; rename that one and import again"))
            else:
                plan.new.pages[path] = data
        except PostilError as error:
            plan.conflicts.append((path, error.args[0]))


def _holds(folder: PageFolder, path: str, data: bytes) -> bool:
    """Whether the page at this path has just this content. `PageFolder.read` would refuse one past the size limit."""
    file = folder.file(path)
    return external.is_file(file) and external.read_file(file, len(data) + 1) == data


def _missing_events(store: NoteStore | None, events: list[Event]) -> list[Event]:
    """Return the events that the store lacks. Events have no ids, so equal ones are matched one for one."""
    if not events:
        return []
    unmatched = Counter(map(msgspec.json.encode, _events(store)))
    missing = []
    for event in events:
        key = msgspec.json.encode(event)
        if unmatched[key]:
            unmatched[key] -= 1
        else:
            missing.append(event)
    return missing


def _write(request: Request, scope: PageScope, plan: _ImportPlan, writer: Writer) -> None:
    """Write the new items of a plan, and record the import in the history. A page that fails becomes a conflict."""
    new = plan.new
    for imported in new.notes.values():
        writer.put("notes", imported.note)
    for task in new.tasks.values():
        writer.put("tasks", task)
    for session in new.sessions.values():
        writer.put("sessions", session)
    for acceptance in new.acceptances.values():
        writer.put("accepted", acceptance)
    writer.record(new.events)
    sources = {id: imported.source for id, imported in new.notes.items() if imported.source}
    writer.record(request.event("import", id, f"from {source}") for id, source in sources.items())
    if scope == "global" and sources:
        writer.record([request.event("import", GLOBAL_IMPORTS, ids=list(sources))])
    if folder := find_page_folder(request, scope):
        for path, data in list(new.pages.items()):
            try:
                folder.write(path, data, any_size=True)
            except PostilError as error:
                del new.pages[path]
                plan.conflicts.append((path, error.args[0]))
            else:
                writer.record([request.event("import", page_subject(path), digest=digest_of(data))])


def _attach_anchors(request: Request, imported: ImportedNote) -> Note:
    """Return the note, anchored to its files and symbols. Files outside the project go into its metadata instead."""
    note = imported.note
    if not (imported.files or imported.symbols):
        return note
    files = [file for file in imported.files if _is_in_project(request.root, file)]
    anchors = request.anchors.place(files, imported.symbols)
    if outside := [file for file in imported.files if file not in files]:
        note = replace(note, metadata={**note.metadata, "outside_files": outside})
    return replace(note, anchors=anchors)


def _is_in_project(root: str, file: str) -> bool:
    try:
        roots.project_path(root, file)
    except (PostilError, ValueError, OSError):
        return False
    return bool(file.strip()) and not has_foreign_drive(file)


def _events(store: NoteStore | None, subject: str | None = None, action: str | None = None) -> list[Event]:
    return store.events(subject, action, None, -1) if store else []


def _rule_key(note: Note) -> tuple[str | None, str]:
    """Return a key that two rules share if they differ only in case, spacing or a final full stop."""
    return note.rule, one_line(note.body).casefold().rstrip(".。")
