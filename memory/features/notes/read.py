"""The handlers of `read_memory` and `memory_audit`, which show one note or page, and the history."""

import difflib
import re

from msgspec.structs import replace

from postil.memory.features.notes.views import build_note_view
from postil.memory.features.pages.folders import find_page, format_page, page_history, page_subject
from postil.memory.request import Request
from postil.protocol.display.notes import event_lines, format_written, full_note_lines, note_headline
from postil.protocol.display.session_records import full_record_lines
from postil.protocol.errors import Conflict, NotFound
from postil.protocol.methods.notes import Audit, AuditQuery, Reading, ReadMemory
from postil.protocol.stored.notes import Event, Note
from postil.protocol.stored.session_records import ID_PREFIX
from postil.protocol.text import clip, fit_lines, one_line

_MAX_DIFF_CHARS = 2000
_MAX_EVENTS_IN_TEXT = 25
_MAX_CHOICES = 8
_MAX_DISCARDED = 3
_NOTE_ID = re.compile(r"n-[a-z2-7]{8}")
_RECORD_ID = re.compile(rf"{ID_PREFIX}[0-9a-f]{{10}}")


def read_memory(request: Request, params: ReadMemory) -> Reading:
    """Show the note with this id or title, or else the session record or page, and record that it was read."""
    note = None if params.scope else _find_note(request, params.ref)
    if note is None:
        return (
            _read_session_record(request, params.ref)
            or _read_absent_note(request, params)
            or _read_page(request, params)
        )
    notebook = request.notebook
    request.log([request.event("read", note.id)])
    view = build_note_view(request, note)
    history = [strip_baselines(event) for event in notebook.history(note)] if params.history else []
    lines = list(full_note_lines(view, request.now))
    if private := notebook.unshared_edit(note):
        lines.append(f"Edited while its shared file was away, and not in that file: {private.title} | {private.body}")
    elif discarded := notebook.discarded_edits(note):
        lines += [
            f"Written here, and since discarded from its shared file: {clip(format_written(event), _MAX_DIFF_CHARS)}"
            for event in discarded[-_MAX_DISCARDED:]
        ]
    for anchor, location in zip(note.anchors, view.anchors, strict=True):
        if location.state == "changed":
            lines.append(_format_diff(*request.anchors.compare(anchor)))
    lines += _history_lines(history)
    return Reading(note=view, history=history, text="\n".join(filter(None, lines)))


def memory_audit(request: Request, params: AuditQuery) -> Audit:
    """List the recorded events that match, the newest first."""
    notebook = request.notebook
    subject = _resolve_subject(request, params.ref) if params.ref else None
    criteria = (subject, params.action, params.session, params.limit)
    events = []
    if stores := notebook.open_existing():
        events += stores.notes.events(*criteria)
        events += stores.activity.events(*criteria)
    # The global history names other projects' sessions, so an agent sees it only for a subject that it asks about.
    if request.author == "user" or params.ref:
        events += notebook.global_store.events(*criteria)
    events = sorted(map(strip_baselines, events), key=lambda event: event.at, reverse=True)[: params.limit]
    lines = [next(event_lines(event)) for event in events]
    text = fit_lines(
        lines, request.settings.search.max_text_chars, lambda count: f"({count} earlier events left out.)"
    )[0]
    is_filtered = params.ref or params.action or params.session
    return Audit(events=events, text=text or ("No event matches." if is_filtered else "Nothing has been recorded."))


def strip_baselines(event: Event) -> Event:
    """Return the event without the baselines of its earlier note's anchors, which are internal to the store."""
    if not isinstance(event.before, dict):
        return event
    anchors = [
        {"path": anchor.get("path"), "symbol": anchor.get("symbol")} for anchor in event.before.get("anchors", ())
    ]
    return replace(event, before={**event.before, "anchors": anchors})


def _find_note(request: Request, ref: str) -> Note | None:
    """Return the note with this id or title. A title means an inactive note only if no active one has it."""
    notes = request.notebook.notes()
    if ref in notes:
        return notes[ref]
    same_title = [note for note in notes.values() if note.title == ref.strip()]
    candidates = [note for note in same_title if note.is_live(request.now)] or same_title
    if len(candidates) > 1:
        choices = "; ".join(note_headline(note, request.now) for note in candidates[:_MAX_CHOICES])
        raise Conflict(f"{len(candidates)} notes have that title. Read one by its id: {choices}")
    return candidates[0] if candidates else None


def _resolve_subject(request: Request, ref: str) -> str:
    """Return the subject under which the history knows `ref`. A deleted note is recognised by the form of its id."""
    if note := _find_note(request, ref):
        return note.id
    is_note = _NOTE_ID.fullmatch(ref) or _find_shared_edits(request, ref)
    return ref if is_note else page_subject(ref.removeprefix("page:"))


def _read_absent_note(request: Request, params: ReadMemory) -> Reading | None:
    """Show the history of a teammate's note whose file has gone, if it holds text that was written here."""
    if params.scope or not (history := _find_shared_edits(request, params.ref)):
        return None
    if not params.history:
        raise NotFound(f"The shared file of {params.ref} is gone. Its history still has what was written here.")
    return Reading(history=history, text="\n".join(["The shared file is gone. Its history:", *_history_lines(history)]))


def _find_shared_edits(request: Request, id: str) -> list[Event]:
    """Return a note's events, the oldest first, if any of them wrote into its shared file."""
    store = request.notebook.project_store() if id.startswith("n-") else None
    events = store.events(id, None, None, -1)[::-1] if store else []
    return list(map(strip_baselines, events)) if any(map(format_written, events)) else []


def _read_session_record(request: Request, ref: str) -> Reading | None:
    if not _RECORD_ID.fullmatch(ref):
        return None
    store = request.session_records
    record = store.get(ref, request.learned_since) if store else None
    if record is None:
        raise NotFound(f"This project has no session record {ref}. query_memory with the type `session` lists them.")
    session = request.notebook.open_or_create().notes.sessions().get(record.session)
    lines = full_record_lines(record, session.summary if session else None)
    return Reading(session=record, text="\n".join(lines))


def _read_page(request: Request, params: ReadMemory) -> Reading:
    page = find_page(request, params.ref, params.scope)
    history = page_history(request, params.ref, page.scope if page else params.scope) if params.history else []
    if not (page or history):
        raise NotFound(f"This project has no note or page {one_line(params.ref, 80)!r}. query_memory finds them.")
    request.log([request.event("read", page_subject(params.ref))])
    text = format_page(page) if page else "The page is gone. Its history:"
    return Reading(page=page, history=history, text="\n".join([text, *_history_lines(history)]))


def _history_lines(history: list[Event]) -> list[str]:
    return [line for event in history[-_MAX_EVENTS_IN_TEXT:] for line in event_lines(event)]


def _format_diff(old_code: str, new_code: str) -> str:
    diff = difflib.unified_diff(old_code.split("\n"), new_code.split("\n"), n=1, lineterm="")
    lines = list(diff)[2:]  # The first two would name the files.
    return clip("\n".join(["Since the note was written:", *lines]), _MAX_DIFF_CHARS) if lines else ""
