"""What a parser process is asked and what it answers, and how both cross the pipe."""

from typing import IO

import msgspec
from msgspec import Struct

from postil.protocol.extracted.effects import Effects
from postil.protocol.extracted.entries import Symbol
from postil.protocol.extracted.records import FileRecord
from postil.protocol.settings import IndexSettings

OUT_OF_MEMORY = 77
"""The exit status of a parser process that was refused memory."""


class Task(Struct, tag=True):
    path: str
    data: bytes
    settings: IndexSettings

    @property
    def seconds(self) -> float:
        return self.settings.parse_seconds * (1 + len(self.data) / 5e6)


class Record(Task):
    """Make the file's record for the index."""

    without_grammar: bool = False


class Outline(Task):
    """List the file's symbols with their tokens."""


class Shell(Task):
    """Tell what the shell command in `data` would do."""

    @property
    def seconds(self) -> float:
        # A tool call is waiting for the answer.
        return 1


class Reply(Struct):
    record: FileRecord | None = None
    outline: list[tuple[Symbol, list[str]]] = []
    effects: Effects | None = None
    unreadable: str | None = None


def send(pipe: IO[bytes], message: Task | Reply) -> None:
    body = msgspec.msgpack.encode(message)
    pipe.write(len(body).to_bytes(8) + body)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes | None:
    """The next message, or None when the other side has gone."""
    size = int.from_bytes(pipe.read(8))
    body = pipe.read(size)
    return body if size and len(body) == size else None
