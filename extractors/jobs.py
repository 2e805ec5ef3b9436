"""The messages between the sidecar and a parser process, and how they cross the pipe.

A sidecar that is running during an upgrade starts the new worker, so the tags and field names must stay.
"""

from typing import IO

import msgspec
from msgspec import Struct

from postil.protocol.extracted.effects import Dialect, Effects
from postil.protocol.extracted.entries import Symbol
from postil.protocol.extracted.records import FileRecord
from postil.protocol.settings import IndexSettings

OUT_OF_MEMORY = 77
"""The exit status of a parser process that was refused memory."""


class ParserJob(Struct):
    """A piece of work for a parser process."""

    path: str
    data: bytes
    settings: IndexSettings

    @property
    def seconds(self) -> float:
        """The time that the job may take, which grows with the file's size."""
        return self.settings.parse_seconds * (1 + len(self.data) / 5e6)


class RecordJob(ParserJob, tag="Record"):
    """A job that builds a file's record for the index."""

    without_grammar: bool = False


class TokensJob(ParserJob, tag="Outline"):
    """A job that lists a file's symbols with their tokens."""


class FactsJob(ParserJob, tag="Facts"):
    """A job that reads a file's references."""


class ShellJob(ParserJob, tag="Shell"):
    """A job that tells what the shell command in `data` would do."""

    deadline: float = float("inf")
    """When, by `time.monotonic`, the pool stops waiting, even for a process that is still starting."""
    dialect: Dialect = "bash"

    @property
    def seconds(self) -> float:
        """The time that the job may take. It is short, because a tool call is waiting for the answer."""
        return 1


class JobResult(Struct):
    """A parser process's answer. It holds the field for its kind of job, or the reason why the file is unreadable."""

    record: FileRecord | None = None
    outline: list[tuple[Symbol, list[str]]] = []
    effects: Effects | None = None
    unreadable: str | None = None
    facts: tuple[list[str], bytes] | None = None
    """The names that a file uses, and its `Facts` as MessagePack, which the sidecar stores without decoding."""


def send(pipe: IO[bytes], message: ParserJob | JobResult) -> None:
    """Write one message, as MessagePack with its length in front."""
    body = msgspec.msgpack.encode(message)
    pipe.write(len(body).to_bytes(8) + body)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes | None:
    """Read the next message, or return None if the other side has gone."""
    size = int.from_bytes(pipe.read(8))
    body = pipe.read(size)
    return body if size and len(body) == size else None
