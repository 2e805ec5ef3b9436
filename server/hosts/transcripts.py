"""Reading the end of a host's transcript. Its format is not promised, so whatever is unexpected counts as absent."""

import os
from collections.abc import Iterator

import msgspec

from postil.server.hosts.fields import Fields

_MAX_BYTES = 8 << 20


def measure_transcript(path: str) -> int | None:
    """Return a transcript's size in bytes, or None if it is not a file."""
    try:
        return os.path.getsize(path) if os.path.isfile(path) else None
    except OSError:
        return None


def read_entries(path: str, containing: bytes, start: int = 0) -> Iterator[Fields]:
    """Yield the JSON lines that contain some text, from the byte `start` on. Only the last 8 MiB are read."""
    for line in _read_end(path, start).split(b"\n"):
        if containing in line and (entry := _decode(line)).values:
            yield entry


def read_last_entry(path: str, containing: bytes) -> Fields:
    """Return the last JSON line that contains some text, or an empty entry. Only the last 8 MiB are read."""
    data = _read_end(path, 0)
    found = data.rfind(containing)
    if found < 0:
        return Fields(None)
    return _decode(data[data.rfind(b"\n", 0, found) + 1 :].partition(b"\n")[0])


def _read_end(path: str, start: int) -> bytes:
    size = measure_transcript(path)
    if size is None:
        return b""
    try:
        with open(path, "rb") as file:
            file.seek(min(max(start, size - _MAX_BYTES), size))
            return file.read(_MAX_BYTES)
    except OSError:
        return b""


def _decode(line: bytes) -> Fields:
    try:
        return Fields(msgspec.json.decode(line))
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return Fields(None)
