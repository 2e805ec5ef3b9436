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

_REVISIONS = ("confirm", "invalidate", "promote", "demote", "archive", "restore", "undo")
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
        f"{'|'.join(_REVISIONS)}|delete ID]",
    ),
]
_TASK_ID = re.compile(r"t-[a-z0-9]{8}")
Invocation = tuple[Operation[Any, Any], dict[str, object]]


def list_tools(home: Home, params: ToolQuery) -> Toolbox:
    """Return the tools and the slash commands that a host should register."""
    return Toolbox(schemas.tools(params.toolset or home.settings().agent.toolset), COMMANDS)


def parse_command(request: Request, typed: TypedCommand) -> Invocation:
    """Return the operation and the parameters that a slash command stands for."""
    verb, rest = _first_word(typed.input)
    parsed = None
    if typed.name == "insight":
        parsed = _insight(verb, rest)
    elif typed.name in ("task", "tasks"):
        parsed = _task(request, verb or ("list" if typed.name == "tasks" else "show"), rest)
    if parsed is None:
        meant = [known for known in COMMANDS if known.name == typed.name] or COMMANDS
        usage = "; ".join(f"/{known.name} {known.hint}" for known in meant)
        raise BadParams(f"That is not a command. Usage: {usage}")
    return parsed


def _task(request: Request, verb: str, rest: str) -> Invocation | None:
    first, after = _first_word(rest)
    tasks = request.notebook.tasks()
    named = {"title": rest or None}
    if verb != "new" and (first in tasks or _TASK_ID.fullmatch(first)):
        named = {"id": first, "title": after or None}
    elif verb in ("switch", "select") and all(task.title != one_line(rest) for task in tasks.values()):
        named = {"id": rest or None}  # Only `new` starts a task, so that a slip of the finger does not.
    action = "select" if verb in ("switch", "new") else verb
    if action not in ("list", "show", "select", "rename", "archive", "unbind"):
        return None
    return MANAGE_TASK, {"action": action, **named}


def _insight(verb: str, rest: str) -> Invocation | None:
    id, after = _first_word(rest)
    title, _, body = rest.partition("|")
    if verb in ("", "list"):
        return QUERY_MEMORY, {"type": "note", "scope": id or None, "limit": 30}
    requests: dict[str, Invocation] = {
        "find": (QUERY_MEMORY, {"type": "note", "query": rest}),
        "show": (READ_MEMORY, {"ref": rest}),
        "save": (REMEMBER, {"title": title.strip(), "body": body.strip() or title.strip()}),
        "edit": (REVISE_MEMORY, {"id": id, "action": "edit", "body": after}),
        "delete": (FORGET, {"ids": [rest], "purge": True}),
        **{action: (REVISE_MEMORY, {"id": id, "action": action, "reason": after}) for action in _REVISIONS},
    }
    return requests.get(verb) if rest else None


def _first_word(text: str) -> tuple[str, str]:
    first, rest, *_ = [*text.strip().split(maxsplit=1), "", ""]
    return first, rest
