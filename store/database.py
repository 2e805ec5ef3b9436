"""One SQLite connection that threads take in turn, with SQLite's failures as our refusals."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from postil.protocol.errors import Busy, PostilError, StorageFailed, StoreDamaged
from postil.store.files import probe, writing

Connection = sqlite3.Connection

BUSY_SECONDS = 30
_patience: ContextVar[float | None] = ContextVar("patience", default=None)
_DAMAGED = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
# These have no code of their own. A connection is closed under its user when another thread has found damage.
_DAMAGE_MESSAGES = (
    "no such table", "unsupported file format", "Could not decode", "Cannot operate on a closed database",
    "no such column", "malformed JSON",
)  # fmt: skip
_BUSY = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL}
_FAILING = {
    sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM,
}  # fmt: skip


@contextmanager
def waiting_at_most(seconds: float) -> Iterator[None]:
    """For writes that can be put off or left out. Past this, one that waits for a lock is refused as `Busy`."""
    token = _patience.set(seconds)
    try:
        yield
    finally:
        _patience.reset(token)


class Database:
    def __init__(
        self, path: Path, *pragmas: str, damage_advice: str = "Run `postil doctor`.", as_copy: bool = False
    ) -> None:
        """`as_copy` reads the file into memory, which needs no room on its disk and no leave to write there."""
        self._damage_advice = damage_advice
        self.path = path
        self._lock = threading.RLock()
        with self._refusing():
            target = ":memory:" if as_copy else path
            self._connection = sqlite3.connect(
                target, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            try:
                if as_copy:
                    self._load_copy()
                for pragma in pragmas:
                    self._connection.execute(f"PRAGMA {pragma}")
                self._use_wal()
            except Exception:
                self._connection.close()
                raise

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view, whatever other processes commit meanwhile."""
        yield from self._transaction("BEGIN")

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """The write lock is taken first: upgrading a read fails at once, whatever the time-out."""
        if (seconds := _patience.get()) is None:
            yield from self._transaction("BEGIN IMMEDIATE")
        else:
            with self._impatient(seconds):
                yield from self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def outside_transaction(self) -> Iterator[Connection]:
        with self._lock, self._refusing():
            yield self._connection

    def close(self) -> None:
        with self._lock, suppress(sqlite3.Error):
            self._connection.close()

    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self._lock, self._refusing():
            if self._connection.in_transaction:
                yield self._connection
                return
            self._connection.execute(begin)
            try:
                yield self._connection
                self._connection.execute("COMMIT")
            finally:
                if self._connection.in_transaction:
                    self._connection.execute("ROLLBACK")

    @contextmanager
    def _impatient(self, seconds: float) -> Iterator[None]:
        if not self._lock.acquire(timeout=seconds):  # Another thread of ours is waiting for the file.
            raise self._busy()
        try:
            with self._refusing():
                self._connection.execute(f"PRAGMA busy_timeout={seconds * 1000:.0f}")
            yield
        finally:
            with suppress(sqlite3.Error):
                self._connection.execute(f"PRAGMA busy_timeout={BUSY_SECONDS * 1000:.0f}")
            self._lock.release()

    def _load_copy(self) -> None:
        """No lock can be had, so the copy counts only if the file held everything and stood still meanwhile."""
        if before := stamp_at_rest(self.path):
            with closing(sqlite3.connect(f"{self.path.as_uri()}?immutable=1", uri=True)) as original:
                original.backup(self._connection)
        if not before or stamp_at_rest(self.path) != before:
            raise self._failed("its latest writes cannot be read")

    def _use_wal(self) -> None:
        """Processes that race to create a file can fail here without waiting, so we wait ourselves."""
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode=WAL")
                return
            except sqlite3.OperationalError as error:
                if _primary_code(error) not in _BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if refusal := self._refusal(error):
                raise refusal from error
            raise
        except UnicodeDecodeError as error:
            if error.object.startswith(b"malformed database"):  # SQLite's message quotes the damaged bytes.
                raise StoreDamaged(f"{self.path} is damaged (malformed schema). {self._damage_advice}") from error
            raise

    def _refusal(self, error: sqlite3.Error) -> PostilError | None:
        code = _primary_code(error)
        if code in _DAMAGED or str(error).startswith(_DAMAGE_MESSAGES):
            return StoreDamaged(f"{self.path} is damaged ({error}). {self._damage_advice}")
        if code in _BUSY:
            return self._busy()
        return self._failed(str(error)) if code in _FAILING else None

    def _busy(self) -> Busy:
        seconds = _patience.get() or BUSY_SECONDS
        return Busy(f"Another process has held {self.path} for {seconds} s. Nothing was changed; try again.")

    def _failed(self, problem: str) -> StorageFailed:
        """To SQLite a full or read-only disk is often just an "I/O error", so the system is asked too."""
        try:
            probe(self.path.parent)
        except OSError as error:
            problem = error.strerror or problem
        return StorageFailed(
            f"{self.path} cannot be used: {problem}. Nothing was changed. "
            "Free some space or mend the permissions, then try again."
        )


def _primary_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def remove_database(path: Path) -> None:
    with writing(path):
        for suffix in ("-wal", "-shm", ""):
            Path(f"{path}{suffix}").unlink(missing_ok=True)


def stamp_at_rest(path: Path) -> tuple[int, ...] | None:
    """It changes with any write. None while some writes are in the log, and the file alone is not the whole truth."""
    with suppress(OSError):
        if not (os.path.exists(log := f"{path}-wal") and os.path.getsize(log)):
            status = os.stat(path)
            return status.st_ino, status.st_size, status.st_mtime_ns
    return None
