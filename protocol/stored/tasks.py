"""Tasks and ended sessions, as stored. They are part of the notes format: any change to it takes a new format."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

MAX_STEP_CHARS = 10_000


class Step(Struct):
    """One item of a task's todo list."""

    content: Annotated[str, Meta(max_length=MAX_STEP_CHARS)]
    status: Literal["pending", "in_progress", "completed"] = "pending"


class Touched(Struct):
    """A file that was read or written."""

    path: str
    written: bool = False


class Task(Struct, kw_only=True):
    """A piece of work that outlives sessions, with its steps and the files that it has touched."""

    id: str
    title: str
    steps: list[Step] = []
    files: list[Touched] = []
    """Written files first, and the most recent first among equals."""
    archived: bool = False
    created_at: datetime
    updated_at: datetime
    metadata: dict[str, Any] = {}


class Session(Struct, kw_only=True):
    """A session's times, its summary, and how often it read and wrote memory."""

    id: str
    started_at: datetime
    ended_at: datetime | None = None
    summary: str | None = None
    """None while the session is open, and if it was abandoned."""
    task: str | None = None
    reads: int = 0
    writes: int = 0
