"""Pitfalls, as they are stored and exported. A new field needs a default."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from postil.protocol.extracted.effects import Invocation

ChangeKind = Literal["program", "option", "variable", "folder", "step"]


class Remedy(Struct, frozen=True):
    """What turned a failing command into a working one."""

    kind: ChangeKind
    command: tuple[str, ...]
    """The first words of the failing command, as in `npm install`."""
    added: tuple[str, ...] = ()
    """What the working form has: its first words, options, variables' names, folder, or the steps before it."""
    removed: tuple[str, ...] = ()
    """The options that only the failing form has, or its folder."""


class Sighting(Struct, kw_only=True):
    """One session's meeting with a pitfall. Credentials in its texts are masked."""

    session: str
    at: datetime
    failed: str
    """The command that failed."""
    error: list[str]
    """The telling lines of what it printed."""
    worked: str
    """The command that then got past the error, after any steps that it needed."""
    operands: list[str] = []
    """What the failing command was run on."""


class Pitfall(Struct, kw_only=True):
    """A way of running something that failed, and the changed command that then worked."""

    id: str
    """It follows from the remedy, so the same pitfall has the same id in every session."""
    remedy: Remedy
    sightings: list[Sighting]
    """The latest few, the newest first. There is at least one."""
    session_count: int = 1
    seen_at: datetime
    """When it was last met, or its remedy last used."""
    doubted_by: list[str] = []
    """The sessions since its last sighting in which the failing form worked, or the remedy did not."""


class Failure(Struct, kw_only=True):
    """A failed command whose remedy may yet come. It is kept with the session's state, with credentials masked."""

    invocation: Invocation
    error: list[str]
    """The telling lines of what it printed."""
    steps: list[Invocation] = []
    """The commands that have done work since."""
    has_edit: bool = False
    """A file has been edited since."""
    age: int = 0
    """How many commands have run since."""
    candidate: Remedy | None = None
    """A change that has ended this error and met another. It counts once a command works in that form."""
    candidate_text: str = ""
    """The command that had that change."""
