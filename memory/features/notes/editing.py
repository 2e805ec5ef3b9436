"""The one way that notes change: under the write lock, with leave to, and with the earlier text kept."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from msgspec.structs import replace

from postil.memory.notebook.shared import FileChange, is_copy, terms_of
from postil.memory.request import Request
from postil.protocol.errors import Conflict, Forbidden
from postil.protocol.stored.notes import Acceptance, Event, Note
from postil.store.notes.note_store import NoteStore, Writer

_SAYS = ("title", "body", "kind", "rule", "steps", "evidence", "trigger", "tags")


@contextmanager
def editing(request: Request) -> Iterator["NoteEditor"]:
    """Locks are taken in one order, the project's and then the global one, so two editors never deadlock."""
    with ExitStack() as files, ExitStack() as locks:
        editor = NoteEditor(request, locks)
        yield editor
        for change in editor.file_changes:  # Last, so that a refusal leaves the files alone.
            files.enter_context(request.notebook.shared.applied(change))
    # A move commits at its destination first. A crash here leaves a copy behind, and loses nothing.
    for store, note in editor.moved_from:
        with store.writing() as writer:
            if (left := store.notes().get(note.id)) and left.revision < note.revision:
                writer.erase(note.id)
    # A later delete looks only where the note is then, so a move must leave no trace either.
    for store in editor.erased_from.union(store for store, _ in editor.moved_from):
        store.scrub()


class NoteEditor:
    def __init__(self, request: Request, locks: ExitStack) -> None:
        self._request = request
        self.now = request.now
        self._notebook = notebook = request.notebook
        self._locks = locks
        self._writers: dict[NoteStore, Writer] = {}
        self.moved_from: list[tuple[NoteStore, Note]] = []
        self.file_changes: list[FileChange] = []
        self.erased_from: set[NoteStore] = set()
        stores = notebook.open_or_create()
        self._own, self._activity = stores.notes, stores.activity
        self._writer(self._own)
        if notebook.global_store.exists:
            self._writer(notebook.global_store)
        notebook.shared.invalidate()
        self.notes = notebook.notes()
        """As they were when the lock was taken."""

    def create(self, note: Note, reason: str = "") -> Note:
        self._store(note, [self._request.event("create", note.id, reason)])
        return note

    def change(self, before: Note, after: Note, action: str, reason: str = "", **detail: Any) -> Note:
        self.check(before)
        author = self._request.author
        is_rewritten = any(getattr(before, name) != getattr(after, name) for name in _SAYS)
        if is_rewritten and action != "undo" and author not in (after.author, *after.editors):
            after = replace(after, editors=[*after.editors, author])
        after = replace(after, revision=before.revision + 1, updated_at=self._request.now)
        event = self._request.event(action, before.id, reason, before, **detail)
        if after.sharing or action == "share":
            return self._store_shared(before, after, event)
        if before.sharing:
            self.file_changes.append(self._notebook.shared.removal(before))
            after = replace(after, revision=self._next_private_revision(before.id))
        events = [event]
        if (source := self._store_of(before)) is not self._store_of(after):
            events = [*self._notebook.history(before), *events]
            self._writer(self._store_of(after)).erase(after.id)
            self.moved_from.append((source, after))
        self._store(after, events)
        return after

    def delete(self, note: Note) -> None:
        self.check(note)
        if note.sharing:
            self.file_changes.append(self._notebook.shared.removal(note))
        for store, writer in self._writers.items():
            if note.id in store.notes() or note.sharing:
                writer.erase(note.id)
                self.erased_from.add(store)
        self._writer(self._own).record([self._request.event("delete", note.id)])
        self._activity.erase(note.id)

    def may_change(self, note: Note) -> bool:
        return self._objection(note) is None

    def check(self, note: Note) -> None:
        if objection := self._objection(note):
            raise Forbidden(objection)

    def _objection(self, note: Note) -> str | None:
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

    def _store_shared(self, before: Note, after: Note, event: Event) -> Note:
        """The file is rewritten. A private copy follows it, but never takes text that the user has not accepted.

        Each event names the revision that it left the file at, so that `undo` can tell whether it is still the last.
        """
        if after.scope != "project":
            raise Conflict(f"A shared note belongs to its project, and {before.id} would be of {after.scope} scope.")
        writer, private = self._writer(self._own), self._own.notes().get(before.id)
        arms_their_text = before.author == "teammate" and after.trigger and not before.trigger
        is_pending = before.sharing == "pending" or (arms_their_text and self._request.author != "user")
        is_accepted = event.action == "accept" or not is_pending
        if is_accepted:
            writer.put("accepted", Acceptance(terms_of(after), after.id, self.now, after.author, after.editors))
        if private and is_accepted:
            if not is_copy(private, before):
                pull = self._request.event("pull", before.id, before=private, revision=before.revision)
                writer.record([replace(pull, author="teammate")])
            author, revision = "user" if after.rule else after.author, self._next_private_revision(before.id)
            writer.put("notes", replace(after, sharing=None, author=author, revision=revision))
        self.file_changes.append(change := self._notebook.shared.rewriting(after))
        writer.record([replace(event, detail={**event.detail, "revision": change.revision})])
        after = replace(after, sharing="accepted" if is_accepted else "pending", revision=change.revision)
        return replace(after, author="user") if after.rule and is_accepted else after

    def _next_private_revision(self, id: str) -> int:
        return private.revision + 1 if (private := self._own.notes().get(id)) else 1

    def _store(self, note: Note, events: list[Event]) -> None:
        writer = self._writer(self._store_of(note))
        writer.put("notes", note)
        writer.record(events)

    def _store_of(self, note: Note) -> NoteStore:
        return self._notebook.global_store if note.scope == "global" else self._own

    def _writer(self, store: NoteStore) -> Writer:
        if store not in self._writers:
            self._writers[store] = self._locks.enter_context(store.writing())
        return self._writers[store]
