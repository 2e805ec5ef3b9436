"""Validating each item of an import. One row that cannot be read back would make its whole store unreadable."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from postil.extractors.decoding import decode
from postil.memory.features.notes.fields import validate_note
from postil.protocol.errors import OverLimit, SecretFound, Unreadable
from postil.protocol.secrets import secret_kind
from postil.protocol.stored.notes import Event, Note
from postil.store.notes.shared_format import is_valid_baseline
from postil.store.pages import MAX_PAGE_BYTES

MAX_TITLE_CHARS = 500
_LIMITS = {"title": MAX_TITLE_CHARS, "body": 100_000, "steps": 200}

T = TypeVar("T", bound=msgspec.Struct)


def validate_row(row: T) -> T:
    """Return a row as the store would read it back. Raise if it could not be read back, or holds a credential."""
    row = _round_trip(row)
    check_secrets(row)
    return row


def validate_imported_note(note: Note) -> Note:
    """Validate a note as `validate_row` does, and also its id, limits, scope and anchors."""
    note = validate_note(_round_trip(note))
    if not re.fullmatch(r"[\w-]{1,100}", note.id):  # A shared note's file is named after it.
        raise ValueError("its id is not a plain name")
    for name, limit in _LIMITS.items():
        if len(getattr(note, name)) > limit:
            raise OverLimit(f"`{name}` is longer than {limit:,}")
    if note.scope == "task" and not note.tasks:
        raise ValueError("it is a task's note, and names no task")
    _check_baselines(note)
    check_secrets(_without_baselines(note))
    return note


def validate_event(event: Event) -> Event:
    """Validate an event as `validate_row` does, and also the earlier version that it holds."""
    event = _round_trip(event)
    before = event.before
    if event.subject.startswith(("page:", "session:", "t-")):
        msgspec.convert(before, str | None)
    elif before is not None:  # `undo` would make this the note, so it is checked as one.
        before = _round_trip(msgspec.convert(before, Note))
        if before.id != event.subject:
            raise ValueError("its earlier version is of another note")
        _check_baselines(before)
        before = _without_baselines(before)
    check_secrets(replace(event, before=before))
    return event


def check_page(path: str, data: bytes, encodings: tuple[str, ...]) -> None:
    """Raise if a page is too large, or if it is text and it or its path holds a credential."""
    if len(data) > MAX_PAGE_BYTES:
        raise OverLimit(f"it is over {MAX_PAGE_BYTES:,} bytes")
    with suppress(Unreadable):
        check_secrets([path, decode(data, encodings)])


def check_secrets(value: object) -> None:
    """Raise `SecretFound` if any string in the value, at any depth, looks like a credential."""
    for text in _iter_strings(msgspec.to_builtins(value)):
        if kind := secret_kind(text):
            raise SecretFound(f"it holds what looks like {kind}")


def _iter_strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _iter_strings(item)
            # Metadata has keys of its writer's choosing, and {"password": ...} is a secret only as a pair.
            yield f'{name}: "{item}"' if isinstance(item, str) and len(item) < 200 else str(name)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _iter_strings(item)


def _round_trip(row: T) -> T:
    """Encode and decode a row as the store does, and refuse a time that has no zone."""
    row = msgspec.json.decode(msgspec.json.encode(row), type=type(row))
    for name, value in msgspec.structs.asdict(row).items():
        if isinstance(value, datetime) and value.tzinfo is None:
            raise ValueError(f"`{name}` has no time zone")
    return row


def _check_baselines(note: Note) -> None:
    if not all(is_valid_baseline(anchor.baseline) for anchor in note.anchors if anchor.baseline):
        raise ValueError("an anchor's record of its code is not valid")


def _without_baselines(note: Note) -> Note:
    """Drop the baselines before a search for credentials. They are redacted, and their hashes look like keys."""
    return replace(note, anchors=[replace(anchor, baseline=None) for anchor in note.anchors])
