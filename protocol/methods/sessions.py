"""Parameters and results of the operations on sessions and what reaches a prompt."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from postil.protocol.calls import Params, Result
from postil.protocol.stored.tasks import Session, Step


class Nothing(Params):
    """The session is named in `_meta`."""


class ToolCall(Struct):
    tool: str
    path: str | None = None
    command: str | None = None
    pending: bool = False
    """The host can still stop it."""


Part = Literal["system", "message", "hold"]


class ContextQuery(Params):
    message: Annotated[str | None, Meta(description="The last human message.")] = None
    calls: Annotated[list[ToolCall], Meta(description="Calls since the last step, and any about to run.")] = []
    cwd: Annotated[str | None, Meta(description="What the calls' relative paths start from; the root by default.")] = (
        None
    )
    parts: Annotated[
        tuple[Part, ...], Meta(description="What the host will deliver. Nothing else is built or counted as shown.")
    ] = ("system", "message", "hold")
    system_dropped: Annotated[
        bool, Meta(description="The host drops system text, so that goes in `message` whenever it has changed.")
    ] = False
    max_bytes: (
        Annotated[int, Meta(ge=4000, description="The host's limit on `message` and `hold`. The rest comes later.")]
        | None
    ) = None


class Context(Struct):
    system: str = ""
    message: str = ""
    notes: list[str] = []
    """Recalled into `message`."""
    margin: list[str] = []
    """Listed there by title only."""
    hold: str | None = None


class Todos(Params):
    todos: Annotated[list[Step], Meta(max_length=500, description="The whole list, as the model wrote it.")]


class TurnEnded(Struct):
    reminder: str | None = None
    """Text to give the model before it stops."""


class EndSession(Params):
    summary: Annotated[
        str, Meta(max_length=20_000, description="What was done, what was decided and what is left, in a few lines.")
    ]


class SessionEnded(Result):
    session: Session


class SessionQuery(Params):
    limit: Annotated[int, Meta(ge=1, le=500)] = 50


class Sessions(Result):
    sessions: list[Session]
