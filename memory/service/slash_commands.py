"""`host/command`. Its handler stands in the door, because it runs other operations."""

from msgspec.structs import replace

from postil.memory.features.sessions.commands import parse_command
from postil.memory.request import Request
from postil.memory.service.dispatch import dispatch
from postil.protocol.calls import convert_params
from postil.protocol.methods.hosts import CommandResult, TypedCommand


def run_slash_command(request: Request, typed: TypedCommand) -> CommandResult:
    """Run the operation that a slash command stands for, as the user, in the agent's session."""
    operation, fields = parse_command(request, typed)
    result = dispatch(
        replace(request, by_user=True), operation, convert_params(fields, operation.params, operation.name)
    )
    return CommandResult(text=result.text, todos=getattr(result, "todos", None))
