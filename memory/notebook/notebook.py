"""The notes that one project can see: its own, those that its team shares and the global ones.

Notes are few beside code, so a process holds them all in memory. They are handed out as one mapping, which is
replaced, never changed, when any note changes. Whatever is derived from it is kept for as long as it is the same
object.
"""

import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from postil.memory.notebook.decoder import Decoder
from postil.memory.notebook.recall_index import RecallIndex, RecallIndexCache
from postil.memory.notebook.sessions import SessionLocks, SessionStates
from postil.memory.notebook.shared import SharedNotes, acceptance_digest, combine_with_private
from postil.memory.notebook.stores import ProjectStores, RequestStores, StoreOpener
from postil.memory.workspace import shared_folder
from postil.protocol.errors import NotFound, PostilError
from postil.protocol.stored.notes import Acceptance, Event, Note
from postil.protocol.stored.tasks import Task
from postil.protocol.text import one_line
from postil.ranking.notes.signals import note_weights
from postil.ranking.texts import TextIndex
from postil.store.home import Home
from postil.store.notes.note_store import NoteStore
from postil.store.notes.shared_cache import SharedCache

# An empty source must be the same object each time, or it would count as a change.
_NO_NOTES: Mapping[str, Note] = {}
_NONE_ACCEPTED: Mapping[str, Acceptance] = {}


class NotebookCache:
    """What a project's notebook keeps between requests. Threads may share it."""

    def __init__(self, root: str, home: Home, global_store: NoteStore, decoder: Decoder) -> None:
        self.global_store = global_store
        self.opener = StoreOpener(root, home)
        self.shared = SharedNotes(root, decoder, SharedCache(home, home.index_folder(root)))
        self.session_locks = SessionLocks()
        self.recall_indexes = RecallIndexCache()
        self._lock = threading.RLock()
        self._sources: tuple[object, ...] = (_NO_NOTES,) * 4
        self._merged = _NO_NOTES
        self._text_index = TextIndex()
        self._indexed = _NO_NOTES

    def merge(self, store: NoteStore | None) -> Mapping[str, Note]:
        """Merge the notes of the project's store with the global and the shared ones, unless none has changed."""
        own = (store and store.notes()) or _NO_NOTES
        global_notes = self.global_store.notes() or _NO_NOTES
        team = self.shared.read_contents().notes or _NO_NOTES
        accepted = (store and team and store.accepted()) or _NONE_ACCEPTED
        sources = (own, global_notes, team, accepted)
        with self._lock:
            if any(now is not before for now, before in zip(sources, self._sources, strict=True)):
                # A crash in the middle of a move leaves a note in both stores. The later revision stands.
                newer = {
                    id: note for id, note in global_notes.items() if id not in own or own[id].revision < note.revision
                }
                ever_accepted = {acceptance.note for acceptance in accepted.values()}
                shared = {
                    id: combine_with_private(note, own.get(id), accepted if id in ever_accepted else _NONE_ACCEPTED)
                    for id, note in team.items()
                    if id not in newer and not (store and id in own and _is_id_clash(own[id], note, store))
                }
                self._sources = sources
                self._merged = {**own, **newer, **shared} if newer or shared else own
            return self._merged

    @contextmanager
    def text_index(self, notes: Mapping[str, Note]) -> Iterator[TextIndex]:
        """Bring the index of words up to date with these notes, and hold it for one thread."""
        with self._lock:
            if notes is not self._indexed:
                for id in self._indexed.keys() - notes.keys():
                    self._text_index.remove(id)
                for id, note in notes.items():
                    if self._indexed.get(id) is not note:
                        self._text_index.put(id, note_weights(note))
                self._indexed = notes
            yield self._text_index

    def close(self) -> None:
        """Close the project's stores. The global store belongs to the process."""
        self.opener.close()


