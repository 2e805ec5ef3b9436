"""Building a note from a caller's fields, setting its expiry, and validating it."""

import os
from base64 import b32encode
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from msgspec.structs import replace

from postil.memory.features.notes.older_triggers import OLDER_KEYS, convert_trigger
from postil.memory.request import Request
from postil.protocol.errors import BadParams, OverLimit, Unverified
from postil.protocol.methods.notes import NoteFields
from postil.protocol.settings import NoteSettings
from postil.protocol.stored.anchors import Anchor
from postil.protocol.stored.notes import Note, Trigger
from postil.protocol.text import one_line

MAX_AGENT_RULE_CHARS = 4000
_COPIED_FIELDS = ("kind", "basis", "steps", "priority", "confidence")
_RETENTION_DAYS = {
    "light": {"goal": 90, "session": 30},
    "full": {
        "goal": 90, "session": 30, "sprint": 90, "feedback": 90, "devops": 180, "developer_docs": 180,
        "project_plan": 365, "lesson": 365, "decision": 365, "procedure": 365, "fact": 365,
    },
}  # fmt: skip
"""For each value of `notes.retention`, how long a note lasts, by tag or by kind."""


def new_id(prefix: str) -> str:
    """Make a random id: the prefix, a hyphen and eight Base32 characters."""
    return f"{prefix}-{b32encode(os.urandom(5)).decode().lower()}"


def new_note(request: Request, title: str, body: str, **fields: Any) -> Note:
    """Make a note with a new id, by the request's author and at its time. It is neither validated nor stored."""
    fields |= {
        "author": request.author,
        "session": request.caller.session,
        "created_at": request.now,
        "updated_at": request.now,
    }
    return Note(id=new_id("n"), title=title.strip(), body=body, **fields)


def place_anchors(request: Request, fields: NoteFields) -> list[Anchor] | None:
    """Make the anchors that `files` and `symbols` name, or return None if neither was given.

    This reads and parses files, so call it before the write lock is taken.
    """
    if fields.files is None and fields.symbols is None:
        return None
    return request.anchors.place(fields.files or [], fields.symbols or [])


def advise_on_anchors(request: Request, fields: NoteFields, anchors: list[Anchor] | None) -> list[str]:
    """Say where the anchors that `place_anchors` made may not be what `files` and `symbols` meant."""
    return request.anchors.advise(fields.files or [], fields.symbols or [], anchors) if anchors else []


def apply_fields(
    request: Request, note: Note, fields: NoteFields, anchors: list[Anchor] | None, *, is_new: bool
) -> Note:
    """Return the note with the fields that the caller gave, but for `evidence`, and with `anchors` unless None.

    If no expiry was given, retention sets one for a new note, or replaces its own if the period has changed.
    """
    changes = {name: value for name in _COPIED_FIELDS if (value := getattr(fields, name)) is not None}
    if fields.trigger is not None:
        trigger = convert_trigger(fields.trigger)
        changes["trigger"] = None if trigger == Trigger() else trigger
        if older := {key: value for key in OLDER_KEYS if (value := getattr(fields.trigger, key))}:
            changes["metadata"] = {**note.metadata, "older_trigger": older}
    if fields.tags is not None:
        changes["tags"] = distinct_tags(fields.tags)
    if fields.related is not None:
        changes["related"] = [request.notebook.note(id).id for id in dict.fromkeys(fields.related)]
    if anchors is not None:
        # Naming an anchor again is not confirming it, so it keeps its baseline.
        existing = {anchor_key(anchor): anchor for anchor in note.anchors if anchor.baseline}
        changes["anchors"] = [existing.get(anchor_key(anchor), anchor) for anchor in anchors]
        changes["proposed_global"] = note.proposed_global and not anchors
    changed = replace(note, **changes)
    if fields.expires_at is not None:
        return replace(changed, expires_at=_parse_expiry(fields.expires_at))
    settings = request.settings.notes
    has_new_period = _retention_period(changed, settings) != _retention_period(note, settings)
    if is_new or (has_new_period and not _has_chosen_expiry(request, note)):
        return reset_expiry(request, changed)
    return changed


