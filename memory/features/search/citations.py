"""Checking a citation against the disk before it is returned."""

import codecs
import zlib

from postil.extractors.decoding import decode, decode_as
from postil.memory.workspace.files import WorkTree
from postil.protocol.errors import Unreadable
from postil.store.index.reader import File, Reader

_ALWAYS_READ_BYTES = 1 << 20


class Citations:
    """Compares each file that an answer cites with the disk, once, and collects those that have changed."""

    def __init__(self, work_tree: WorkTree, reader: Reader) -> None:
        self._work_tree = work_tree
        self._reader = reader
        self._texts: dict[int, bytes] = {}
        self._is_current: dict[int, bool] = {}
        self._contents: dict[int, bytes] = {}
        self.stale: list[File] = []

    def is_current(self, file: File) -> bool:
        """Tell whether the file still has the content that was indexed."""
        is_current = self._is_current.get(file.id)
        if is_current is None:
            is_current = self._is_current[file.id] = self._matches_disk(file)
            if not is_current:
                self.stale.append(file)
        return is_current

    def read_lines(self, file: File, first: int, last: int) -> str:
        """Return some lines of a file that is no document, as they were indexed, or nothing if it has changed."""
        if not self.is_current(file):
            return ""
        if file.id not in self._texts:
            self._texts[file.id] = self._load_text(file)
        return b"\n".join(self._texts[file.id].split(b"\n", last)[first - 1 : last]).decode()

    def text_of(self, file: File) -> str:
        """Return the whole of a file that is no document, as it was indexed, or nothing if it has changed."""
        if not self.is_current(file):
            return ""
        if file.id not in self._texts:
            self._texts[file.id] = self._load_text(file)
        return self._texts[file.id].decode()

    def _load_text(self, file: File) -> bytes:
        if file.has_text:
            return zlib.decompress(self._reader.stored_text(file).compressed)
        data = self._contents[file.id]
        if b"\0" in data or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return decode(data, self._work_tree.settings.encodings).encode(errors="replace")
        if data.isascii() and b"\r" not in data:
            return data
        # Detecting the encoding again would cost more than the search.
        return decode_as(data, self._reader.legacy_encoding(file) or "utf-8").encode(errors="replace")

    def _matches_disk(self, file: File) -> bool:
        if self._work_tree.is_excluded(file.path):
            return False
        try:
            if (file.is_document or file.has_text) and self._is_large_and_untouched(file):
                return True
            data = self._contents[file.id] = self._work_tree.read(file.path)
        except Unreadable:
            return False
        return self._work_tree.digest(data) == file.digest and self._work_tree.speller.spell(file.path) == file.path

    def _is_large_and_untouched(self, file: File) -> bool:
        """Judge a large file by its stamp. Reading a long PDF for each answer would cost more than the search."""
        status = self._work_tree.admit_to_index(file.path) if file.stamp else None
        return (
            status is not None and status.st_size > _ALWAYS_READ_BYTES and self._work_tree.stamp(status) == file.stamp
        )
