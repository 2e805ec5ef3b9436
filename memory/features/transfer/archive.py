"""The format of the JSON export, and reading such an export into an import's batch."""

from base64 import b64decode, b64encode
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from postil.memory.features.transfer.batch import ImportBatch, ImportedNote
from postil.memory.features.transfer.parsing import row_label
from postil.memory.features.transfer.receipts import RECEIPTS
from postil.protocol.errors import NewerFormat, Unreadable
from postil.protocol.methods.pages import PageScope
from postil.protocol.stored.notes import Acceptance, Event, Note
from postil.protocol.stored.pitfalls import Pitfall
from postil.protocol.stored.session_records import SessionRecord
from postil.protocol.stored.tasks import Session, Task

FORMAT = 2
"""The newest format. An export is written in the oldest that can hold its notes."""
FORMAT_KEY = "postil_export"
_KEY_PREFIXES: dict[PageScope, str] = {"project": "", "global": "global_"}


class ExportedPage(msgspec.Struct, omit_defaults=True):
    """A page's path and content, in a form that JSON can hold."""

    path: str
    text: str | None = None
    base64: str | None = None
    """In place of the text, for a file that is not UTF-8."""

    @classmethod
    def from_bytes(cls, path: str, data: bytes) -> "ExportedPage":
        """Wrap the content of a page's file."""
        try:
            return cls(path, data.decode())
        except UnicodeDecodeError:
            return cls(path, base64=b64encode(data).decode())

    def to_bytes(self) -> bytes:
        """Return the content exactly as it was in the file."""
        if self.base64 is not None:
            return b64decode(self.base64, validate=True)
        return (self.text or "").encode()


class Archive(msgspec.Struct, kw_only=True):
    """The whole of an export. Its fields are the keys of the JSON document."""

    format: int = msgspec.field(name=FORMAT_KEY)
    project: str
    exported_at: datetime
    notes: list[Note]
    tasks: list[Task]
    sessions: list[Session]
    acceptances: list[Acceptance]
    """Without these, shared rules and triggers would stop binding after a restore."""
    pages: list[ExportedPage]
    history: list[Event]
    """The oldest first."""
    global_pages: list[ExportedPage]
    global_history: list[Event]
    pitfalls: list[Pitfall]
    session_records: list[SessionRecord]
    dismissed: list[str]
    """The ids of the pitfalls and session records that are never to be learned again."""


def read_archive(batch: ImportBatch, path: Path, document: dict[str, Any]) -> None:
    """Add a parsed export to the batch. It is converted row by row, so that one damaged row does not cost the rest."""
    version = document[FORMAT_KEY]
    if not isinstance(version, int) or version < 1:
        raise Unreadable(f"`{FORMAT_KEY}` is not a format's number")
    if version > FORMAT:
        raise NewerFormat(f"{path} is in export format {version}, and this Postil reads {FORMAT}. Upgrade Postil.")

    def labelled_rows(key: str) -> list[tuple[str, Any]]:
        rows = document.get(key, [])
        if not isinstance(rows, list):
            raise Unreadable(f"`{key}` is not a list")
        return [(row_label(Path(f"{path}: {key}"), row, number), row) for number, row in enumerate(rows, 1)]

    for label, row in labelled_rows("notes"):
        with batch.skip_on_error(label):
            batch.add_note(ImportedNote(replace(msgspec.convert(row, Note), sharing=None), label))
    for label, row in labelled_rows("tasks"):
        with batch.skip_on_error(label):
            batch.add_task(msgspec.convert(row, Task))
    for label, row in labelled_rows("sessions"):
        with batch.skip_on_error(label):
            batch.add_session(msgspec.convert(row, Session))
    for label, row in labelled_rows("acceptances"):
        with batch.skip_on_error(label):
            batch.add_acceptance(msgspec.convert(row, Acceptance))
    for label, row in labelled_rows("pitfalls"):
        with batch.skip_on_error(label):
            batch.learned.add_pitfall(row, batch.now)
    for label, row in labelled_rows("session_records"):
        with batch.skip_on_error(label):
            batch.learned.add_record(row, batch.now)
    for label, row in labelled_rows("dismissed"):
        with batch.skip_on_error(label):
            batch.learned.add_dismissal(row)
    note_ids = {str(row.get("id")) for _, row in labelled_rows("notes") if isinstance(row, dict)}
    for scope, prefix in _KEY_PREFIXES.items():
        for label, row in labelled_rows(f"{prefix}pages"):
            with batch.skip_on_error(label):
                page = msgspec.convert(row, ExportedPage)
                with batch.skip_on_error(f"{path}: {scope} page {page.path}"):
                    batch.restore_page(page.path, page.to_bytes(), scope)
        # A note that was skipped takes its history with it.
        left_out = (note_ids - batch.scopes[scope].notes.keys()) | {RECEIPTS}
        for label, row in labelled_rows(f"{prefix}history"):
            with batch.skip_on_error(label):
                event = msgspec.convert(row, Event)
                if event.subject not in left_out:
                    batch.add_event(event, scope)
