"""Reading how a host is connected to Postil from its config files. Set-up, `doctor` and the MCP server all ask."""

import json
import os
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple, TypeVar

from postil.server.hosts.base import HookHost
from postil.server.hosts.command_lines import split_command
from postil.server.hosts.fields import Fields
from postil.server.hosts.json_comments import blank_comments
from postil.server.programs import find_program

T = TypeVar("T")

INSTALL_ADVICE = "run `pipx install .` in a clone of Postil, then start the agent again"
PLUGIN_VARIABLE = "POSTIL_PLUGIN"
"""Names the host to an MCP server that its plugin has started."""


class Wiring(NamedTuple):
    """How a host is connected. One that is not has no sources."""

    sources: list[str]
    """Phrases that can follow "Connected by", such as "the plugin"."""
    problems: list[str]
    """Sentences that each say what is wrong, and how to mend it."""


class RegisteredHook(NamedTuple):
    """One of Postil's hooks in a host's config file."""

    event: str
    position: tuple[int, int]
    """The index of its entry in the event's list, and its own in that entry."""
    matcher: str
    handler: dict[str, Any]


def check_plugin() -> Wiring:
    """Return the wiring of an installed plugin that calls `postil` on PATH."""
    return Wiring(["the plugin"], [] if find_program("postil") else [f"`postil` is not on PATH: {INSTALL_ADVICE}."])


def read_config(path: Path, *, allows_comments: bool = False) -> Fields:
    """Read a JSON or TOML file. One that is missing or broken holds nothing, as it does for the host."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        text = blank_comments(text) if allows_comments else text
        return Fields(tomllib.loads(text) if path.suffix == ".toml" else json.loads(text))
    except (OSError, ValueError, RecursionError):
        return Fields({})


def find_plugin_entries(tables: Iterable[Fields]) -> list[object]:
    """Return what tables of plugins hold for Postil's, from whichever marketplace."""
    return [entry for table in tables for name, entry in table.values.items() if name.startswith("postil@")]


def can_start_server(host: HookHost, configs: Iterable[Fields]) -> bool:
    """Whether the first of these files that lists Postil's server names a program that exists."""
    commands = (config.nested(host.servers_key).nested("postil").text("command") for config in configs)
    return bool(find_program(next(filter(None, commands), "")))


def find_our_hooks(host: HookHost, path: Path) -> list[RegisteredHook]:
    """Return Postil's hooks in one file."""
    events, hooks = read_config(path, allows_comments=host.allows_comments).nested("hooks"), []
    for event in events.values:
        for entry_index, entry in enumerate(events.array(event) or ()):
            with suppress(ValueError):
                hooks += [
                    RegisteredHook(event, (entry_index, index), Fields(entry).text("matcher"), handler)
                    for index, handler in enumerate(get_handlers(host, entry))
                    if read_hook_program(host, handler)
                ]
    return hooks


def get_handlers(host: HookHost, entry: object) -> list[Any]:
    """Return the handlers in one entry of an event's list."""
    if host.has_flat_hooks:
        return [entry]
    return get_member(entry, "hooks", list) if isinstance(entry, dict) else []


def read_hook_program(host: HookHost, handler: Any) -> list[str] | None:
    """Return the words that start Postil, if a handler runs any installation's hook. One that does more is not ours."""
    try:
        words = split_command(str(handler["command"]))
    except (TypeError, KeyError, ValueError):
        return None
    match words[:-1] if words[-1:] == ["--user"] else words:
        case [program, "hook", host.name] if PureWindowsPath(program).stem.lower() == "postil":
            return [_with_own_slashes(program)]
        case [program, *options, "hook", host.name] if options in (["-m", "postil"], ["-P", "-m", "postil"]):
            return [_with_own_slashes(program), *options]
    return None


def _with_own_slashes(program: str) -> str:
    """Spell a path as this system does, since a hook's has forward slashes on Windows too."""
    return program.replace("/", os.sep)


def get_member(table: dict[str, Any], key: str, kind: type[T]) -> T:
    """Return the list or table under `key`, or an empty one. Raise `ValueError` if something else is there."""
    value = table.get(key, kind())
    if not isinstance(value, kind):
        raise ValueError(f"`{key}` should be {'a list' if kind is list else 'a table of names and values'}")
    return value