class Notebook:
    """One request's view of a project's notes, tasks and sessions."""

    def __init__(self, cache: NotebookCache, encodings: tuple[str, ...]) -> None:
        self._cache = cache
        self._stores = RequestStores(cache.opener)
        self.global_store = cache.global_store
        self.shared = cache.shared
        self.sessions = SessionStates(self._stores, cache.session_locks)
        self.shared.start_request(encodings)

    def open_existing(self) -> ProjectStores | None:
        """Return the project's stores, or None if it has never had any."""
        return self._stores.open_existing()

    def open_or_create(self) -> ProjectStores:
        """Return the project's stores, ready to be written to."""
        return self._stores.open_or_create()

    def project_store(self) -> NoteStore | None:
        """Return the project's note store, or None if it has never had one."""
        return stores.notes if (stores := self.open_existing()) else None

    def folder(self) -> Path | None:
        """Return the folder of the project's stores and pages, or None if it has never had any."""
        return stores.folder if (stores := self.open_existing()) else None

    def notes(self) -> Mapping[str, Note]:
        """Return every note by id, as of now. The same mapping is returned until a note changes."""
        return self._cache.merge(self.project_store())

    def note(self, id: str) -> Note:
        """Return one note, or raise `NotFound`."""
        if note := self.notes().get(id):
            return note
        raise NotFound(f"This project has no note {one_line(id, 80)!r}. query_memory lists its notes.")

    def recall_index(self) -> RecallIndex:
        """Return the notes as of now, grouped for recall."""
        return self._cache.recall_indexes.of(self.notes())

    def text_index(self, notes: Mapping[str, Note]) -> AbstractContextManager[TextIndex]:
        """Return the index of these notes' words, which is held for one thread during the block."""
        return self._cache.text_index(notes)

    def files_left_out(self) -> dict[str, str]:
        """Return, by path, why each shared file that gives no note does not."""
        found, notes = self.shared.read_contents(), _NO_NOTES
        with suppress(PostilError):  # Code search asks too, and goes on while the notes cannot be read.
            notes = self.notes() if found.notes else _NO_NOTES
        clash = "its `id` is that of a global note, or of one of yours that was never shared"
        clashing = (name for id, name in found.files.items() if id in notes and not notes[id].sharing)
        return {**found.problems, **{f"{shared_folder.FOLDER}/{name}": clash for name in clashing}}

    def unshared_edit(self, note: Note) -> Note | None:
        """Return a shared note's private copy, if it was reworded while the file was away and the file hides that."""
        store = self.project_store() if note.sharing else None
        if store and (private := store.notes().get(note.id)):
            digest = acceptance_digest(private)
            if digest != acceptance_digest(note) and digest not in store.accepted():
                return private
        return None

    def discarded_edits(self, note: Note) -> list[Event]:
        """Return the edits that a shared file has lost by going back to what it said before them, as git may do."""
        if not note.sharing:
            return []
        edits: list[Event] = []
        for event in reversed(self.history(note)):
            if event.detail.get("revision") == note.revision:
                break
            if "wrote" in event.detail:
                edits.insert(0, event)
            if isinstance(event.before, dict) and event.before.get("revision") == note.revision:
                return edits
        return []

    def tasks(self) -> Mapping[str, Task]:
        """Return every task by id."""
        return store.tasks() if (store := self.project_store()) else {}

    def task(self, id: str) -> Task:
        """Return one task, or raise `NotFound`."""
        if task := self.tasks().get(id):
            return task
        raise NotFound(f"This project has no task {one_line(id, 80)!r}. manage_task lists its tasks.")

    def history(self, note: Note) -> list[Event]:
        """Return a note's events, the oldest first."""
        store = self.global_store if note.scope == "global" else self.project_store()
        return store.events(note.id, None, None, -1)[::-1] if store else []

    def reads(self, ids: list[str]) -> dict[str, int]:
        """Return how often each of these notes has been read. Those never read are left out."""
        stores = self.open_existing() if ids else None
        return stores.activity.reads(ids) if stores else {}


def _is_id_clash(private: Note, shared: Note, store: NoteStore) -> bool:
    """Whether a shared file names the id of a different note that was never shared. It must not take its place."""
    if private.author == "teammate" or acceptance_digest(private) == acceptance_digest(shared):
        return False
    return not store.events(private.id, "share", None, 1)
