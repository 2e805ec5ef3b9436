"""Parameters and results of the operations that keep a host's plugin free of memory logic."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from postil.protocol.calls import Params, Result
from postil.protocol.stored.tasks import Step


class ToolQuery(Params):
    toolset: Annotated[Literal["core", "full"] | None, Meta(description="`agent.toolset` by default.")] = None


class Tool(Struct):
    name: str
    description: str
    parameters: dict[str, Any]
    """JSON Schema."""


class SlashCommand(Struct):
    name: str
    description: str
    hint: str


class Toolbox(Struct):
    tools: list[Tool]
    commands: list[SlashCommand]


class TypedCommand(Params):
    name: Annotated[str, Meta(description="Without the slash.")]
    input: Annotated[str, Meta(description="What the user typed after it.")] = ""


class CommandResult(Result):
    todos: list[Step] | None = None
    """If not null, the host replaces its todo list with this."""
