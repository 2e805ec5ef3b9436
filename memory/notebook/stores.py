"""Finding and opening a project's databases."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

from postil.memory.workspace.git import Git
from postil.store.home import Home
from postil.store.learned.database import open_learned
from postil.store.learned.pitfalls import PitfallStore
from postil.store.notes import identity
from postil.store.notes.activity import ActivityStore
from postil.store.notes.note_store import NoteStore

if TYPE_CHECKING:
    from postil.store.learned.removals import RemovalStore
    from postil.store.learned.session_records import SessionRecordStore


class ProjectStores:
    """The databases under one project id."""

    def __init__(self, home: Home, id: str) -> None:
        self.id = id
        self.folder = identity.project_folder(home, id)
        self.notes = NoteStore(home, self.folder)
        """Notes, tasks, summaries and their history, which must never be lost."""
        self.activity = ActivityStore(home, self.folder)
        """Session state, read counts and the recall log, which are written often and may be lost."""
        self._learned = open_learned(home, self.folder)
        self.pitfalls = PitfallStore(self._learned)

    @property
    def has_learned(self) -> bool:
        """Whether anything has ever been learned in the project."""
        return self._learned.path.exists()

    @cached_property
    def session_records(self) -> "SessionRecordStore":
        """What sessions were asked and did. It is imported on first use, to keep hooks fast."""
        from postil.store.learned.session_records import SessionRecordStore

        return SessionRecordStore(self._learned)

    @property
    def removals(self) -> "RemovalStore":
        """What the user has removed of what was learned. It is imported on first use, to keep hooks fast."""
        from postil.store.learned.removals import RemovalStore

        return RemovalStore(self._learned)

    def close(self) -> None:
        """Close the connections."""
        self.notes.close()
        self.activity.close()
        self._learned.close()


class StoreOpener:
    """Keeps a project's stores open between requests. Each call reads the project's id, since a relink changes it."""

    def __init__(self, root: str, home: Home) -> None:
        self._root = root
        self._home = home
        self._git = Git(root)
        self._lock = threading.Lock()
        self._stores: ProjectStores | None = None

    def open_existing(self) -> ProjectStores | None:
        """Return the project's stores, or None if it has never had any."""
        id = identity.find_id(self._home, self._root, self._git.common_folder())
        return self._open(id) if id else None

    def open_or_create(self) -> ProjectStores:
        """Return the project's stores, and give it an id first if it has none."""
        return self._open(identity.make_id(self._home, self._root, self._git.common_folder()))

    def close(self) -> None:
        """Close the stores that are open."""
        with self._lock:
            stores, self._stores = self._stores, None
        if stores:
            stores.close()

    def _open(self, id: str) -> ProjectStores:
        if (stores := self._stores) and stores.id != id:
            self.close()
        with self._lock:
            if self._stores is None:
                self._stores = ProjectStores(self._home, id)
            return self._stores


class RequestStores:
    """A project's stores as one request finds them. The project's id is read once, or twice if it has to be made."""

    def __init__(self, opener: StoreOpener) -> None:
        self._opener = opener
        self._stores: ProjectStores | None = None
        self._has_looked = False
        self._has_created = False

    def open_existing(self) -> ProjectStores | None:
        """Return the stores, or None if the project has never had any."""
        if not self._has_looked:
            self._stores, self._has_looked = self._opener.open_existing(), True
        return self._stores

    def open_or_create(self) -> ProjectStores:
        """Return the stores, ready to be written to."""
        if not (self._stores and self._has_created):
            self._stores = self._opener.open_or_create()
            self._has_looked = self._has_created = True
        return self._stores
