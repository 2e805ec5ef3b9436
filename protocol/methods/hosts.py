"""The operations that give a host's plugin its tools and slash commands, so that it needs no memory logic."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from postil.protocol.calls import Operation, Params, Result
from postil.protocol.stored.tasks import Step


class ToolQuery(Params):
    """The parameters of `host/tools`."""

    toolset: Annotated[Literal["core", "full"] | None, Meta(description="`agent.toolset` by default.")] = None


class Tool(Struct):
    """A tool as the host registers it for its model."""

    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON Schema of its parameters."""


class SlashCommand(Struct):
    """A slash command as the host registers it for its user."""

    name: str
    description: str
    hint: str


class Toolbox(Struct):
    """The result of `host/tools`."""

    tools: list[Tool]
    commands: list[SlashCommand]


class TypedCommand(Params):
    """The parameters of `host/command`."""

    name: Annotated[str, Meta(description="The command's name, without the slash.")]
    input: Annotated[str, Meta(description="What the user typed after it.")] = ""


class CommandResult(Result):
    """The result of `host/command`."""

    todos: list[Step] | None = None
    """If not null, the host replaces its todo list with this."""


HOST_TOOLS = Operation(
    "host/tools",
    ToolQuery,
    Toolbox,
    "host",
    "The tools and slash commands to register. It needs no project.",
    needs_project=False,
)
HOST_COMMAND = Operation(
    "host/command",
    TypedCommand,
    CommandResult,
    "host",
    "Run a slash command that the user typed. It acts as the user, in the session that `_meta` names.",
)
