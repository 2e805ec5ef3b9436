"""What the readers of an import collect from their sources, before any of it is written."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec

from postil.memory.features.transfer import validation
from postil.memory.features.transfer.learned import LearnedBatch
from postil.memory.workspace import roots
from postil.memory.workspace.files import WorkTree
from postil.protocol.errors import PostilError, SecretFound, Unreadable
from postil.protocol.methods.pages import PageScope
from postil.protocol.secrets import redact
from postil.protocol.stored.notes import Acceptance, Event, Note
from postil.protocol.stored.tasks import Session, Task
from postil.protocol.text import one_line

SkipCause = Literal["damaged", "secret", "another project's", "conflict", "deleted", "expired"]
_DRIVE = re.compile(r"[A-Za-z]:(/|$)")


class SkippedItem(msgspec.Struct):
    """An item that is not imported, and why."""

    item: str
    cause: SkipCause
    reason: str


@dataclass
class ImportedNote:
    """A note from a source, with the files and symbols that become its anchors when it is written."""

    note: Note
    label: str
    """What the report calls it if it is skipped."""
    files: Sequence[str] = ()
    symbols: Sequence[str] = ()
    source: str | None = None
    """The plugin or file that it came from. None for a note that is restored as it was, with anchors and history."""


@dataclass
class ScopeBatch:
    """The items that go into one store: the project's or the global one."""

    notes: dict[str, ImportedNote] = field(default_factory=dict)
    tasks: dict[str, Task] = field(default_factory=dict)
    sessions: dict[str, Session] = field(default_factory=dict)
    acceptances: dict[str, Acceptance] = field(default_factory=dict)
    pages: dict[str, bytes] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        """Whether it holds no item of any kind."""
        return self == ScopeBatch()


class ImportBatch:
    """All that one import has read, and all that it has skipped.

    Each `add_` method validates its item, and raises if the item is bad. Readers call them inside `skip_on_error`.
    Of two items with one id, the first is kept.
    """

    def __init__(self, work_tree: WorkTree, former_roots: Sequence[str], now: datetime) -> None:
        self.root = work_tree.root
        self.now = now
        self._former_roots = former_roots
        self._work_tree = work_tree
        self.encodings = self._work_tree.settings.encodings
        self.scopes: dict[PageScope, ScopeBatch] = {"project": ScopeBatch(), "global": ScopeBatch()}
        self.learned = LearnedBatch()
        self.skipped: list[SkippedItem] = []

    @contextmanager
    def skip_on_error(self, label: str) -> Iterator[None]:
        """Record a failure in this block as a skip of the item `label`, so that the other items are still read."""
        try:
            yield
        except SecretFound as error:
            self.skip(label, "secret", error.args[0])
        except PostilError as error:
            self.skip(label, "damaged", error.args[0])
        except KeyError as key:
            self.skip(label, "damaged", f"{key} is missing or unknown")
        except OSError as error:
            self.skip(label, "damaged", error.strerror or str(error))
        except (ValueError, TypeError, OverflowError, RecursionError, msgspec.MsgspecError, Unreadable) as error:
            self.skip(label, "damaged", str(error))

    def skip(self, label: str, cause: SkipCause, reason: str) -> None:
        """Record that an item is not imported. The texts are redacted, because they may quote the source."""
        self.skipped.append(SkippedItem(one_line(redact(label), 500), cause, one_line(redact(reason), 500)))

    def skip_foreign(self, label: str, folder: str) -> None:
        """Record that an item belongs to the project in another folder."""
        self.skip(label, "another project's", f"it was written in {folder}")

    def add_note(self, imported: ImportedNote) -> None:
        """Add a note, to the global scope if it is global and otherwise to the project's."""
        validation.check_secrets({"files": imported.files, "symbols": imported.symbols})
        imported.note = validation.validate_imported_note(imported.note)
        scope: PageScope = "global" if imported.note.scope == "global" else "project"
        self.scopes[scope].notes.setdefault(imported.note.id, imported)

    def add_task(self, task: Task) -> None:
        """Add a task to the project's scope."""
        self.scopes["project"].tasks.setdefault(task.id, validation.validate_row(task))

    def add_session(self, session: Session) -> None:
        """Add a past session to the project's scope."""
        self.scopes["project"].sessions.setdefault(session.id, validation.validate_row(session))

    def add_acceptance(self, acceptance: Acceptance) -> None:
        """Add the acceptance of a shared note to the project's scope."""
        self.scopes["project"].acceptances.setdefault(acceptance.id, validation.validate_row(acceptance))

    def add_event(self, event: Event, scope: PageScope = "project") -> None:
        """Add an event to the end of a scope's history."""
        self.scopes[scope].events.append(validation.validate_event(event))

    def add_page(self, path: str, data: bytes, scope: PageScope) -> None:
        """Add a page, or skip it if the batch has a different page at this path."""
        validation.check_page(path, data, self.encodings)
        self.restore_page(path, data, scope)

    def restore_page(self, path: str, data: bytes, scope: PageScope) -> None:
        """Add a page of an export, whatever it holds. A person may have put a credential in it, or a great deal."""
        if self.scopes[scope].pages.setdefault(path, data) != data:
            self.skip(f"{scope} page {path}", "conflict", "two sources have different pages with this name")

    def is_in_project(self, store: Path) -> bool:
        """Whether a store is inside the work tree. Such a store belongs to the project, whatever paths it records."""
        return not roots.is_too_wide(self.root) and self.project_path(str(store)) is not None

    def project_path(self, recorded: str) -> str | None:
        """Make an absolute path from a store relative to the project's root, or to one of its former roots.

        Return None if it is in none of them.
        """
        recorded = recorded.replace("\\", "/")
        for root in self._former_roots:
            if (relative := _relative_to(root, recorded)) is not None:
                return relative.strip("/")
        if not os.path.isabs(recorded):
            return None
        try:
            path = roots.project_path(self.root, recorded)
        except PostilError:
            return None
        # What was recorded in a nested repository is for that project's own notes.
        return None if roots.nested_root(self.root, os.path.join(self.root, path)) else path

    def resolve_file(self, file: str, recorded_root: str, subfolder: str) -> str:
        """Make the path of a file that a plugin recorded relative to the project's root, if it lies inside.

        The plugin was working in `recorded_root`, which is now the project's `subfolder`. A relative path is taken
        to start there, unless the file exists only when the path starts at the root.
        """
        file = file.replace("\\", "/")
        if recorded_root and (relative := _relative_to(recorded_root, file)) is not None:
            return posixpath.join(subfolder, relative)
        if posixpath.isabs(file) or _DRIVE.match(file):
            return self.project_path(file) or file
        in_subfolder = posixpath.normpath(posixpath.join(subfolder, file))
        if self._work_tree.exists(file) and not self._work_tree.exists(in_subfolder):
            return file
        return in_subfolder


def has_foreign_drive(file: str) -> bool:
    """Whether the path starts with a Windows drive, on a system that would take it for a relative path."""
    return bool(_DRIVE.match(file)) and not os.path.isabs(file)


def _relative_to(recorded_root: str, path: str) -> str | None:
    """Make a path relative to a root that may have been recorded on another system. Return None if it is outside."""
    root = recorded_root.replace("\\", "/").rstrip("/")
    if _DRIVE.match(root) and path[: len(root)].lower() == root.lower():  # Windows ignores case.
        root = path[: len(root)]
    return roots.relative_to(root or "/", path)
