"""The notes that one project can see: its own, those that its team shares and the global ones."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from postil.memory.notebook.shared import SharedNotes, laid_over, terms_of
from postil.memory.workspace import shared_folder
from postil.protocol.errors import NotFound, PostilError
from postil.protocol.stored.notes import Acceptance, Event, Note
from postil.protocol.stored.tasks import Task
from postil.protocol.text import one_line
from postil.ranking.notes.signals import note_weights
from postil.ranking.texts import TextIndex
from postil.store.home import Home
from postil.store.notes import identity
from postil.store.notes.activity import ActivityStore
from postil.store.notes.note_store import NoteStore

_NOTHING: Mapping[str, Note] = {}
_NONE_ACCEPTED: Mapping[str, Acceptance] = {}


class Notebook:
    def __init__(self, root: str, home: Home, global_store: NoteStore) -> None:
        self.root = root
        self.home = home
        self.global_store = global_store
        self._lock = threading.RLock()
        self._opened: tuple[str, NoteStore, ActivityStore] | None = None
        self.shared = SharedNotes(root)
        self._sources: tuple[object, ...] = (_NOTHING,) * 4
        self._merged = _NOTHING
        self._index = TextIndex()
        self._indexed = _NOTHING

    def open_existing(self) -> tuple[NoteStore, ActivityStore] | None:
        """The project's stores, unless it has never had any. Its id is read each time, since a relink changes it."""
        id = identity.find_id(self.home, self.root)
        return self._stores(id) if id else None

    def open_or_create(self) -> tuple[NoteStore, ActivityStore]:
        return self._stores(identity.make_id(self.home, self.root))

    def folder(self) -> Path | None:
        return stores[0].folder if (stores := self.open_existing()) else None

    def notes(self) -> Mapping[str, Note]:
        """By id. The same mapping is returned until a note changes."""
        stores = self.open_existing()
        own, universal = (stores and stores[0].notes()) or _NOTHING, self.global_store.notes() or _NOTHING
        team = self.shared.found().notes or _NOTHING
        accepted = (stores and team and stores[0].accepted()) or _NONE_ACCEPTED
        sources = (own, universal, team, accepted)
        with self._lock:
            if any(now is not before for now, before in zip(sources, self._sources, strict=True)):
                # A crash in the middle of a move leaves a note on both shelves. The later revision stands.
                newer = {
                    id: note for id, note in universal.items() if id not in own or own[id].revision < note.revision
                }
                laid = {
                    id: laid_over(note, own.get(id), accepted)
                    for id, note in team.items()
                    if id not in newer and not (stores and id in own and _is_another(own[id], note, stores[0]))
                }
                self._sources, self._merged = sources, {**own, **newer, **laid} if newer or laid else own
            return self._merged

    def files_left_out(self) -> dict[str, str]:
        """Why each shared file that gives no note does not, by its path."""
        found, notes = self.shared.found(), _NOTHING
        with suppress(PostilError):  # Code search asks too, and goes on while the notes cannot be read.
            notes = self.notes() if found.notes else _NOTHING
        clash = "its `id` is that of a global note, or of one of yours that was never shared"
        clashing = (name for id, name in found.files.items() if id in notes and not notes[id].sharing)
        return {**found.problems, **{f"{shared_folder.FOLDER}/{name}": clash for name in clashing}}

    def note(self, id: str) -> Note:
        if note := self.notes().get(id):
            return note
        raise NotFound(f"This project has no note {one_line(id, 80)!r}. query_memory lists its notes.")

    def unshared_edit(self, note: Note) -> Note | None:
        """The private copy, if it was reworded while the file was absent or broken, and the file now hides that."""
        stores = self.open_existing() if note.sharing else None
        if stores and (private := stores[0].notes().get(note.id)):
            terms = terms_of(private)
            return None if terms == terms_of(note) or terms in stores[0].accepted() else private
        return None

    def tasks(self) -> Mapping[str, Task]:
        return stores[0].tasks() if (stores := self.open_existing()) else {}

    def task(self, id: str) -> Task:
        if task := self.tasks().get(id):
            return task
        raise NotFound(f"This project has no task {one_line(id, 80)!r}. manage_task lists its tasks.")

    def history(self, note: Note) -> list[Event]:
        """The oldest first."""
        return self.store_of(note).events(note.id, None, None, -1)[::-1]

    def store_of(self, note: Note) -> NoteStore:
        return self.global_store if note.scope == "global" else (self.open_existing() or self.open_or_create())[0]

    def reads(self, ids: list[str]) -> dict[str, int]:
        stores = self.open_existing() if ids else None
        return stores[1].reads(ids) if stores else {}

    @contextmanager
    def words(self, notes: Mapping[str, Note]) -> Iterator[TextIndex]:
        """The index of these notes' words, brought up to date and held for one thread."""
        with self._lock:
            if notes is not self._indexed:
                indexed = self._indexed
                for id in indexed.keys() - notes.keys():
                    self._index.remove(id)
                for note in [note for id, note in notes.items() if indexed.get(id) is not note]:
                    self._index.put(note.id, note_weights(note))
                self._indexed = notes
            yield self._index

    def close(self) -> None:
        with self._lock:
            opened, self._opened = self._opened, None
        for store in opened[1:] if opened else ():
            store.close()

    def _stores(self, id: str) -> tuple[NoteStore, ActivityStore]:
        if self._opened and self._opened[0] != id:
            self.close()
        with self._lock:
            if self._opened is None:
                folder = identity.project_folder(self.home, id)
                self._opened = (id, NoteStore(self.home, folder), ActivityStore(self.home, folder))
            return self._opened[1:]


def _is_another(private: Note, shared: Note, store: NoteStore) -> bool:
    """A file cannot take the place of a note that was never shared just by naming its id."""
    if private.author == "teammate" or terms_of(private) == terms_of(shared):
        return False
    return not store.events(private.id, "share", None, 1)
