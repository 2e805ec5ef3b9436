"""What the readers gather from their sources, before any of it is written."""

import hashlib
import json
import os
import posixpath
import re
from base64 import b32encode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

import msgspec

from postil.extractors.decoding import decode
from postil.memory.features.transfer import validation
from postil.memory.workspace import roots
from postil.protocol.errors import PostilError, SecretFound, Unreadable
from postil.protocol.methods.pages import PageScope
from postil.protocol.secrets import redact
from postil.protocol.stored.notes import Acceptance, Event, Note
from postil.protocol.stored.tasks import Session, Task
from postil.protocol.text import one_line

Cause = Literal["damaged", "secret", "another project's", "conflict", "deleted"]
_DRIVE = re.compile(r"[A-Za-z]:(/|$)")
_EPOCH = datetime.fromtimestamp(0, UTC)


class Skipped(msgspec.Struct):
    item: str
    cause: Cause
    reason: str


@dataclass
class ImportedNote:
    note: Note
    label: str
    files: Sequence[str] = ()
    symbols: Sequence[str] = ()
    source: str | None = None
    """None for a note that is restored as it was, anchors and history included."""


@dataclass
class ScopeBatch:
    """What is bound for one shelf."""

    notes: dict[str, ImportedNote] = field(default_factory=dict)
    tasks: dict[str, Task] = field(default_factory=dict)
    sessions: dict[str, Session] = field(default_factory=dict)
    acceptances: dict[str, Acceptance] = field(default_factory=dict)
    pages: dict[str, bytes] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)


class ImportBatch:
    """Each item is vetted as it is added, within `item`, which turns a failure into a skip."""

    def __init__(self, root: str, former_roots: Sequence[str], now: datetime) -> None:
        self.root = root
        self.now = now
        self._roots = [root, *former_roots]
        self.loads: dict[PageScope, ScopeBatch] = {"project": ScopeBatch(), "global": ScopeBatch()}
        self.skipped: list[Skipped] = []

    @contextmanager
    def item(self, label: str) -> Iterator[None]:
        try:
            yield
        except SecretFound as found:
            self.skip(label, "secret", found.args[0])
        except PostilError as refusal:
            self.skip(label, "damaged", refusal.args[0])
        except KeyError as missing:
            self.skip(label, "damaged", f"{missing} is missing or unknown")
        except OSError as error:
            self.skip(label, "damaged", error.strerror or str(error))
        except (ValueError, TypeError, OverflowError, RecursionError, msgspec.MsgspecError, Unreadable) as error:
            self.skip(label, "damaged", str(error))

    def skip(self, label: str, cause: Cause, reason: str) -> None:
        self.skipped.append(Skipped(one_line(redact(label), 500), cause, one_line(redact(reason), 500)))

    def skip_foreign(self, label: str, folder: str) -> None:
        self.skip(label, "another project's", f"it was written in {folder}")

    def add_note(self, arrival: ImportedNote) -> None:
        validation.check_secrets({"files": arrival.files, "symbols": arrival.symbols})
        arrival.note = validation.vetted_note(arrival.note)
        self.loads["global" if arrival.note.scope == "global" else "project"].notes.setdefault(arrival.note.id, arrival)

    def add_task(self, task: Task) -> None:
        self.loads["project"].tasks.setdefault(task.id, validation.vetted(task))

    def add_session(self, session: Session) -> None:
        self.loads["project"].sessions.setdefault(session.id, validation.vetted(session))

    def add_acceptance(self, acceptance: Acceptance) -> None:
        self.loads["project"].acceptances.setdefault(acceptance.id, validation.vetted(acceptance))

    def add_event(self, event: Event, scope: PageScope = "project") -> None:
        self.loads[scope].events.append(validation.vetted_event(event))

    def add_page(self, path: str, data: bytes, scope: PageScope) -> None:
        validation.check_page(path, data)
        if self.loads[scope].pages.setdefault(path, data) != data:
            self.skip(f"{scope} page {path}", "conflict", "two stores hold different pages of this name")

    def holds(self, store: Path) -> bool:
        """A store inside the tree belongs to the project, whatever paths it records."""
        return not roots.is_too_wide(self.root) and self.place_of(str(store)) is not None

    def place_of(self, folder: str) -> str | None:
        """Where a folder that a store recorded is in this project, relative to its root; None if it is not in it."""
        folder = folder.replace("\\", "/")
        for root in self._roots[1:]:
            if (relative := _relative(root, folder)) is not None:
                return relative.strip("/")
        try:
            return roots.inside(self.root, folder) if os.path.isabs(folder) else None
        except PostilError:
            return None


def stable_id(prefix: str, *source: str) -> str:
    """Shaped like any other id, and the same on every run."""
    digest = hashlib.sha256("\0".join(source).encode(errors="replace")).digest()
    return f"{prefix}-{b32encode(digest[:5]).decode().lower()}"


def read_json(path: Path) -> Any:
    try:
        value = json.loads(decode(path.read_bytes()))
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not valid JSON ({error})") from None
    # JavaScript cuts strings in the middle of a character, and half of one cannot be stored.
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def without_nulls(value: Any) -> Any:
    """The plugins write null and leave a field out to mean the same."""
    if isinstance(value, dict):
        return {name: without_nulls(item) for name, item in value.items() if item is not None}
    if isinstance(value, list):
        return [without_nulls(item) for item in value if item is not None]
    return value


def time_of(value: object) -> datetime:
    """From epoch milliseconds or an ISO string."""
    if isinstance(value, int | float):
        return _EPOCH + timedelta(milliseconds=value)
    if not isinstance(value, str):
        raise TypeError("a date is missing")
    time = datetime.fromisoformat(value)
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def origin(plugin: str, fields: Mapping[str, Any], placed: Sequence[str]) -> dict[str, Any]:
    """The metadata of an item: where it came from, and the fields that have no place of their own."""
    left = {name: value for name, value in fields.items() if name not in placed and value not in (None, "", [], {})}
    return {"imported_from": plugin, **left}


def rooted(batch: ImportBatch, file: str, recorded_root: str, place: str) -> str:
    """A path that a plugin recorded while working in `recorded_root`, which is now at `place` in the project."""
    file = file.replace("\\", "/")
    if recorded_root and (relative := _relative(recorded_root, file)) is not None:
        return posixpath.join(place, relative)
    if posixpath.isabs(file) or _DRIVE.match(file):
        return batch.place_of(file) or file
    nested = posixpath.normpath(posixpath.join(place, file))
    is_from_root = os.path.exists(f"{batch.root}/{file}") and not os.path.exists(f"{batch.root}/{nested}")
    return file if is_from_root else nested


def is_elsewhere(file: str) -> bool:
    """A Windows path, which other systems would take for a relative one."""
    return bool(_DRIVE.match(file)) and not os.path.isabs(file)


def _relative(recorded_root: str, path: str) -> str | None:
    root = recorded_root.replace("\\", "/").rstrip("/")
    if _DRIVE.match(root) and path[: len(root)].lower() == root.lower():  # Windows ignores case.
        root = path[: len(root)]
    return roots.relative_to(root or "/", path)


def label_of(path: Path, fields: object, number: int) -> str:
    id = fields.get("id") if isinstance(fields, dict) else None
    return f"{path}: {id}" if isinstance(id, str) and id else f"{path}: item {number}"
