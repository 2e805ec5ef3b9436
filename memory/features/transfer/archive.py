"""The JSON export: its form, and reading one back."""

from base64 import b64decode, b64encode
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from postil.memory.features.transfer.batch import ImportBatch, ImportedNote, label_of
from postil.protocol.errors import NewerFormat, Unreadable
from postil.protocol.methods.pages import PageScope
from postil.protocol.stored.notes import Acceptance, Event, Note
from postil.protocol.stored.tasks import Session, Task

FORMAT = 1
FORMAT_KEY = "postil_export"


class Page(msgspec.Struct, omit_defaults=True):
    path: str
    text: str | None = None
    base64: str | None = None
    """In place of the text, for a file that is not UTF-8."""

    @classmethod
    def of(cls, path: str, data: bytes) -> "Page":
        try:
            return cls(path, data.decode())
        except UnicodeDecodeError:
            return cls(path, base64=b64encode(data).decode())

    def data(self) -> bytes:
        return (self.text or "").encode() if self.base64 is None else b64decode(self.base64, validate=True)


class Archive(msgspec.Struct, kw_only=True):
    format: int = msgspec.field(name=FORMAT_KEY)
    project: str
    exported_at: datetime
    notes: list[Note]
    tasks: list[Task]
    sessions: list[Session]
    acceptances: list[Acceptance]
    """Of shared rules and triggers, which would otherwise stop binding."""
    pages: list[Page]
    history: list[Event]
    """The oldest first."""
    global_pages: list[Page]
    global_history: list[Event]


def read(batch: ImportBatch, path: Path, document: dict[str, Any]) -> None:
    """Row by row, so that one damaged row does not cost the rest."""
    number = document[FORMAT_KEY]
    if not isinstance(number, int) or number < 1:
        raise Unreadable(f"`{FORMAT_KEY}` is not a format's number")
    if number > FORMAT:
        raise NewerFormat(f"{path} is in export format {number}, and this Postil reads {FORMAT}. Upgrade Postil.")

    def rows(name: str) -> list[tuple[str, Any]]:
        if not isinstance(listed := document.get(name, []), list):
            raise Unreadable(f"`{name}` is not a list")
        return [(label_of(Path(f"{path}: {name}"), row, number), row) for number, row in enumerate(listed, 1)]

    for label, row in rows("notes"):
        with batch.item(label):
            batch.add_note(ImportedNote(replace(msgspec.convert(row, Note), sharing=None), label))
    for label, row in rows("tasks"):
        with batch.item(label):
            batch.add_task(msgspec.convert(row, Task))
    for label, row in rows("sessions"):
        with batch.item(label):
            batch.add_session(msgspec.convert(row, Session))
    for label, row in rows("acceptances"):
        with batch.item(label):
            batch.add_acceptance(msgspec.convert(row, Acceptance))
    prefixes: dict[PageScope, str] = {"project": "", "global": "global_"}
    named = {str(row.get("id")) for _, row in rows("notes") if isinstance(row, dict)}
    for scope, prefix in prefixes.items():
        for label, row in rows(f"{prefix}pages"):
            with batch.item(label):
                page = msgspec.convert(row, Page)
                with batch.item(f"{path}: {scope} page {page.path}"):
                    batch.add_page(page.path, page.data(), scope)
        left_out = named - batch.loads[scope].notes.keys()
        for label, row in rows(f"{prefix}history"):
            with batch.item(label):
                if (event := msgspec.convert(row, Event)).subject not in left_out:
                    batch.add_event(event, scope)
