"""`read_memory` and `memory_audit`."""

import difflib
import re

from msgspec.structs import replace

from postil.memory.features.notes.views import view_of
from postil.memory.features.pages import folders as pages
from postil.memory.request import Request
from postil.protocol.display.notes import brief, event_lines, full_text
from postil.protocol.errors import Conflict, NotFound
from postil.protocol.methods.notes import Audit, AuditQuery, Reading, ReadMemory
from postil.protocol.stored.notes import Event, Note
from postil.protocol.text import clip, one_line, pack

_MAX_DIFF_CHARS = 2000
_HISTORY_IN_TEXT = 25
_NOTE_ID = re.compile(r"n-[a-z2-7]{8}")


def read_memory(request: Request, params: ReadMemory) -> Reading:
    note = None if params.scope else _note_named(request, params.ref)
    if note is None:
        return _read_page(request, params)
    notebook = request.notebook
    request.log([request.event("read", note.id)])
    view = view_of(request, note)
    history = list(map(published, notebook.history(note))) if params.history else []
    lines = [*full_text(view, request.now)]
    if private := notebook.unshared_edit(note):
        lines.append(f"Edited while its shared file was away, and not in that file: {private.title} | {private.body}")
    for anchor, location in zip(note.anchors, view.anchors, strict=True):
        if location.state == "changed":
            lines.append(_difference(*request.anchors.compare(anchor)))
    lines += _history_lines(history)
    return Reading(note=view, history=history, text="\n".join(filter(None, lines)))


def memory_audit(request: Request, params: AuditQuery) -> Audit:
    notebook = request.notebook
    subject = _subject_named(request, params.ref) if params.ref else None
    asked = (subject, params.action, params.session, params.limit)
    stores = notebook.open_existing()
    events = [*stores.notes.events(*asked), *stores.activity.events(*asked)] if stores else []
    if request.author == "user" or params.ref:  # The global file's history tells of other projects' sessions.
        events += notebook.global_store.events(*asked)
    events = sorted(map(published, events), key=lambda event: event.at, reverse=True)[: params.limit]
    lines = [next(event_lines(event)) for event in events]
    text = pack(lines, request.settings.search.max_text_chars, lambda count: f"({count} earlier events left out.)")[0]
    return Audit(events=events, text=text or "Nothing has been recorded.")


def published(event: Event) -> Event:
    """Baselines are the store's own business."""
    if not isinstance(event.before, dict):
        return event
    anchors = [{"path": a.get("path"), "symbol": a.get("symbol")} for a in event.before.get("anchors", ())]
    return replace(event, before={**event.before, "anchors": anchors})


def _note_named(request: Request, ref: str) -> Note | None:
    notes = request.notebook.notes()
    if ref in notes:
        return notes[ref]
    titled = [note for note in notes.values() if note.title == ref.strip()]
    titled = [note for note in titled if note.is_live(request.now)] or titled
    if len(titled) > 1:
        choices = "; ".join(brief(note, request.now) for note in titled[:8])
        raise Conflict(f"{len(titled)} notes have that title. Read one by its id: {choices}")
    return titled[0] if titled else None


def _subject_named(request: Request, ref: str) -> str:
    """A deleted note is known by the shape of its id alone."""
    if note := _note_named(request, ref):
        return note.id
    return ref if _NOTE_ID.fullmatch(ref) else pages.subject_of(ref.removeprefix("page:"))


def _read_page(request: Request, params: ReadMemory) -> Reading:
    page = pages.find_page(request, params.ref, params.scope)
    history = pages.history(request, params.ref, page.scope if page else params.scope) if params.history else []
    if not (page or history):
        raise NotFound(f"This project has no note or page {one_line(params.ref, 80)!r}. query_memory finds them.")
    request.log([request.event("read", pages.subject_of(params.ref))])
    text = pages.shown(page) if page else "The page is gone. Its history:"
    return Reading(page=page, history=history, text="\n".join([text, *_history_lines(history)]))


def _history_lines(history: list[Event]) -> list[str]:
    return [line for event in history[-_HISTORY_IN_TEXT:] for line in event_lines(event)]


def _difference(then: str, now: str) -> str:
    lines = list(difflib.unified_diff(then.split("\n"), now.split("\n"), n=1, lineterm=""))[2:]
    return clip("\n".join(["Since the note was written:", *lines]), _MAX_DIFF_CHARS) if lines else ""
