"""The one way in which notes change. A write goes through these steps.

1. Lock. `editing` begins a write transaction on the project's store, and then on the global store. Every editor takes
   the two in that order, so editors never deadlock. Slow work, such as reading code, is done before this.
2. Change. The caller reads the notes, which no other editor can now change, and calls the `NoteEditor`. That checks
   the author's permission, and writes each note with a history event that keeps its earlier text. An exception rolls
   all of it back.
3. Write the shared files. They have no transaction, so changes to them are only planned in step 2 and are made last,
   when nothing is left to refuse.
4. Commit. If that fails, the shared files are put back as they were.
5. Finish the moves. The two stores cannot commit as one, so a note that moves between them is committed at its
   destination first, with a higher revision, and is only now erased from its source. A crash in between leaves it in
   both stores, and readers take the higher revision.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from postil.memory.notebook.shared import FileChange, acceptance_digest, is_copy, needs_acceptance
from postil.memory.request import Request
from postil.protocol.errors import Conflict, Forbidden
from postil.protocol.stored.notes import Acceptance, Event, Note
from postil.store.notes.note_store import NoteStore, Writer

_AUTHORED_FIELDS = ("title", "body", "kind", "rule", "steps", "evidence", "trigger", "tags")
"""Whoever changes one of these is listed among the note's editors."""


@contextmanager
def editing(request: Request) -> Iterator["NoteEditor"]:
    """Lock the stores and give an editor. Its changes are committed when the block ends without an exception."""
    # The transactions end first, so a failed commit reaches `file_writes`, which takes the files back.
    with ExitStack() as file_writes, ExitStack() as transactions:
        editor = NoteEditor(request, transactions)
        yield editor
        for change in editor.file_changes:
            file_writes.enter_context(request.notebook.shared.applying(change))
    for source, note in editor.moved_from:
        with source.writing() as writer:
            old_copy = source.notes().get(note.id)
            if old_copy and old_copy.revision < note.revision:
                writer.erase(note.id)
    # A later delete looks only where the note is then, so a move must leave no trace either.
    for store in editor.erased_from.union(source for source, _ in editor.moved_from):
        store.request_scrub()
    editor.unscrubbed = [store.path for store in editor.stores if not store.scrub()]


