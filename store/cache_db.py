"""A database whose content can be rebuilt or done without."""

import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TypeVar

import msgspec

from postil.protocol.errors import StoreDamaged
from postil.store.database import BUSY_SECONDS, Connection, Database
from postil.store.files import inode_of
from postil.store.generations import discard_database, find_current, is_retired
from postil.store.home import Home

_PRAGMAS = ("synchronous=NORMAL", "secure_delete=ON", "journal_size_limit=4194304")
T = TypeVar("T")


class CacheDatabase:
    """A database that is opened on first use, reopened if its file is replaced, and recreated if it is damaged.

    `tables` are statements that are run each time it is opened. After damage, an action runs a second time.
    """

    def __init__(self, home: Home, path: Path, *tables: str) -> None:
        self._first_path = path
        self.path = find_current(path)
        self._home = home
        self._tables = tables
        self._lock = threading.RLock()
        self._database: Database | None = None
        self._inode: int | None = None

    def read(self, action: Callable[[Connection], T]) -> T:
        """Run `action` in a read transaction, and return its result."""
        return self._run_with_recovery(action, is_write=False)

    def write(self, action: Callable[[Connection], T]) -> T:
        """Run `action` in a write transaction, and return its result."""
        return self._run_with_recovery(action, is_write=True)

    def scrub(self, wait_seconds: float = BUSY_SECONDS) -> bool:
        """Empty the log of recent writes, which may still hold deleted text. Return False if a reader prevents that."""
        with self._lock:
            if inode_of(find_current(self._first_path)) is None:
                return True
            self.read(lambda _: None)
            assert self._database
            return self._database.truncate_log(wait_seconds)

    def close(self) -> None:
        """Close the file. The next use opens it again."""
        with self._lock:
            if self._database:
                self._database.close()
            self._database = None

    def _run_with_recovery(self, action: Callable[[Connection], T], *, is_write: bool) -> T:
        with self._lock:
            try:
                return self._run(action, is_write=is_write)
            except (StoreDamaged, msgspec.DecodeError, UnicodeDecodeError):
                self.close()
                if inode_of(self.path) == self._inode:  # Otherwise another process has replaced it already.
                    discard_database(self.path)
                return self._run(action, is_write=is_write)

    def _run(self, action: Callable[[Connection], T], *, is_write: bool) -> T:
        if self._database is None or inode_of(self.path) != self._inode or is_retired(self.path):
            self.close()
            self.path = find_current(self._first_path)
            self._home.make_folder(self.path.parent)
            self._database = self._open()
        transaction = self._database.writing() if is_write else self._database.reading()
        with transaction as connection:
            return action(connection)

    def _open(self) -> Database:
        self._inode = inode_of(self.path)  # If opening fails, this tells which file was the damaged one.
        with ExitStack() as on_failure:
            database = on_failure.enter_context(closing(Database(self.path, *_PRAGMAS)))
            self._inode = inode_of(self.path)
            with database.outside_transaction() as connection:
                for table in self._tables:
                    connection.execute(table)
            on_failure.pop_all()
        return database
