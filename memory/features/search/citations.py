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
        text = self._bytes_of(file)
        start = _find_line_start(text, first)
        end = text.find(b"\n", start if first == last else _find_line_start(text, last))
        return text[start : end if end >= 0 else None].decode(errors="replace")

    def text_of(self, file: File) -> str:
        """Return the whole of a file that is no document, as it was indexed, or nothing if it has changed."""
        return self._bytes_of(file).decode(errors="replace")

    def _bytes_of(self, file: File) -> bytes:
        text = self._texts.get(file.id)
        if text is None:
            text = self._texts[file.id] = self._load_text(file) if self.is_current(file) else b""
        return text

    def _load_text(self, file: File) -> bytes:
        if file.has_text:
            return zlib.decompress(self._reader.stored_text(file).compressed)
        data = self._contents[file.id]
        if b"\0" in data or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return decode(data, self._work_tree.settings.encodings).encode(errors="replace")
        # Detecting the encoding again would cost more than the search.
        encoding = None if data.isascii() else self._reader.legacy_encoding(file)
        if encoding or b"\r" in data:
            return decode_as(data, encoding or "utf-8").encode(errors="replace")
        return data.removeprefix(codecs.BOM_UTF8)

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


def _find_line_start(text: bytes, line: int) -> int:
    """Return the offset of a line, or the text's length if it has no such line.

    Replacing the line ends before it is several times quicker than splitting at them.
    """
    if line <= 1:
        return 0
    return text.replace(b"\n", b" ", line - 2).find(b"\n") + 1 or len(text)
