"""Files that hooks have observed and nobody has indexed yet.

It stands beside the index. Each path has one small file, so writers never meet and it cannot outgrow the project.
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
    path: str
    session: str | None = None
    """The top-level session that touched the file, if its task is to learn which symbols those were."""
    digest: int | None = None
    written: bool = False
    lines: tuple[int, int | None] = (1, None)


class HookQueue:
    def __init__(self, home: Home, index_folder: Path) -> None:
        self._home = home
        self._folder = os.path.join(index_folder, "queue")

    def put(self, item: QueuedFile) -> None:
        if not os.path.isdir(self._folder):
            self._home.make_folder(Path(self._folder))
        replace_file(Path(self._file(item)), msgspec.msgpack.encode(item), durable=False)

    def items(self) -> list[QueuedFile]:
        """They stay until they are removed, so a process that ends too early loses none."""
        return [item for file in self._files() if (item := _read(file))]

    def remove(self, item: QueuedFile) -> None:
        """Unless its file has been observed anew."""
        if _read(file := self._file(item)) == item:
            with suppress(OSError):
                os.unlink(file)

    def _files(self) -> list[str]:
        try:
            return [f"{self._folder}/{name}" for name in os.listdir(self._folder) if name.endswith(_SUFFIX)]
        except OSError:
            return []

    def _file(self, item: QueuedFile) -> str:
        return f"{self._folder}/{xxh3_64_hexdigest(item.path.encode())}{_SUFFIX}"


def _read(file: str) -> QueuedFile | None:
    with suppress(OSError):
        try:
            return msgspec.msgpack.decode(Path(file).read_bytes(), type=QueuedFile)
        except (msgspec.DecodeError, UnicodeError):
            os.unlink(file)
    return None
