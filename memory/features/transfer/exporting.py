"""Exporting all that a project's store and pages hold, as JSON to restore or as Markdown to read."""

import os
from pathlib import Path
from typing import Literal

import msgspec

from postil.memory.features.learning.inventory import read_inventory_or_warn
from postil.memory.features.pages.folders import find_page_folder
from postil.memory.features.sessions.lifecycle import find_sessions
from postil.memory.features.transfer.archive import FORMAT_KEY, Archive, ExportedPage
from postil.memory.features.transfer.markdown_export import is_markdown_export, render_markdown
from postil.memory.features.transfer.receipts import RECEIPTS
from postil.memory.request import Request
from postil.memory.workspace import external
from postil.protocol.methods.pages import PageScope
from postil.protocol.stored.notes import Event
from postil.protocol.text import well_formed
from postil.store.notes.note_store import NoteStore

ExportFormat = Literal["json", "markdown"]


def export_memory(request: Request, format: ExportFormat = "json", *, with_global: bool = False) -> str:
    """Return the text of an export. Global notes and pages are left out unless they are asked for."""
    archive = _build_archive(request, with_global=with_global)
    if format == "markdown":
        return render_markdown(archive, request.settings.index.encodings)
    return msgspec.json.format(msgspec.json.encode(archive), indent=1).decode() + "\n"


def may_replace(file: Path) -> bool:
    """Whether an export may be written to this file: it is absent, empty or an earlier export.

    Any other file is protected, because `export AGENTS.md` is one slip away from `import AGENTS.md`.
    """
    if not external.is_file(file):
        return True
    start = external.read_utf8_start(file, 1000)
    return not start.strip() or f'"{FORMAT_KEY}":' in start or is_markdown_export(start)


def _build_archive(request: Request, *, with_global: bool) -> Archive:
    project_store = request.notebook.project_store()
    global_store = request.notebook.global_store if with_global else None
    notes = {id: note for store in (global_store, project_store) if store for id, note in store.notes().items()}
    learned = read_inventory_or_warn(request)
    return Archive(
        format=max((note.oldest_format for note in notes.values()), default=1),
        project=well_formed(os.path.basename(request.root)),
        exported_at=request.now,
        notes=sorted(notes.values(), key=lambda note: note.created_at),
        tasks=list(project_store.tasks().values()) if project_store else [],
        sessions=list(find_sessions(request).values()),
        acceptances=list(project_store.accepted().values()) if project_store else [],
        pages=_read_pages(request, "project"),
        history=_read_history(project_store),
        global_pages=_read_pages(request, "global") if with_global else [],
        global_history=_read_history(global_store),
        pitfalls=sorted(learned.pitfalls, key=lambda pitfall: (pitfall.seen_at, pitfall.id)),
        session_records=sorted(learned.records, key=lambda record: (record.updated_at, record.id)),
        dismissed=sorted(learned.dismissed),
    )


def _read_history(store: NoteStore | None) -> list[Event]:
    """Return all of a store's events but the receipts of imports, the oldest first."""
    events = store.events(None, None, None, -1) if store else []
    return [event for event in reversed(events) if event.subject != RECEIPTS]


def _read_pages(request: Request, scope: PageScope) -> list[ExportedPage]:
    """Read every page of a scope. `PageFolder.read` would refuse one that was edited by hand past the size limit."""
    folder = find_page_folder(request, scope)
    if not folder:
        return []
    return [
        ExportedPage.from_bytes(page.path, external.read_file(folder.file(page.path)))
        for page in folder.listing(whole=True)
    ]
