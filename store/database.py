"""One SQLite connection that threads take in turn, with SQLite's failures as our refusals."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from postil.protocol.errors import Busy, Refusal, StorageFailed, StoreDamaged
from postil.store.home import writing

Connection = sqlite3.Connection

BUSY_SECONDS = 30
_DAMAGED = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
# These have no code of their own. A connection is closed under its user when another thread has found damage.
_DAMAGE_MESSAGES = (
    "no such table", "unsupported file format", "Could not decode", "Cannot operate on a closed database",
)  # fmt: skip
_BUSY = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL}
_FAILING = {
    sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM,
}  # fmt: skip


class Database:
    def __init__(self, path: Path, *pragmas: str, damage_advice: str = "Run `postil doctor`.") -> None:
        self._damage_advice = damage_advice
        self.path = path
        self._lock = threading.RLock()
        with self._refusing():
            self._connection = sqlite3.connect(path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            try:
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

    def _refusal(self, error: sqlite3.Error) -> Refusal | None:
        code = _primary_code(error)
        if code in _DAMAGED or str(error).startswith(_DAMAGE_MESSAGES):
            return StoreDamaged(f"{self.path} is damaged ({error}). {self._damage_advice}")
        if code in _BUSY:
            return Busy(f"Another process has held {self.path} for {BUSY_SECONDS} s. Nothing was changed; try again.")
        if code in _FAILING:
            return StorageFailed(
                f"{self.path} cannot be used: {error}. Nothing was changed. "
                "Free some space or mend the permissions, then try again."
            )
        return None


def _primary_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def remove_database(path: Path) -> None:
    with writing(path):
        for suffix in ("-wal", "-shm", ""):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
