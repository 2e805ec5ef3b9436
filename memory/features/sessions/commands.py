"""The slash commands that a user types in an agent's chat."""

import re
from typing import Any

from postil.memory.request import Request
from postil.protocol import schemas
from postil.protocol.calls import Operation
from postil.protocol.errors import BadParams
from postil.protocol.methods.hosts import SlashCommand, Toolbox, ToolQuery, TypedCommand
from postil.protocol.methods.notes import FORGET, READ_MEMORY, REMEMBER, REVISE_MEMORY
from postil.protocol.methods.search import QUERY_MEMORY
from postil.protocol.methods.tasks import MANAGE_TASK
from postil.protocol.text import one_line
from postil.store.home import Home

_REVISE_ACTIONS = ("confirm", "invalidate", "promote", "demote", "archive", "restore", "undo")
COMMANDS = [
    SlashCommand("tasks", "List this project's tasks", "[list]"),
    SlashCommand(
        "task",
        "Show, switch, rename, archive or leave a task",
        "[show [ID] | switch ID | new TITLE | rename [ID] TITLE | archive [ID] | unbind]",
    ),
    SlashCommand(
        "insight",
        "List, save and correct notes",
        "[list [task|project|global] | find WORDS | show ID | save TITLE | BODY | edit ID BODY | "
        f"{'|'.join(_REVISE_ACTIONS)}|delete ID]",
    ),
]
_TASK_ID = re.compile(r"t-[a-z0-9]{8}")
Invocation = tuple[Operation[Any, Any], dict[str, object]]
"""An operation, and its parameters before they are checked."""


def list_tools(home: Home, params: ToolQuery) -> Toolbox:
    """Return the tools and the slash commands that a host should register."""
    return Toolbox(schemas.tools(params.toolset or home.settings().agent.toolset), COMMANDS)


def parse_command(request: Request, typed: TypedCommand) -> Invocation:
    """Return the operation and the parameters that a slash command stands for."""
    verb, arguments = _split_first_word(typed.input)
    invocation = None
    if typed.name == "insight":
        invocation = _parse_insight_command(verb, arguments)
    elif typed.name in ("task", "tasks"):
        default_verb = "list" if typed.name == "tasks" else "show"
        invocation = _parse_task_command(request, verb or default_verb, arguments)
    if invocation is None:
        commands = [command for command in COMMANDS if command.name == typed.name] or COMMANDS
        usage = "; ".join(f"/{command.name} {command.hint}" for command in commands)
        raise BadParams(f"That is not a command. Usage: {usage}")
    return invocation


def _parse_task_command(request: Request, verb: str, arguments: str) -> Invocation | None:
    first_word, rest = _split_first_word(arguments)
    tasks = request.notebook.tasks()
    target = {"title": arguments or None}
    if verb != "new" and (first_word in tasks or _TASK_ID.fullmatch(first_word)):
        target = {"id": first_word, "title": rest or None}
    elif verb in ("switch", "select") and all(task.title != one_line(arguments) for task in tasks.values()):
        target = {"id": arguments or None}  # Selecting an unknown title would create a task, which only `new` may do.
    action = "select" if verb in ("switch", "new") else verb
    if action not in ("list", "show", "select", "rename", "archive", "unbind"):
        return None
    return MANAGE_TASK, {"action": action, **target}


def _parse_insight_command(verb: str, arguments: str) -> Invocation | None:
    first_word, rest = _split_first_word(arguments)
    if verb in ("", "list"):
        return QUERY_MEMORY, {"type": "note", "scope": first_word or None, "limit": 30}
    if not arguments:
        return None
    if verb in _REVISE_ACTIONS:
        return REVISE_MEMORY, {"id": first_word, "action": verb, "reason": rest}
    title, _, body = arguments.partition("|")
    by_verb: dict[str, Invocation] = {
        "find": (QUERY_MEMORY, {"type": "note", "query": arguments}),
        "show": (READ_MEMORY, {"ref": arguments}),
        "save": (REMEMBER, {"title": title.strip(), "body": body.strip() or title.strip()}),
        "edit": (REVISE_MEMORY, {"id": first_word, "action": "edit", "body": rest}),
        "delete": (FORGET, {"ids": [arguments], "purge": True}),
    }
    return by_verb.get(verb)


def _split_first_word(text: str) -> tuple[str, str]:
    """Return the first word and the rest. Either may be empty."""
    first_word, rest, *_ = [*text.strip().split(maxsplit=1), "", ""]
    return first_word, rest
