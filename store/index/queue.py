"""The queue of files that no process has indexed yet: those that hooks observed, or a server just before its exit.

It is kept beside the index. Each path has one small file, so writers need no lock and the queue cannot outgrow the
project.
"""

import os
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from postil.store.files import replace_file
from postil.store.home import Home

_SUFFIX = ".queued"


class QueuedFile(Struct, frozen=True):
    """A file that was read or written. It is stored as MessagePack, by field name."""

    path: str
    session: str | None = None
    """The top-level session that touched the file, if its task is to learn which symbols those were."""
    digest: int | None = None
    written: bool = False
    lines: tuple[int, int | None] = (1, None)


class HookQueue:
    """The queue of one work tree."""

    def __init__(self, home: Home, index_folder: Path) -> None:
        self._home = home
        self._folder = os.path.join(index_folder, "queue")

    def put(self, item: QueuedFile) -> None:
        """Queue a file, in place of any earlier item for the same path."""
        if not os.path.isdir(self._folder):
            self._home.make_folder(Path(self._folder))
        replace_file(Path(self._file_for(item)), msgspec.msgpack.encode(item), durable=False)

    def items(self) -> list[QueuedFile]:
        """Return the queued files. They stay until they are removed, so a process that ends too early loses none."""
        return [item for file in self._list_files() if (item := _read_item(file))]

    def remove(self, item: QueuedFile) -> None:
        """Remove an item, unless its file has been queued again with other details."""
        file = self._file_for(item)
        if _read_item(file) == item:
            with suppress(OSError):
                os.unlink(file)

    def _list_files(self) -> list[str]:
        try:
            return [f"{self._folder}/{name}" for name in os.listdir(self._folder) if name.endswith(_SUFFIX)]
        except OSError:
            return []

    def _file_for(self, item: QueuedFile) -> str:
        return f"{self._folder}/{xxh3_64_hexdigest(item.path.encode())}{_SUFFIX}"


def _read_item(file: str) -> QueuedFile | None:
    """Read one file of the queue. Return None if it is gone or damaged, and delete a damaged one."""
    with suppress(OSError):
        try:
            return msgspec.msgpack.decode(Path(file).read_bytes(), type=QueuedFile)
        except (msgspec.DecodeError, UnicodeError):
            os.unlink(file)
    return None
