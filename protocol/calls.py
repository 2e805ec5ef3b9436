"""What every operation shares: its declaration, its caller and the base of its parameters."""

from collections.abc import Callable
from threading import Event
from typing import Annotated, Generic, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from postil.protocol.errors import BadParams, Cancelled
from postil.protocol.secrets import redact

PathText = Annotated[str, Meta(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]
MAY_BE_EMPTY = Meta(extra={"may_be_empty": True})
"""Marks a tool's optional text for which "" is a value. Anywhere else it counts as absent."""


class Params(Struct, kw_only=True, forbid_unknown_fields=True):
    """The base of every operation's parameters. Unknown fields are refused, so that a misspelt one is not lost."""

    def only_reads(self) -> bool:
        """Whether these parameters make an operation that usually writes only read."""
        return False


class Result(Struct, kw_only=True):
    """The base of the results that come with a text for a model or a user to read."""

    text: str = ""


class Caller(Struct, frozen=True):
    """Who is asking, and about which project. It is a request's `_meta`, which hosts set and models never do."""

    root: PathText | None = None
    session: Annotated[str, Meta(min_length=1, max_length=500)] | None = None
    subagent: bool = False
    parent: str | None = None
    """For a subagent, the session that started it."""


P = TypeVar("P", bound=Params)
R = TypeVar("R")
T = TypeVar("T")


class Operation(Struct, Generic[P, R], frozen=True, eq=False):
    """The declaration of a method: its name, its types, who may call it and how it is to be run."""

    name: str
    params: type[P]
    result: type[R]
    audience: Literal["agent", "user", "host"]
    """`agent`: a model's tool, which users may call too. `user`: refused to agents. `host`: for plugins."""
    description: str
    toolset: Literal["core", "full"] = "core"
    core_params: tuple[str, ...] | None = None
    """The parameters that the core toolset shows, or None for all. `a.b` shows one field of `a`. All are accepted."""
    saves_text: bool = False
    """Its parameters are stored, so they are searched for credentials first."""
    read_only: bool = False
    """It changes nothing that a user would have to approve."""
    destructive: bool = False
    """It can remove something that no undo brings back. Codex asks the user before it runs such a tool."""
    counts_as: Literal["read", "write"] | None = None
    """How it is counted in the calling session's totals."""
    quick: bool = False
    """It usually takes milliseconds, so the sidecar answers it on the thread that read it."""
    needs_project: bool = True
    needs_host: bool = False
    """It is for the user, but only through a host that knows its sessions. The standalone panel does not offer it."""


class Job:
    """A caller's handle on long work, through which the work reports progress and is cancelled."""

    def __init__(
        self, progress: Callable[[int, int], None] = lambda done, total: None, cancelled: Event | None = None
    ) -> None:
        self.progress = progress
        self.cancelled = cancelled or Event()

    def stop_if_cancelled(self) -> None:
        """Raise `Cancelled` if the caller has cancelled the work."""
        if self.cancelled.is_set():
            raise Cancelled("The request was cancelled. What was indexed so far is kept.")


def convert_params(value: object, expected: type[T], subject: str) -> T:
    """Convert a value to the type `expected`, or raise `BadParams` with the field that is at fault."""
    try:
        return msgspec.convert(value, expected)
    except msgspec.ValidationError as error:
        problem = redact(str(error)).replace("`$.", "`")
        if "unknown field" in problem and " - at " not in problem:
            field_names = getattr(expected, "__struct_encode_fields__", ())
            problem += f". It takes: {', '.join(field_names) or 'nothing'}"
        raise BadParams(f"{subject}: {problem}. Correct that and try again.") from None
