"""Adding Postil's MCP server and hooks to a host's parsed config, and removing them. Each function edits in place."""

import shlex
import sys
from collections.abc import Sequence

from postil.server.cli.setup.files import Config
from postil.server.hosts.base import HookHost
from postil.server.hosts.command_lines import join_for_windows
from postil.server.hosts.wiring import RegisteredHook, get_handlers, get_member, read_hook_program

_NAME = "postil"


def add_server(host: HookHost, program: Sequence[str], config: Config) -> None:
    """Add the MCP server, run by `program`. An entry that exists keeps all but its command and arguments."""
    launch = {"command": program[0], "args": [*program[1:], *host.server_arguments]}
    config.setdefault(host.servers_key, {})
    servers = get_member(config, host.servers_key, dict)
    if _NAME not in servers:
        servers[_NAME] = {**launch, **host.server_defaults}
    entry = get_member(servers, _NAME, dict)
    entry.update({key: value for key, value in host.server_needs.items() if key not in entry})
    # A value that is right already is not assigned, so that it keeps its spelling in a TOML file.
    entry.update({key: value for key, value in launch.items() if entry.get(key) != value})


def remove_server(host: HookHost, config: Config) -> None:
    """Remove the MCP server, and the table of servers if it was the only one."""
    servers = get_member(config, host.servers_key, dict)
    if _NAME in servers:
        del servers[_NAME]
        if not servers:
            config.pop(host.servers_key, None)


def add_hooks(
    host: HookHost,
    program: Sequence[str],
    config: Config,
    *,
    is_user: bool = False,
    like: Sequence[RegisteredHook] = (),
) -> None:
    """Add a hook, run by `program`, to each of the host's events. One that exists keeps all but its command.

    A new one takes the matcher and time-out of its event's hook in `like`, so as not to undo the user's choices there.
    """
    label = ["--user"] if is_user and not host.runs_equal_hooks_once else []
    words = [*program, "hook", host.name, *label]
    command = join_for_windows(words, host.windows_dialect) if sys.platform == "win32" else shlex.join(words)
    for key, value in host.hooks_file_defaults.items():
        config.setdefault(key, value)
    config["hooks"] = hooks = get_member(config, "hooks", dict)
    for event in host.events:
        hooks[event] = entries = get_member(hooks, event, list)
        ours = [
            handler for entry in entries for handler in get_handlers(host, entry) if read_hook_program(host, handler)
        ]
        for handler in ours:
            handler["command"] = command
        if ours:
            continue
        handler = {"command": command, "timeout": host.event_timeouts.get(event, host.hook_timeout)}
        if model := next((hook for hook in like if hook.event == event), None):
            matcher = {"matcher": model.matcher} if model.matcher else {}
            entries.append({**matcher, "hooks": [{**model.handler, "command": command}]})
        else:
            entries.append(handler if host.has_flat_hooks else {"hooks": [{"type": "command", **handler}]})


def remove_hooks(host: HookHost, config: Config) -> None:
    """Remove Postil's hooks, and each list or table that this empties. One that was empty already is the user's."""
    hooks = get_member(config, "hooks", dict)
    for event, entries in list(hooks.items()):
        if not isinstance(entries, list):
            continue
        for entry in list(entries):
            handlers = get_handlers(host, entry)
            others = [handler for handler in handlers if not read_hook_program(host, handler)]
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
