"""Loading and saving the working state of agents' sessions."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import msgspec

from postil.memory.notebook.stores import RequestStores
from postil.protocol.errors import Cancelled, PostilError
from postil.store.home import Home
from postil.store.locks import file_lock
from postil.store.notes.activity import ActivityStore
from postil.store.notes.session_state import SessionState


class SessionLocks:
    """Keeps two threads from changing one session at once. Sessions share a fixed set, so none has to be removed."""

    def __init__(self) -> None:
        self._locks = [threading.RLock() for _ in range(32)]

    def of(self, id: str) -> AbstractContextManager[object]:
        """Return the lock of this session."""
        return self._locks[hash(id) % len(self._locks)]


class SessionStates:
    """One request's access to the states of a project's sessions."""

    def __init__(self, stores: RequestStores, locks: SessionLocks) -> None:
        self._stores = stores
        self.locks = locks
        self._batch: dict[str, SessionState | None] | None = None
        self._unsaved: dict[str, SessionState] = {}
        self._has_file_lock = False

    def open_activity_store(self) -> ActivityStore | None:
        """Open the store of session state, and create it if needed.

        Return None if the disk refuses, so that a prompt still gets its rules.
        """
        try:
            return (self._stores.open_existing() or self._stores.open_or_create()).activity
        except PostilError:
            return None

    def load(self, id: str) -> SessionState | None:
        """Return a session's state, or None if it has none. Changes to it count only once they are saved."""
        if self._batch is None:
            return self._read(id)
        if id not in self._batch:
            self._batch[id] = self._read(id)
        state = self._batch[id]
        return state and _copy(state)

    def all(self) -> list[SessionState]:
        """Return the saved state of every session."""
        stores = self._stores.open_existing()
        return stores.activity.sessions() if stores else []

    def save(self, state: SessionState) -> None:
        """Save a session's state, now or at the end of the batch. A change of its task is always saved now."""
        if self._batch is not None:
            before, self._batch[state.id] = self._batch.get(state.id), state
            # A new task is in the notes already. If the hook were ended before it saved, the next would make another.
            if state.task == (before.task if before else None):
                self._unsaved[state.id] = state
                return
            self._unsaved.pop(state.id, None)
        if activity := self.open_activity_store():
            activity.save_session(state)

    @contextmanager
    def holding_file_lock(self, home: Home, top_session: str) -> Iterator[None]:
        """Hold the file lock of a top-level session, unless this request holds it already."""
        if self._has_file_lock:
            yield
            return
        with file_lock(home, top_session):
            self._has_file_lock = True
            try:
                yield
            finally:
                self._has_file_lock = False

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Read and write each session at most once in this block. The caller must keep all other writers out.

        If the block is cancelled nothing is saved, since the model was not shown what the state says that it was.
        """
        self._batch = {}
        try:
            yield
        except Cancelled:
            self._unsaved.clear()
            raise
        finally:
            self._batch = None
            while self._unsaved:
                self.save(self._unsaved.popitem()[1])

    def _read(self, id: str) -> SessionState | None:
        stores = self._stores.open_existing()
        return stores.activity.session(id) if stores else None


def _copy(state: SessionState) -> SessionState:
    return msgspec.msgpack.decode(msgspec.msgpack.encode(state), type=SessionState)