def _has_chosen_expiry(request: Request, note: Note) -> bool:
    """Tell whether someone set the note's expiry. One that retention set falls one period after a change to it."""
    if note.expires_at is None:
        return False
    period = _retention_period(note, request.settings.notes)
    changed_at = [note.created_at, *(event.at for event in request.notebook.history(note))]
    return period is None or all(note.expires_at - time != period for time in changed_at)


def reset_expiry(request: Request, note: Note) -> Note:
    """Return the note with its retention period counted from now, or with no expiry if it has no such period."""
    period = _retention_period(note, request.settings.notes)
    return replace(note, expires_at=request.now + period if period else None)


def extend_expiry(request: Request, note: Note, like: Note) -> Note:
    """Return the note, made to last at least as long as `like` would from now.

    If retention does not apply to the note, its expiry was chosen by someone, and is kept.
    """
    if note.expires_at is None or _retention_period(note, request.settings.notes) is None:
        return note
    expiry = reset_expiry(request, like).expires_at
    return replace(note, expires_at=max(expiry, note.expires_at) if expiry else None)


def anchor_key(anchor: Anchor) -> tuple[object, ...]:
    """Return a key that is equal for anchors on the same code. Overloads share a name, so the signature counts too."""
    if anchor.baseline and anchor.is_on_lines:
        from postil.memory.anchors.lines.excerpt import identify_excerpt  # Only writers of such notes load this.

        return anchor.path, identify_excerpt(anchor.baseline.neighbours)
    return anchor.path, anchor.symbol, getattr(anchor.baseline, "signature", None)


def append_anchors(anchors: Sequence[Anchor], more: Sequence[Anchor]) -> list[Anchor]:
    """Return `anchors`, followed by those of `more` that are on other code."""
    keys = [anchor_key(anchor) for anchor in anchors]
    return [*anchors, *(anchor for anchor in more if anchor_key(anchor) not in keys)]


def distinct_tags(tags: list[str]) -> list[str]:
    """Return the tags without blank ones and repeats. Case is ignored, and the first spelling is kept."""
    distinct: dict[str, str] = {}
    for tag in filter(None, map(one_line, tags)):
        distinct.setdefault(tag.casefold(), tag)
    return list(distinct.values())


def validate_note(note: Note) -> Note:
    """Return the note if it may be stored, or raise an error that says what to correct."""
    if not one_line(note.title):
        raise BadParams("The title is empty. State the conclusion in one line.")
    if not one_line(note.body) and (note.rule or not note.steps):
        raise BadParams(f"The {'text' if note.rule else 'body'} is empty. Say what should be remembered.")
    if note.basis == "verified" and not note.evidence.verification.strip():
        raise Unverified("Say how it was checked in `evidence.verification`, or set `basis` to observed or inferred.")
    if (note.kind == "rule") != (note.rule is not None):
        raise BadParams("A rule is `must` or `never`, and other notes are neither. add_rule makes a rule.")
    if note.scope == "global" and (note.anchors or note.rule):
        raise BadParams("Rules, and notes tied to code, belong to their project. Remove the anchors, or keep it here.")
    if note.rule and (note.scope != "project" or note.expires_at):
        raise BadParams("A rule applies to the whole project until it is archived. Give it no scope or expiry.")
    if note.rule and note.author == "agent" and len(note.body) > MAX_AGENT_RULE_CHARS:
        raise OverLimit(f"An agent's rule can have at most {MAX_AGENT_RULE_CHARS:,} characters. Shorten it.")
    return note


def _retention_period(note: Note, settings: NoteSettings) -> timedelta | None:
    """Return how long the note lasts, or None for ever. Its first tag with a period decides, or else its kind."""
    if note.kind == "rule" or note.priority >= 2:
        return None
    overrides = {key.lower(): days for key, days in settings.retention_days.items()}
    table = _RETENTION_DAYS[settings.retention] | overrides
    keys = [*map(str.lower, note.tags), note.kind]
    days = next((table[key] for key in keys if key in table), 0)
    if not days:
        return None
    return timedelta(days=days * 1.5 if note.priority else days)


def _parse_expiry(text: str) -> datetime | None:
    if text.strip().lower() == "never":
        return None
    try:
        time = datetime.fromisoformat(text.strip())
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise BadParams("`expires_at` is an ISO date such as 2030-01-31, or `never`. Correct it.") from None
