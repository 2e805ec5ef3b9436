"""What each host's files should say about Postil, and how to add that to parsed settings or take it out."""

import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

Settings = dict[str, Any]
Edit = Callable[[Settings], None]
T = TypeVar("T")

_NAME = "postil"
_HOOK_SECONDS = 30
_CODEX_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart", "Stop")


@dataclass(frozen=True)
class Host:
    name: str
    folder: str
    events: tuple[str, ...]
    servers_file: str
    server_defaults: Settings
    """Only for a new entry: what the user has changed stays."""
    advice: str
    folder_variable: str = ""
    """Moves the folder out of the user's home."""
    hooks_file: str = "hooks.json"
    has_flat_hooks: bool = False
    servers_key: str = "mcpServers"
    server_arguments: tuple[str, ...] = ("mcp",)


_CLAUDE_CODE = Host(
    "claude-code",
    folder=".claude",
    folder_variable="CLAUDE_CONFIG_DIR",
    hooks_file="settings.json",
    events=(*_CODEX_EVENTS, "SessionEnd", "TaskCreated", "TaskCompleted"),
    servers_file=".mcp.json",
    server_defaults={"type": "stdio", "alwaysLoad": True},
    advice="Claude Code asks you to approve a project's MCP server.",
)
_CODEX = Host(
    "codex",
    folder=".codex",
    folder_variable="CODEX_HOME",
    events=_CODEX_EVENTS,
    servers_file="config.toml",
    servers_key="mcp_servers",
    # Codex gives a server few variables, and it must find the same store as the hooks.
    server_defaults={"env_vars": ["POSTIL_HOME", "XDG_DATA_HOME"], "startup_timeout_sec": 30},
    advice="Codex skips new hooks until you trust them with /hooks, and the files of an untrusted project.",
)
_CURSOR = Host(
    "cursor",
    folder=".cursor",
    events=("sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "preCompact", "stop"),
    has_flat_hooks=True,
    servers_file="mcp.json",
    server_defaults={"type": "stdio"},
    # Cursor does not promise to start a server in the project.
    server_arguments=("-C", "${workspaceFolder}", "mcp"),
    advice="Cursor also runs Claude Code's hooks. Postil's stay silent there, so no event counts twice.",
)
HOSTS = {host.name: host for host in (_CLAUDE_CODE, _CODEX, _CURSOR)}


def files_of(host: Host, root: Path | None, environment: Mapping[str, str]) -> tuple[Path, Path]:
    """The file of MCP servers and the file of hooks: a project's or, without a root, the user's."""
    moved = "" if root else environment.get(host.folder_variable, "").strip()
    folder = Path(moved).expanduser().absolute() if moved else (root or Path.home()) / host.folder
    servers = folder / host.servers_file
    if host is _CLAUDE_CODE:
        servers = root / host.servers_file if root else (folder if moved else Path.home()) / ".claude.json"
    return servers, folder / host.hooks_file


def edits_for(host: Host, program: Sequence[str] | None) -> tuple[Edit, Edit]:
    """For those two files. Without a program, they take Postil out."""
    if program is None:
        return partial(_remove_server, host), partial(_remove_hooks, host)
    return partial(_add_server, host, program), partial(_add_hooks, host, _shell_line([*program, "hook", host.name]))


def _add_server(host: Host, program: Sequence[str], settings: Settings) -> None:
    wanted = {"command": program[0], "args": [*program[1:], *host.server_arguments]}
    settings.setdefault(host.servers_key, {})
    servers = _member(settings, host.servers_key, dict)
    if _NAME not in servers:
        servers[_NAME] = wanted | host.server_defaults
    entry = _member(servers, _NAME, dict)
    entry.update({key: value for key, value in wanted.items() if entry.get(key) != value})


def _remove_server(host: Host, settings: Settings) -> None:
    if _NAME in (servers := _member(settings, host.servers_key, dict)):
        del servers[_NAME]
        if not servers:
            settings.pop(host.servers_key, None)


def _add_hooks(host: Host, command: str, settings: Settings) -> None:
    if host.has_flat_hooks:
        settings.setdefault("version", 1)
    settings["hooks"] = hooks = _member(settings, "hooks", dict)
    for event in host.events:
        hooks[event] = entries = _member(hooks, event, list)
        ours = [handler for entry in entries for handler in _handlers(host, entry) if _is_ours(host, handler)]
        for handler in ours:
            handler["command"] = command
        if not ours:
            handler = {"command": command, "timeout": _HOOK_SECONDS}
            entries.append(handler if host.has_flat_hooks else {"hooks": [{"type": "command", **handler}]})


def _remove_hooks(host: Host, settings: Settings) -> None:
    """What was empty already is the user's, and stays."""
    hooks = _member(settings, "hooks", dict)
    for event, entries in list(hooks.items()):
        for entry in list(entries) if isinstance(entries, list) else ():
            handlers = _handlers(host, entry)
            others = [handler for handler in handlers if not _is_ours(host, handler)]
            if handlers and not others:
                entries.remove(entry)
                if not entries:
                    del hooks[event]
                if not hooks:
                    del settings["hooks"]
                    if settings == {"version": 1}:
                        settings.clear()
            elif others != handlers:
                entry["hooks"] = others


def _handlers(host: Host, entry: object) -> list[Any]:
    if host.has_flat_hooks:
        return [entry]
    return _member(entry, "hooks", list) if isinstance(entry, dict) else []


def _is_ours(host: Host, handler: Any) -> bool:
    """From any installation. A longer command line that only includes ours is the user's."""
    try:
        program, *words = shlex.split(str(handler["command"]))
    except (TypeError, KeyError, ValueError):
        return False
    hook = ["hook", host.name]
    if words == hook:
        return PureWindowsPath(program).stem.lower() == _NAME
    return words in (["-m", _NAME, *hook], ["-P", "-m", _NAME, *hook])


def _member(table: Settings, key: str, kind: type[T]) -> T:
    if not isinstance(value := table.get(key, kind()), kind):
        raise ValueError(f"`{key}` should be {'a list' if kind is list else 'a table of names and values'}")
    return value


def _shell_line(words: Sequence[str]) -> str:
    if sys.platform != "win32":
        return shlex.join(words)
    # Forward slashes and double quotes mean the same to cmd and to Git Bash.
    plain = [word.replace("\\", "/") for word in words]
    return " ".join(word if shlex.quote(word) == word else f'"{word}"' for word in plain)
