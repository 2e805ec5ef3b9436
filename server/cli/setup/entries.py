"""Adding Postil's MCP server and hooks to a host's parsed config, and removing them. Each function edits in place."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Any, TypeVar

from postil.server.cli.setup.files import Config
from postil.server.hosts.base import HookHost

T = TypeVar("T")

_NAME = "postil"


def add_server(host: HookHost, program: Sequence[str], config: Config) -> None:
    """Add the MCP server, run by `program`. An entry that exists keeps all but its command and arguments."""
    launch = {"command": program[0], "args": [*program[1:], *host.server_arguments]}
    config.setdefault(host.servers_key, {})
    servers = _get_member(config, host.servers_key, dict)
    if _NAME not in servers:
        servers[_NAME] = {**launch, **host.server_defaults}
    entry = _get_member(servers, _NAME, dict)
    entry.update({key: value for key, value in host.server_needs.items() if key not in entry})
    # A value that is right already is not assigned, so that it keeps its spelling in a TOML file.
    entry.update({key: value for key, value in launch.items() if entry.get(key) != value})


def remove_server(host: HookHost, config: Config) -> None:
    """Remove the MCP server, and the table of servers if it was the only one."""
    servers = _get_member(config, host.servers_key, dict)
    if _NAME in servers:
        del servers[_NAME]
        if not servers:
            config.pop(host.servers_key, None)


def add_hooks(host: HookHost, program: Sequence[str], config: Config) -> None:
    """Add a hook, run by `program`, to each of the host's events. One that exists keeps all but its command."""
    command = _join_shell_words([*program, "hook", host.name])
    for key, value in host.hooks_file_defaults.items():
        config.setdefault(key, value)
    config["hooks"] = hooks = _get_member(config, "hooks", dict)
    for event in host.events:
        hooks[event] = entries = _get_member(hooks, event, list)
        ours = [handler for entry in entries for handler in _get_handlers(host, entry) if _is_ours(host, handler)]
        for handler in ours:
            handler["command"] = command
        if not ours:
            handler = {"command": command, "timeout": host.event_timeouts.get(event, host.hook_timeout)}
            entries.append(handler if host.has_flat_hooks else {"hooks": [{"type": "command", **handler}]})


def remove_hooks(host: HookHost, config: Config) -> None:
    """Remove Postil's hooks, and each list or table that this empties. One that was empty already is the user's."""
    hooks = _get_member(config, "hooks", dict)
    for event, entries in list(hooks.items()):
        if not isinstance(entries, list):
            continue
        for entry in list(entries):
            handlers = _get_handlers(host, entry)
            others = [handler for handler in handlers if not _is_ours(host, handler)]
            if handlers and not others:
                entries.remove(entry)
                if not entries:
                    del hooks[event]
                if not hooks:
                    del config["hooks"]
                    if config == host.hooks_file_defaults:
                        config.clear()
            elif others != handlers:
                entry["hooks"] = others


def _get_handlers(host: HookHost, entry: object) -> list[Any]:
    """Return the handlers in one entry of an event's list."""
    if host.has_flat_hooks:
        return [entry]
    return _get_member(entry, "hooks", list) if isinstance(entry, dict) else []


def _is_ours(host: HookHost, handler: Any) -> bool:
    """Whether a handler runs the hook of any installation of Postil. A command that does more is the user's."""
    try:
        program, *words = shlex.split(str(handler["command"]))
    except (TypeError, KeyError, ValueError):
        return False
    hook = ["hook", host.name]
    if words == hook:
        return PureWindowsPath(program).stem.lower() == _NAME
    return words in (["-m", _NAME, *hook], ["-P", "-m", _NAME, *hook])


def _get_member(table: Config, key: str, kind: type[T]) -> T:
    """Return the list or table under `key`, or an empty one. Raise `ValueError` if something else is there."""
    value = table.get(key, kind())
    if not isinstance(value, kind):
        raise ValueError(f"`{key}` should be {'a list' if kind is list else 'a table of names and values'}")
    return value


def _join_shell_words(words: Sequence[str]) -> str:
    if sys.platform != "win32":
        return shlex.join(words)
    # Forward slashes and double quotes mean the same to cmd and to Git Bash.
    with_slashes = [word.replace("\\", "/") for word in words]
    return " ".join(word if shlex.quote(word) == word else f'"{word}"' for word in with_slashes)
