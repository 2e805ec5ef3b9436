"""The operations on sessions and what reaches a prompt."""

from types import NoneType
from typing import Annotated, Literal

from msgspec import Meta, Struct

from postil.protocol.calls import Operation, Params, Result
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


END_SESSION = Operation(
    "end_session",
    EndSession,
    SessionEnded,
    "agent",
    "When your work is done or paused, leave a short summary. The next session starts with it.",
    saves_text=True,
)
SESSION_START = Operation(
    "session/start", Nothing, NoneType, "host", "A session starts or resumes. Abandoned ones are closed."
)
SESSION_CONTEXT = Operation(
    "session/context",
    ContextQuery,
    Context,
    "host",
    "What the model should be told at this step, which is often nothing.",
    quick=True,
)
SESSION_COMPACTED = Operation(
    "session/compacted", Nothing, NoneType, "host", "The history was summarised, so nothing counts as shown any more."
)
SESSION_TODOS = Operation(
    "session/todos", Todos, NoneType, "host", "The model wrote its todo list, which becomes the steps of its task."
)
SESSION_TURN_ENDED = Operation(
    "session/turn_ended",
    Nothing,
    TurnEnded,
    "host",
    "The model is about to stop, and may be reminded to leave a summary.",
)
SESSION_CLOSED = Operation("session/closed", Nothing, NoneType, "host", "The host has disposed of the session.")
SESSION_LIST = Operation(
    "session/list", SessionQuery, Sessions, "user", "The latest sessions, with their summaries and counts."
)
