"""The operations on sessions, and on what Postil puts into a prompt."""

from types import NoneType
from typing import Annotated, Literal

from msgspec import Meta, Struct

from postil.protocol.calls import Operation, Params, Result
from postil.protocol.extracted.effects import Dialect
from postil.protocol.stored.tasks import Session, Step


class Nothing(Params):
    """The parameters of an operation that takes none. The session is named in `_meta`."""


class ToolCall(Struct):
    """A call that the model has made, or is about to make, to one of the host's tools."""

    tool: str
    path: str | None = None
    command: str | None = None
    pending: bool = False
    """Whether the host can still stop it."""
    failed: bool | None = None
    """For a call that has run: whether it failed. It is absent if the host cannot tell."""
    output: str | None = None
    """For a command that has run: what it printed. Of a long one, the first and last 8,000 characters are enough."""

    @property
    def dialect(self) -> Dialect:
        """The language of `command`, which the tool's name tells."""
        name = self.tool.lower()
        return "powershell" if name in ("powershell", "pwsh") else "cmd" if name == "cmd" else "bash"


ContextPart = Literal["system", "message", "hold", "reminder"]


class ContextQuery(Params):
    """The parameters of `session/context`."""

    message: Annotated[str | None, Meta(description="The last human message.")] = None
    calls: Annotated[list[ToolCall], Meta(description="Calls since the last step, and any about to run.")] = []
    cwd: Annotated[str | None, Meta(description="What the calls' relative paths start from; the root by default.")] = (
        None
    )
    parts: Annotated[
        tuple[ContextPart, ...],
        Meta(
            description="The parts that the caller will show the model. No others are built. With `reminder`, the "
            "request for a summary comes in `message` after the work, and not from `session/turn_ended`."
        ),
    ] = ("system", "message", "hold")
    system_dropped: Annotated[
        bool, Meta(description="Set if the agent ignores `system`. That text then comes in `message` when it changes.")
    ] = False
    max_bytes: (
        Annotated[int, Meta(ge=4000, description="The size limit of `message` and `hold`. The rest comes later.")]
        | None
    ) = None


class Context(Struct):
    """The result of `session/context`: what the host is to tell the model."""

    system: str = ""
    message: str = ""
    notes: list[str] = []
    """The ids of the notes that are recalled in `message`."""
    margin: list[str] = []
    """The ids of the notes that `message` lists by title only."""
    hold: str | None = None


class Todos(Params):
    """The parameters of `session/todos`."""

    todos: Annotated[list[Step], Meta(max_length=500, description="The whole list, as the model wrote it.")]


class TurnEnd(Params):
    """The parameters of `session/turn_ended`."""

    answer: Annotated[str | None, Meta(description="The model's last message.")] = None


class TurnEnded(Struct):
    """The result of `session/turn_ended`."""

    reminder: str | None = None
    """Text to give the model before it stops."""


class EndSession(Params):
    """The parameters of `end_session`."""

    summary: Annotated[
        str, Meta(max_length=20_000, description="What was done, what was decided and what is left, in a few lines.")
    ]


class SessionEnded(Result):
    """The result of `end_session`."""

    session: Session


class SessionQuery(Params):
    """The parameters of `session/list`."""

    limit: Annotated[int, Meta(ge=1, le=500)] = 50


class Sessions(Result):
    """The result of `session/list`."""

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
    "session/start", Nothing, NoneType, "host", "Start or resume a session, and close abandoned ones."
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
    "session/compacted", Nothing, NoneType, "host", "The conversation was summarised, so notes may be shown again."
)
SESSION_TODOS = Operation(
    "session/todos", Todos, NoneType, "host", "The model wrote its todo list, which becomes the steps of its task."
)
SESSION_TURN_ENDED = Operation(
    "session/turn_ended",
    TurnEnd,
    TurnEnded,
    "host",
    "The model is about to stop, and may be reminded to leave a summary.",
)
SESSION_CLOSED = Operation("session/closed", Nothing, NoneType, "host", "The agent has closed the session.")
SESSION_LIST = Operation(
    "session/list", SessionQuery, Sessions, "user", "The latest sessions, with their summaries and counts."
)
