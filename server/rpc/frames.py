"""LSP framing. A bad frame costs one error, and the frames after it are still read."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, NamedTuple

MAX_FRAME_BYTES = 64 << 20
_MAX_HEADER_BYTES = 8192
_LENGTH = re.compile(rb"content-length[ \t]*:[ \t]*(\d{1,18})[ \t]*\r?$", re.IGNORECASE | re.MULTILINE)
_HEADER_END = re.compile(rb"\r?\n\r?\n")
_NEXT_HEADER = re.compile(rb"content-length[ \t]*:[ \t]*\d+\r?\n", re.IGNORECASE)
_BLANK = re.compile(rb"\s+")
_HEADERLESS = re.compile(rb'\{\s*"(?:jsonrpc|id|method)".*?(?:\n|(?=content-length:)|(?P<unended>\Z))', re.IGNORECASE)
_CHUNK_BYTES = 1 << 16


class BadFrame(NamedTuple):
    problem: str
    start: bytes = b""
    """The first bytes of its body, which may hold the request's id."""


def read_frames(read: Callable[[int], bytes]) -> Iterator[bytes | BadFrame]:
    """`read` returns what has arrived, and nothing at the end of input."""
    buffer = bytearray()

    def fill() -> bool:
        buffer.extend(data := read(_CHUNK_BYTES))
        return bool(data)

    in_step = True  # False while the body of a refused frame may still be arriving.
    while True:
        if blank := _BLANK.match(buffer):
            del buffer[: blank.end()]
        line = _HEADERLESS.match(buffer) if in_step else None
        # A long one is refused before its end has come, since its start is about to be dropped.
        if line and (line["unended"] is None or len(buffer) > _MAX_HEADER_BYTES):
            yield BadFrame("The message has no Content-Length header.", bytes(buffer[: min(line.end(), 200)]))
            if in_step := line["unended"] is None:
                del buffer[: line.end()]
            continue
        if not (end := _HEADER_END.search(buffer)):
            del buffer[:-_MAX_HEADER_BYTES]
            if not fill():
                return
            continue
        lengths = _LENGTH.findall(buffer, 0, end.start())
        del buffer[: end.end()]
        in_step = bool(lengths) and (length := int(lengths[-1])) <= MAX_FRAME_BYTES
        if not in_step:
            # The length may be a lie, so the body is not counted off: we pass over bytes until the next header.
            start = bytes(_NEXT_HEADER.split(buffer[:200])[0])
            yield BadFrame(f"The header needs a Content-Length in bytes, of at most {MAX_FRAME_BYTES >> 20} MB.", start)
        else:
            # JSON holds no raw line break after a header's text, so one inside the body means the length was too long.
            searched = 0
            while not (overrun := _overrun(buffer, searched, length)) and len(buffer) < length:
                searched = max(len(buffer) - 64, 0)
                if not fill():
                    return
            body = bytes(buffer[: overrun.start() if overrun else length])
            del buffer[: len(body)]
            yield BadFrame("The body is shorter than its Content-Length.", body[:200]) if overrun else body


def _overrun(buffer: bytearray, start: int, length: int) -> re.Match[bytes] | None:
    if buffer.find(b"\n", start, length + 64) < 0:
        return None
    found = _NEXT_HEADER.search(buffer, start, length + 64)
    return found if found and found.start() < length else None


class FrameWriter:
    """Any thread may write. pygls takes this as its writer too."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._lock = threading.Lock()

    def write(self, data: bytes) -> None:
        # When the client has gone, the end of input follows and stops us.
        with self._lock, suppress(OSError):
            self._stream.write(b"Content-Length: %d\r\n\r\n%b" % (len(data), data))
            self._stream.flush()

    def close(self) -> None:
        pass
