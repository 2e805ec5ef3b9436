"""A caller's fields into a note, and what a note must satisfy."""

import os
from base64 import b32encode
from datetime import UTC, datetime, timedelta
from typing import Any

from msgspec.structs import replace

from postil.memory.features.notes.older_triggers import OLDER_KEYS, converted
from postil.memory.request import Request
from postil.protocol.errors import BadParams, OverLimit, Unverified
from postil.protocol.methods.notes import NoteFields
from postil.protocol.settings import NoteSettings
from postil.protocol.stored.anchors import Anchor
from postil.protocol.stored.notes import Note, Trigger
from postil.protocol.text import one_line

MAX_AGENT_RULE_CHARS = 4000
_COPIED = ("kind", "basis", "evidence", "steps", "priority", "confidence")
_LIGHT = {"goal": 90, "session": 30}
_RETENTION = {
    "light": _LIGHT,
    "full": {"sprint": 90, "feedback": 90, "devops": 180, "developer_docs": 180, "project_plan": 365, **_LIGHT}
    | dict.fromkeys(["lesson", "decision", "procedure", "fact"], 365),
}


def new_id(prefix: str) -> str:
    return f"{prefix}-{b32encode(os.urandom(5)).decode().lower()}"


def new_note(request: Request, title: str, body: str, **fields: Any) -> Note:
    fields |= {
        "author": request.author,
        "session": request.caller.session,
        "created_at": request.now,
        "updated_at": request.now,
    }
    return Note(id=new_id("n"), title=title.strip(), body=body, **fields)


def placed(request: Request, fields: NoteFields) -> list[Anchor] | None:
    """This reads and parses files, so it is done before the write lock is taken."""
    if fields.files is None and fields.symbols is None:
        return None
    return request.anchors.place(fields.files or [], fields.symbols or [])


def with_fields(
    request: Request, note: Note, fields: NoteFields, anchors: list[Anchor] | None, *, is_new: bool
) -> Note:
    changes = {name: value for name in _COPIED if (value := getattr(fields, name)) is not None}
    if fields.trigger is not None:
        changes["trigger"] = trigger if (trigger := converted(fields.trigger)) != Trigger() else None
        if older := {key: value for key in OLDER_KEYS if (value := getattr(fields.trigger, key))}:
            changes["metadata"] = {**note.metadata, "older_trigger": older}
    if fields.tags is not None:
        changes["tags"] = distinct_tags(fields.tags)
    if fields.related is not None:
        changes["related"] = [request.notebook.note(id).id for id in dict.fromkeys(fields.related)]
    if anchors is not None:
        # Naming an anchor again is not confirming it, so it keeps its baseline.
        known = {target_of(anchor): anchor for anchor in note.anchors if anchor.baseline}
        changes["anchors"] = [known.get(target_of(anchor), anchor) for anchor in anchors]
        changes["proposed_global"] = note.proposed_global and not anchors
    changed = replace(note, **changes)
    if fields.expires_at is not None:
        return replace(changed, expires_at=_parse_expiry(fields.expires_at))
    if is_new or _lifetime(changed, request.settings.notes) != _lifetime(note, request.settings.notes):
        return renewed(request, changed)
    return changed


def renewed(request: Request, note: Note) -> Note:
    lifetime = _lifetime(note, request.settings.notes)
    return replace(note, expires_at=request.now + lifetime if lifetime else None)


def prolonged(request: Request, note: Note, like: Note) -> Note:
    """The note, lasting at least as long as `like` would from now. A date that retention did not set is kept."""
    if note.expires_at is None or _lifetime(note, request.settings.notes) is None:
        return note
    fresh = renewed(request, like).expires_at
    return replace(note, expires_at=fresh and max(fresh, note.expires_at))


def target_of(anchor: Anchor) -> tuple[object, ...]:
    """Overloads share a name, so the signature counts too."""
    return anchor.path, anchor.symbol, getattr(anchor.baseline, "signature", None)


def distinct_tags(tags: list[str]) -> list[str]:
    distinct: dict[str, str] = {}
    for tag in filter(None, map(one_line, tags)):
        distinct.setdefault(tag.casefold(), tag)
    return list(distinct.values())


def validated(note: Note) -> Note:
    if not one_line(note.title):
        raise BadParams("The title is empty. State the conclusion in one line.")
    if not one_line(note.body) and (note.rule or not note.steps):
        raise BadParams("The text is empty. Say what should be remembered.")
    if note.basis == "verified" and not note.evidence.verification.strip():
        raise Unverified("Say how it was checked in `evidence.verification`, or set `basis` to observed or inferred.")
    if (note.kind == "rule") != (note.rule is not None):
        raise BadParams("A rule is `must` or `never`, and other notes are neither. add_rule makes a rule.")
    if note.scope == "global" and (note.anchors or note.rule):
        raise BadParams("Rules, and notes tied to code, belong to their project. Remove the anchors, or keep it here.")
    if note.rule and (note.scope != "project" or note.expires_at):
        raise BadParams("A rule holds for the whole project until it is archived. Give it no scope or expiry.")
    if note.rule and note.author == "agent" and len(note.body) > MAX_AGENT_RULE_CHARS:
        raise OverLimit(f"An agent's rule holds at most {MAX_AGENT_RULE_CHARS:,} characters. Shorten it.")
    return note


def _lifetime(note: Note, settings: NoteSettings) -> timedelta | None:
    if note.kind == "rule" or note.priority >= 2:
        return None
    table = _RETENTION[settings.retention] | {key.lower(): days for key, days in settings.retention_days.items()}
    days = next((table[key] for key in (*map(str.lower, note.tags), note.kind) if key in table), 0)
    return timedelta(days=days * (1.5 if note.priority else 1)) if days else None


def _parse_expiry(text: str) -> datetime | None:
    if text.strip().lower() == "never":
        return None
    try:
        time = datetime.fromisoformat(text.strip())
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise BadParams("`expires_at` is an ISO date such as 2030-01-31, or `never`. Correct it.") from None
