"""LSP framing: a `Content-Length` header, a blank line and a body.

A bad frame costs one error, and the frames after it are still read.
"""

import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, NamedTuple

MAX_FRAME_BYTES = 64 << 20
_MAX_HEADER_BYTES = 8192
_CHUNK_BYTES = 1 << 16
_START_BYTES = 200
"""How much of a bad frame's body is kept."""
_OVERLAP_BYTES = 64
"""Room for a header line that lies across the edge of a searched range."""

_CONTENT_LENGTH = re.compile(rb"content-length[ \t]*:[ \t]*(\d{1,18})[ \t]*\r?$", re.IGNORECASE | re.MULTILINE)
_HEADER_END = re.compile(rb"\r?\n\r?\n")
_NEXT_HEADER = re.compile(rb"content-length[ \t]*:[ \t]*\d+\r?\n", re.IGNORECASE)
_WHITESPACE = re.compile(rb"\s+")
_HEADERLESS = re.compile(rb'\{\s*"(?:jsonrpc|id|method)".*?(?:\n|(?=content-length:)|(?P<unended>\Z))', re.IGNORECASE)


class BadFrame(NamedTuple):
    """Input that is not a whole frame, and what is wrong with it."""

    problem: str
    start: bytes = b""
    """The first bytes of its body, which may hold the request's id."""


def read_frames(read: Callable[[int], bytes]) -> Iterator[bytes | BadFrame]:
    """Yield the body of each frame, or a `BadFrame`. `read` returns what has arrived, and nothing at the end."""
    buffer = bytearray()

    def read_more() -> bool:
        data = read(_CHUNK_BYTES)
        buffer.extend(data)
        return bool(data)

    is_synchronized = True  # False while the body of a refused frame may still be arriving.
    while True:
        if whitespace := _WHITESPACE.match(buffer):
            del buffer[: whitespace.end()]

        # A message with no header is refused at its end. A long one is refused sooner, before its start is dropped.
        line = _HEADERLESS.match(buffer) if is_synchronized else None
        if line and (line["unended"] is None or len(buffer) > _MAX_HEADER_BYTES):
            yield BadFrame("The message has no Content-Length header.", bytes(buffer[: min(line.end(), _START_BYTES)]))
            is_synchronized = line["unended"] is None
            if is_synchronized:
                del buffer[: line.end()]
            continue

        header_end = _HEADER_END.search(buffer)
        if not header_end:
            del buffer[:-_MAX_HEADER_BYTES]
            if not read_more():
                return
            continue
        lengths = _CONTENT_LENGTH.findall(buffer, 0, header_end.start())
        del buffer[: header_end.end()]
        is_synchronized = bool(lengths) and int(lengths[-1]) <= MAX_FRAME_BYTES
        if not is_synchronized:
            # The length may be wrong, so the body is not counted off. Bytes are skipped until the next header.
            start = bytes(_NEXT_HEADER.split(buffer[:_START_BYTES])[0])
            yield BadFrame(f"The header needs a Content-Length in bytes, of at most {MAX_FRAME_BYTES >> 20} MB.", start)
            continue

        length, search_from = int(lengths[-1]), 0
        while not (next_header := _find_header_in_body(buffer, search_from, length)) and len(buffer) < length:
            search_from = max(len(buffer) - _OVERLAP_BYTES, 0)
            if not read_more():
                return
        body = bytes(buffer[: next_header.start() if next_header else length])
        del buffer[: len(body)]
        yield BadFrame("The body is shorter than its Content-Length.", body[:_START_BYTES]) if next_header else body


def _find_header_in_body(buffer: bytearray, start: int, length: int) -> re.Match[bytes] | None:
    """Find a header line that starts within the declared length, which means that the length was too long.

    A real body cannot hold one: the words could only be in a JSON string, where no raw line break may follow them.
    """
    end = length + _OVERLAP_BYTES
    if buffer.find(b"\n", start, end) < 0:
        return None
    match = _NEXT_HEADER.search(buffer, start, end)
    return match if match and match.start() < length else None


def take_standard_input() -> int:
    """Move standard input to a descriptor of its own, in binary, and return that.

    On Windows, loading a DLL such as numpy's looks at descriptor 0, which blocks while another thread waits to read it.
    """
    descriptor = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    if sys.platform == "win32":
        import msvcrt

        msvcrt.setmode(descriptor, os.O_BINARY)
    return descriptor


def take_standard_output() -> IO[bytes]:
    """Keep standard output for messages. Whatever else prints, from Python or from C, then goes to standard error."""
    stream = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return stream


class FrameWriter:
    """Writes whole frames, from any thread. pygls takes it as its writer too."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._lock = threading.Lock()

    def write(self, data: bytes) -> None:
        """Write one body with its header. If the client has gone, do nothing: the end of input will stop us."""
        with self._lock, suppress(OSError):
            self._stream.write(b"Content-Length: %d\r\n\r\n%b" % (len(data), data))
            self._stream.flush()

    def close(self) -> None:
        """Leave the stream open. pygls requires this method of a writer."""
