"""A SQLite connection that threads can share, with SQLite's errors translated into `PostilError`s."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from postil.protocol.errors import Busy, PostilError, StorageFailed, StoreDamaged
from postil.store.files import check_writable, writing

Connection = sqlite3.Connection

MIN_SQLITE_VERSION = (3, 26)
BUSY_SECONDS = 30
_lock_timeout: ContextVar[float | None] = ContextVar("lock_timeout", default=None)
_DAMAGE_CODES = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
# Damage that has no error code of its own. A connection is closed under its user when another thread has found damage.
_DAMAGE_MESSAGES = (
    "no such table", "unsupported file format", "Could not decode", "Cannot operate on a closed database",
    "no such column", "malformed JSON",
)  # fmt: skip
_BUSY_CODES = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL}
_STORAGE_CODES = {
    sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM,
}  # fmt: skip


@contextmanager
def lock_timeout(seconds: float) -> Iterator[None]:
    """Shorten the time that writes in this block wait for a lock, after which they raise `Busy`.

    It is for writes that can be put off or left out.
    """
    token = _lock_timeout.set(seconds)
    try:
        yield
    finally:
        _lock_timeout.reset(token)


@cache
def check_sqlite() -> None:
    """Raise `StorageFailed` if the SQLite that Python uses lacks what Postil's statements need."""
    with closing(sqlite3.connect(":memory:")) as connection, suppress(sqlite3.OperationalError):
        connection.execute("SELECT json('1')")
        if sqlite3.sqlite_version_info >= MIN_SQLITE_VERSION:
            return
    raise StorageFailed(
        f"Postil needs SQLite {'.'.join(map(str, MIN_SQLITE_VERSION))} or newer, with its JSON functions, and this "
        f"Python has {sqlite3.sqlite_version}. Nothing was changed. Install Postil with another Python."
    )


class Database:
    """One connection to a database in WAL mode. Threads use it one at a time.

    `damage_advice` ends the message of a `StoreDamaged`. With `as_copy` the file is read into memory, which works on a
    disk that is full or read-only.
    """

    def __init__(
        self, path: Path, *pragmas: str, damage_advice: str = "Run `postil doctor`.", as_copy: bool = False
    ) -> None:
        check_sqlite()
        self._damage_advice = damage_advice
        self.path = path
        self._lock = threading.RLock()
        with self._translating_errors():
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
        """Open a read transaction, which sees one consistent state whatever other processes commit meanwhile."""
        yield from self._transaction("BEGIN")

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Open a write transaction, which is committed unless the block raises.

        The write lock is taken first, because upgrading a read transaction fails at once, whatever the timeout.
        """
        if (seconds := _lock_timeout.get()) is None:
            yield from self._transaction("BEGIN IMMEDIATE")
        else:
            with self._short_timeout(seconds):
                yield from self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def outside_transaction(self) -> Iterator[Connection]:
        """Lend the connection with no transaction, for statements that SQLite does not allow inside one."""
        with self._lock, self._translating_errors():
            yield self._connection

    def truncate_log(self, wait_seconds: float) -> bool:
        """Move the log of recent writes into the file, and empty it. Return False if another connection prevents it."""
        with suppress(Busy), self._short_timeout(wait_seconds), self.outside_transaction() as connection:
            is_blocked, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            return not is_blocked
        return False

    def close(self) -> None:
        """Close the connection, once no other thread is using it."""
        with self._lock, suppress(sqlite3.Error):
            self._connection.close()

    def _transaction(self, begin: str) -> Iterator[Connection]:
        """Yield the connection in a new transaction, or in the one that this thread has open already."""
        with self._lock, self._translating_errors():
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
    def _short_timeout(self, seconds: float) -> Iterator[None]:
        """Wait at most this long for the other threads, and then for other processes."""
        if not self._lock.acquire(timeout=seconds):  # Another thread of ours is waiting for the file.
            raise self._busy_error()
        try:
            with self._translating_errors():
                self._connection.execute(f"PRAGMA busy_timeout={seconds * 1000:.0f}")
            yield
        finally:
            with suppress(sqlite3.Error):
                self._connection.execute(f"PRAGMA busy_timeout={BUSY_SECONDS * 1000:.0f}")
            self._lock.release()

    def _load_copy(self) -> None:
        """Copy the file into memory. No lock can be taken, so fail unless it was complete and unchanged throughout."""
        if before := database_stamp(self.path):
            with closing(sqlite3.connect(f"{self.path.as_uri()}?immutable=1", uri=True)) as original:
                original.backup(self._connection)
        if not before or database_stamp(self.path) != before:
            raise self._storage_error("its latest writes cannot be read")

    def _use_wal(self) -> None:
        """Switch to WAL mode. When processes race to create a file, SQLite fails this without waiting, so retry."""
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode=WAL")
                return
            except sqlite3.OperationalError as error:
                if _primary_code(error) not in _BUSY_CODES or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if translated := self._translate_error(error):
                raise translated from error
            raise
        except UnicodeDecodeError as error:
            if error.object.startswith(b"malformed database"):  # SQLite's message quotes the damaged bytes.
                raise StoreDamaged(f"{self.path} is damaged (malformed schema). {self._damage_advice}") from error
            raise

    def _translate_error(self, error: sqlite3.Error) -> PostilError | None:
        code = _primary_code(error)
        if code in _DAMAGE_CODES or str(error).startswith(_DAMAGE_MESSAGES):
            return StoreDamaged(f"{self.path} is damaged ({error}). {self._damage_advice}")
        if code in _BUSY_CODES:
            return self._busy_error()
        if code in _STORAGE_CODES:
            return self._storage_error(str(error))
        return None

    def _busy_error(self) -> Busy:
        seconds = _lock_timeout.get() or BUSY_SECONDS
        return Busy(f"Another process has kept {self.path} locked for {seconds} s. Nothing was changed; try again.")

    def _storage_error(self, problem: str) -> StorageFailed:
        """Build the error for a failing disk. SQLite often says only "I/O error", so the system is asked why."""
        try:
            check_writable(self.path.parent)
        except OSError as error:
            problem = error.strerror or problem
        return StorageFailed(
            f"{self.path} cannot be used: {problem}. Nothing was changed. "
            "Free some space or mend the permissions, then try again."
        )


def _primary_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def remove_database(path: Path) -> None:
    """Delete a database's file, with its log and its shared memory."""
    with writing(path):
        for suffix in ("-wal", "-shm", ""):
            Path(f"{path}{suffix}").unlink(missing_ok=True)


def database_stamp(path: Path) -> tuple[int, ...] | None:
    """Return a value that changes with any write to a database.

    Return None if the file is absent, or if some writes are still in the log, so that the file alone is incomplete.
    """
    with suppress(OSError):
        log = f"{path}-wal"
        if not (os.path.exists(log) and os.path.getsize(log)):
            status = os.stat(path)
            return status.st_ino, status.st_size, status.st_mtime_ns
    return None
