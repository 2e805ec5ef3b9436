"""The words that code is made of. No file is parsed for this, so it is quick enough for a whole project."""

import codecs
from collections.abc import Iterable
from contextlib import suppress

from postil.extractors.decoding import decode
from postil.memory.indexing.admission import Disk
from postil.protocol.errors import Unreadable

_SIGNS_TO_SPACES = bytes(byte if bytes([byte]).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))


def words_in(data: bytes) -> set[bytes]:
    """Only ASCII counts, so that a name is found in any narrow encoding and between Chinese characters."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        with suppress(Unreadable):
            data = decode(data).encode(errors="replace")
    return set() if b"\0\0" in data[:4096] else set(data.translate(_SIGNS_TO_SPACES).split())


def words_of_files(disk: Disk, paths: Iterable[str]) -> set[bytes]:
    words: set[bytes] = set()
    for path in paths:
        with suppress(Unreadable):
            if disk.admit(path):
                words |= words_in(disk.read(path))
    return words
