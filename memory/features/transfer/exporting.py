"""An export: all that a project's shelf and pages hold, as JSON to restore or as Markdown to read."""

import os
from pathlib import Path
from typing import Literal

import msgspec

from postil.memory.features.pages.folders import folder_of
from postil.memory.features.transfer.archive import FORMAT, FORMAT_KEY, Archive, Page
from postil.memory.features.transfer.as_markdown import as_markdown, is_markdown_export
from postil.memory.request import Request
from postil.protocol.methods.pages import PageScope
from postil.protocol.stored.notes import Event
from postil.protocol.text import well_formed
from postil.store.notes.note_store import NoteStore

Format = Literal["json", "markdown"]


def export_memory(request: Request, format: Format = "json", *, with_global: bool = False) -> str:
    archive = gathered(request, with_global=with_global)
    if format == "markdown":
        return as_markdown(archive)
    return msgspec.json.format(msgspec.json.encode(archive), indent=1).decode() + "\n"


def may_replace(file: Path) -> bool:
    """Only an earlier export is written over: `export AGENTS.md` is one slip away from `import AGENTS.md`."""
    if not file.is_file():
        return True
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        opening = stream.read(1000)
    return not opening.strip() or f'"{FORMAT_KEY}":' in opening or is_markdown_export(opening)


def gathered(request: Request, *, with_global: bool) -> Archive:
    notebook = request.notebook
    own = notebook.project_store()
    shared = notebook.global_store if with_global else None
    notes = {id: note for store in (shared, own) if store for id, note in store.notes().items()}
    return Archive(
        format=FORMAT,
        project=well_formed(os.path.basename(request.root)),
        exported_at=request.now,
        notes=sorted(notes.values(), key=lambda note: note.created_at),
        tasks=list(own.tasks().values()) if own else [],
        sessions=list(own.sessions().values()) if own else [],
        acceptances=list(own.accepted().values()) if own else [],
        pages=_pages(request, "project"),
        history=_history(own),
        global_pages=_pages(request, "global") if with_global else [],
        global_history=_history(shared),
    )


def _history(store: NoteStore | None) -> list[Event]:
    return store.events(None, None, None, -1)[::-1] if store else []


def _pages(request: Request, scope: PageScope) -> list[Page]:
    if not (folder := folder_of(request, scope)):
        return []
    # Not `folder.read`, which refuses a page that has grown past the limit by hand.
    return [Page.of(file.path, folder.file(file.path).read_bytes()) for file in folder.listing(whole=True)]
