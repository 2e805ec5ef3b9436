"""The operations by which Postil asks questions of a host's model."""

from types import NoneType
from typing import Annotated, Literal

from msgspec import Meta, Struct

from postil.protocol.calls import Operation, Params


class Said(Struct):
    """One message of a session's history."""

    role: Literal["user", "assistant", "tool"]
    text: str


class PromptQuery(Params):
    """The parameters of `host/prompts`."""

    query: Annotated[
        str | None, Meta(description="A search that is about to run. Leave it out to get prompts that draft notes.")
    ] = None
    history: Annotated[list[Said], Meta(description="The end of the session, the oldest first.")] = []


class Prompt(Struct):
    """A prompt for the host to give to its model."""

    id: str
    system: str
    text: str
    max_tokens: int
    seconds: float
    """How long the host waits for the reply."""


class Prompts(Struct):
    """The result of `host/prompts`."""

    prompts: list[Prompt]


class Completion(Params):
    """The parameters of `host/completion`."""

    id: Annotated[str, Meta(description="The id of the prompt that this answers.")]
    text: Annotated[str, Meta(description="What the model said.")] = ""
    problem: Annotated[str, Meta(description="Why the model gave no reply.")] = ""


HOST_PROMPTS = Operation(
    "host/prompts",
    PromptQuery,
    Prompts,
    "host",
    "Get prompts for the agent's model, before a search or after a task is left. Empty unless `[host_model]` is on.",
)
HOST_COMPLETION = Operation(
    "host/completion", Completion, NoneType, "host", "Report the model's reply to a prompt from `host/prompts`."
)
