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
    size = measure_transcript(path)
    if size is None:
        return
    try:
        with open(path, "rb") as file:
            file.seek(min(max(start, size - _MAX_BYTES), size))
            lines = file.read(_MAX_BYTES).split(b"\n")
    except OSError:
        return
    for line in lines:
        if containing in line:
            try:
                yield Fields(msgspec.json.decode(line))
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                continue
