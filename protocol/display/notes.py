"""Formatting notes, their anchors and their history as text."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import json
from msgspec.structs import asdict

from postil.protocol.stored.anchors import Location
from postil.protocol.stored.notes import Event, Guard, NoteContent, NoteView, When
from postil.protocol.text import one_line

if TYPE_CHECKING:  # Hooks load this module, and do not search.
    from postil.protocol.methods.search import NoteHit
_AUTHOR_LABELS = {"user": "by the user", "reflection": "by reflection", "teammate": "by a teammate"}
_SHARING_LABELS = {"accepted": "shared", "pending": "shared, not accepted by the user and not binding"}
_ANCHOR_WARNINGS = {"current": "", "changed": "CODE HAS CHANGED", "missing": "CODE NOT FOUND", "unknown": "unchecked"}


def note_headline(note: NoteContent, now: datetime) -> str:
    """Format a note as one line: its id, its labels and its title."""
    is_expired = note.expires_at is not None and note.expires_at <= now
    return f"{note.id} [{format_labels(note, is_expired)}] {one_line(note.title, 200)}"


def format_labels(note: NoteContent | NoteHit, is_expired: bool, unmerged_branch: str | None = None) -> str:
    """List a note's kind and author, and whatever else about it is not the default, separated by commas."""
    parts = [f"rule: {note.rule}" if note.rule else note.kind]
    if note.basis == "verified":
        parts.append("verified")
    if note.status != "active":
        parts.append(note.status)
    if is_expired:
        parts.append("expired")
    if note.scope != "project":
        parts.append(note.scope)
    parts.append(_AUTHOR_LABELS.get(note.author, "by an agent"))
    if note.author == "user" and any(editor != "user" for editor in note.editors):
        parts.append("edited by an agent")
    if note.sharing:
        parts.append(_SHARING_LABELS[note.sharing])
    if note.proposed_global:
        parts.append("proposed as global")
    if branch := unmerged_branch or getattr(note, "unmerged_branch", None):
        parts.append(branch_label(branch))
    return ", ".join(parts)


def branch_label(branch: str) -> str:
    """Say that a note was saved on a branch whose work may not be here."""
    return f"from unmerged branch {one_line(branch, 60)}"


def cite_location(anchor: Location) -> str | None:
    """Cite an anchor as `files` takes it: by its path, its symbol's line, or its own lines."""
    if not anchor.line:
        return anchor.path
    is_range = not anchor.symbol and anchor.end_line not in (None, anchor.line)
    return f"{anchor.path}:{anchor.line}-{anchor.end_line}" if is_range else f"{anchor.path}:{anchor.line}"


def anchor_line(anchor: Location) -> str:
    """Say where an anchor's code is, with a warning if that code has changed or gone."""
    remark = _join_present(": ", _ANCHOR_WARNINGS[anchor.state], anchor.change)
    citation = cite_location(anchor)
    return one_line(_join_present(" ", "at", citation, anchor.symbol, f"({remark})" if remark else ""), 500)


def failed_attempts(note: NoteContent) -> list[str]:
    """Describe each attempt that a note records as failed, with the reason if it gives one."""
    failed = (attempt for attempt in note.evidence.attempts if attempt.outcome == "failed")
    return [f"{attempt.action} ({attempt.why})" if attempt.why else attempt.action for attempt in failed]


def full_note_lines(note: NoteView, now: datetime) -> Iterator[str]:
    """Yield all of a note: its headline first, then its body, steps, anchors, details and revision."""
    yield note_headline(note, now)
    yield note.body
    for number, step in enumerate(note.steps, 1):
        yield f"{number}. {step}"
    yield from map(anchor_line, note.anchors)
    for label, items in _details_by_label(note).items():
        for item in items:
            if item:
                yield f"{label}: {one_line(item)}"
    expiry = f", expires {note.expires_at:%Y-%m-%d}" if note.expires_at else ""
    date = f" of {note.updated_at:%Y-%m-%d}" if is_dated(note) else ""
    confidence = "" if note.confidence is None else f", confidence {note.confidence:g}"
    yield f"({note.basis}{confidence}; revision {note.revision}{date}{expiry})"


def is_dated(note: NoteContent) -> bool:
    """Tell whether a note's date is known. A shared file need not say when it was written."""
    return note.updated_at.timestamp() != 0


def event_lines(event: Event, limit: int | None = 600) -> Iterator[str]:
    """Yield a line that says who did what and when, then any text that it replaced, and any that it shared."""
    who = f"{event.author} in session {event.session}" if event.session else event.author
    reason = f": {event.reason}" if event.reason else ""
    yield one_line(f"{event.at:%Y-%m-%d %H:%M:%S}Z {event.action} {event.subject} by {who}{reason}", limit)
    if isinstance(event.before, dict) and event.action in ("edit", "undo", "pull"):
        yield "  was: " + one_line(f"{event.before['title']} | {event.before['body']}", limit)
    elif isinstance(event.before, str):
        yield "  was: " + one_line(event.before, limit)
    if wrote := format_written(event):
        yield "  wrote: " + one_line(wrote, limit)


def format_written(event: Event) -> str:
    """List the fields that an event wrote into a shared file, with their values."""
    wrote = event.detail.get("wrote")
    fields = wrote.items() if isinstance(wrote, dict) else ()
    return "; ".join(
        f"{name}: {value if isinstance(value, str) else json.encode(value).decode()}" for name, value in fields
    )


def _details_by_label(note: NoteView) -> dict[str, list[str]]:
    evidence = note.evidence
    details = {
        "Symptom": evidence.symptoms,
        "Fact": [
            f"{fact.statement} (source: {fact.source})" if fact.source else fact.statement for fact in evidence.facts
        ],
        "Hypothesis": [f"{hypothesis.statement} ({hypothesis.status})" for hypothesis in evidence.hypotheses],
        "Attempt": [
            f"{attempt.action} ({_join_present(': ', attempt.outcome, attempt.why)})" for attempt in evidence.attempts
        ],
        "Change": evidence.changes,
        "Constraint": evidence.constraints,
        "Verified by": [evidence.verification],
        "Tags": [", ".join(note.tags)],
        "Related": [", ".join(note.related)],
        "Supersedes": [", ".join(note.supersedes)],
        "Superseded by": [note.superseded_by or ""],
    }
    if trigger := note.trigger:
        details["Shown on"] = [_format_conditions(trigger.when)]
        details["Only if"] = [_format_conditions(trigger.guard)]
        details["Prevents"] = [trigger.prevents]
    return details


def _format_conditions(conditions: When | Guard) -> str:
    return "; ".join(f"{name} {', '.join(values)}" for name, values in asdict(conditions).items() if values)


def _join_present(separator: str, *parts: str | None) -> str:
    return separator.join(part for part in parts if part)
