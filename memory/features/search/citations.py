"""The check that stands between the index and every citation."""

from postil.extractors.decoding import decode
from postil.memory.workspace.files import WorkTree
from postil.protocol.errors import Unreadable
from postil.protocol.extracted.records import Role
from postil.store.index.reader import File

_ALWAYS_READ_BYTES = 1 << 20


class Citations:
    """The files of one answer, each compared with the disk once."""

    def __init__(self, work_tree: WorkTree) -> None:
        self._work_tree = work_tree
        self._verdicts: dict[int, bool] = {}
        self._contents: dict[int, bytes] = {}
        self.stale: list[File] = []

    def hold(self, file: File) -> bool:
        """Whether the file still has the content that was indexed."""
        verdict = self._verdicts.get(file.id)
        if verdict is None:
            verdict = self._verdicts[file.id] = self._check(file)
            if not verdict:
                self.stale.append(file)
        return verdict

    def lines(self, file: File, first: int, last: int) -> str:
        """Some lines of a code file, or nothing if it has changed."""
        if not self.hold(file):
            return ""
        data = self._contents[file.id]
        if not data.isascii() or b"\r" in data or b"\0" in data:
            data = self._contents[file.id] = decode(data, self._work_tree.settings.encodings).encode(errors="replace")
        return b"\n".join(data.split(b"\n", last)[first - 1 : last]).decode()

    def _check(self, file: File) -> bool:
        try:
            if file.role >= Role.DOC and self._is_large_and_untouched(file):
                return True
            data = self._contents[file.id] = self._work_tree.read(file.path)
        except Unreadable:
            return False
        return self._work_tree.digest(data) == file.digest

    def _is_large_and_untouched(self, file: File) -> bool:
        """Reading a long PDF again for each answer would cost more than the search."""
        status = self._work_tree.admit(file.path) if file.stamp else None
        return (
            status is not None and status.st_size > _ALWAYS_READ_BYTES and self._work_tree.stamp(status) == file.stamp
        )