class NoteEditor:
    """Creates, changes and deletes notes within the transactions that `editing` holds."""

    def __init__(self, request: Request, transactions: ExitStack) -> None:
        self._request = request
        self.now = request.now
        self._notebook = notebook = request.notebook
        self._transactions = transactions
        self._writers: dict[NoteStore, Writer] = {}
        self.moved_from: list[tuple[NoteStore, Note]] = []
        """Each note that has moved, with the store that still holds its old copy."""
        self.file_changes: list[FileChange] = []
        self.erased_from: set[NoteStore] = set()
        self.unscrubbed: list[Path] = []
        """Once the changes are committed, the files in which a reader has kept erased text."""
        stores = notebook.open_or_create()
        self._project_store = stores.notes
        self._activity = stores.activity
        self._writer(self._project_store)
        if notebook.global_store.exists:
            self._writer(notebook.global_store)
        notebook.shared.invalidate()
        self.notes = notebook.notes()
        """The notes as they were when the locks were taken."""

    @property
    def stores(self) -> list[NoteStore]:
        """The stores that it has locked."""
        return list(self._writers)

    def create(self, note: Note, reason: str = "") -> Note:
        """Store a new note and return it."""
        self._save(note, [self._request.event("create", note.id, reason)])
        return note

    def change(self, before: Note, after: Note, action: str, reason: str = "", **detail: Any) -> Note:
        """Replace `before` with `after`, record that as `action`, and return the note with its new revision.

        A change of scope or of sharing also moves the note to the store or the file where it now belongs.
        """
        self.check_permission(before)
        author = self._request.author
        is_rewritten = any(getattr(before, name) != getattr(after, name) for name in _AUTHORED_FIELDS)
        if is_rewritten and action != "undo" and author not in (after.author, *after.editors):
            after = replace(after, editors=[*after.editors, author])
        after = replace(after, revision=before.revision + 1, updated_at=self._request.now)
        event = self._request.event(action, before.id, reason, before, **detail)
        if after.sharing or action == "share":
            return self._save_shared(before, after, event)
        if before.sharing:
            self.file_changes.append(self._notebook.shared.plan_removal(before))
            after = replace(after, revision=self._next_private_revision(before.id))
        events = [event]
        source, destination = self._store_for(before), self._store_for(after)
        if source is not destination:
            events = [*self._notebook.history(before), event]
            self._writer(destination).erase(after.id)  # An interrupted move may have left a copy there.
            self.moved_from.append((source, after))
        self._save(after, events)
        return after

    def delete(self, note: Note) -> None:
        """Erase a note with its history and its shared file. Only an event that names its id remains."""
        self.check_permission(note)
        if note.sharing:
            self.file_changes.append(self._notebook.shared.plan_removal(note))
        for store, writer in self._writers.items():
            if note.id in store.notes() or note.sharing:
                writer.erase(note.id)
                self.erased_from.add(store)
        self._writer(self._project_store).record([self._request.event("delete", note.id)])
        self._activity.erase(note.id)

    def may_change(self, note: Note) -> bool:
        """Tell whether the request's author is allowed to change this note."""
        return self._denial_reason(note) is None

    def check_permission(self, note: Note) -> None:
        """Raise `Forbidden` unless the request's author is allowed to change this note."""
        if reason := self._denial_reason(note):
            raise Forbidden(reason)

    def _denial_reason(self, note: Note) -> str | None:
        author = self._request.author
        if author == "user":
            return None
        if note.kind == "rule" and author != "agent":
            return "Subagents cannot change rules. Tell the agent that started you."
        if note.kind == "rule" and note.author in ("user", "teammate"):
            return f"Rule {note.id} is the user's, and only the user can change it. Tell them what you would change."
        if note.scope == "global" and not self._request.settings.notes.auto_global:
            return f"Note {note.id} is global, and only the user can change it. Tell them, or save a project note."
        return None

    def _save_shared(self, before: Note, after: Note, event: Event) -> Note:
        """Plan the rewriting of a note's file. Its private copy follows, but only with text that the user accepts.

        The event names the revision that it leaves the file at, so that `undo` can tell whether it is still the last.
        It also keeps what was written, since git may discard the change to the file.
        """
        if after.scope != "project":
            raise Conflict(f"A shared note belongs to its project, and {before.id} would be of {after.scope} scope.")
        writer = self._writer(self._project_store)
        # Only the user may allow a teammate's text to be put before the model unasked.
        exposes_teammates_note = (
            before.author == "teammate" and needs_acceptance(after) and not needs_acceptance(before)
        )
        is_pending = before.sharing == "pending" or (exposes_teammates_note and self._request.author != "user")
        is_accepted = event.action == "accept" or not is_pending
        if is_accepted:
            acceptance = Acceptance(acceptance_digest(after), after.id, self.now, after.author, after.editors)
            writer.put("accepted", acceptance)
            self._update_private_copy(before, after)
        change = self._notebook.shared.plan_write(after)
        self.file_changes.append(change)
        detail = {**event.detail, "revision": change.revision}
        if wrote := {
            name: getattr(after, name) for name in _AUTHORED_FIELDS if getattr(after, name) != getattr(before, name)
        }:
            detail["wrote"] = msgspec.to_builtins(wrote)
        writer.record([replace(event, detail=detail)])
        after = replace(after, sharing="accepted" if is_accepted else "pending", revision=change.revision)
        return replace(after, author="user") if after.rule and is_accepted else after

    def _update_private_copy(self, before: Note, after: Note) -> None:
        """Make a shared note's private copy, if it has one, say what `after` says.

        If the file had changed since the copy was made, a `pull` event keeps the copy's text in the history.
        """
        private = self._project_store.notes().get(before.id)
        if not private:
            return
        writer = self._writer(self._project_store)
        if not is_copy(private, before):
            pull = self._request.event("pull", before.id, before=private, revision=before.revision)
            writer.record([replace(pull, author="teammate")])
        author = "user" if after.rule else after.author
        writer.put("notes", replace(after, sharing=None, author=author, revision=private.revision + 1))

    def _next_private_revision(self, id: str) -> int:
        private = self._project_store.notes().get(id)
        return private.revision + 1 if private else 1

    def _save(self, note: Note, events: list[Event]) -> None:
        writer = self._writer(self._store_for(note))
        writer.put("notes", note)
        writer.record(events)

    def _store_for(self, note: Note) -> NoteStore:
        return self._notebook.global_store if note.scope == "global" else self._project_store

    def _writer(self, store: NoteStore) -> Writer:
        """Return the store's writer. The first call for a store locks it and begins its transaction."""
        if store not in self._writers:
            self._writers[store] = self._transactions.enter_context(store.writing())
        return self._writers[store]
