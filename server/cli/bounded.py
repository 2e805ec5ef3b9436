"""Reading a file or standard input that the user gives a command, up to a limit."""

from typing import BinaryIO

from postil.protocol.errors import OverLimit

MAX_NOTE_BYTES = 1_000_000
"""More than a note's 100,000 characters take in any encoding."""


def read_bounded(stream: BinaryIO, limit: int, refusal: str) -> bytes:
    """Return all of a stream. If it has more than `limit` bytes, stop reading and raise `OverLimit` with `refusal`."""
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise OverLimit(refusal)
    return data


def read_note_text(stream: BinaryIO) -> bytes:
    """Return a note's text, as it was piped or saved."""
    return read_bounded(stream, MAX_NOTE_BYTES, "A note's body can have at most 100,000 characters. Shorten it.")
