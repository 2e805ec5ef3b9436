"""What Postil needs to know about a host. A host is connected either by hooks and MCP, or by a plugin."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from pathlib import Path

    from postil.protocol.extracted.effects import Dialect
    from postil.server.hosts.fields import Fields
    from postil.server.hosts.outcomes import Outcome
    from postil.server.hosts.steps import SetupPlan
    from postil.server.hosts.wiring import Wiring

EventKind = Literal[
    "session_start", "subagent_start", "prompt", "before_tool", "after_tool", "tool_failed", "answer_end",
    "task_created", "task_completed", "compact", "stop", "session_end",
]  # fmt: skip
"""What a hook event means. `hooks.handlers` has a handler for each kind."""

ToolKind = Literal["shell", "read", "edit", "delete", "patch", "todos", "plan", "todo_update"]
"""What a tool does. A `todos` or `plan` tool writes the todo list, and has it in the input field of that name.

A `todo_update` tool changes one item of the list.
"""

HookReply = dict[str, object]
"""The JSON object that a hook prints."""


class Host:
    """A program that runs a coding agent. A host subclasses `HookHost` or `PluginHost`."""

    setup_help: str
    """The description of `postil setup NAME`."""
    tools: Mapping[str, ToolKind] = {}
    """The tools that Postil understands, by the names that they have in hook events."""
    mcp_root_variable: str | None = None
    """The environment variable in which the host names the project to an MCP server."""

    def __init__(self, name: str) -> None:
        self.name = name

    def add_setup_flags(self, parser: ArgumentParser) -> None:
        """Add this host's flags to `postil setup NAME`. Every host also gets `--remove` and `--dry-run`."""

    def check_wiring(self, root: Path) -> Wiring:
        """Say how Postil's plugin is installed for the project at `root`, and what this host still needs. Only read.

        What set-up writes for a `HookHost` is checked by `cli.setup.checks`, in the same way for all of them.
        """
        from postil.server.hosts.wiring import Wiring

        return Wiring([], [])


class PluginHost(Host):
    """A host that loads a plugin from `editors/`. The plugin talks to `postil serve`."""

    def plan_setup(self, arguments: Namespace) -> SetupPlan:
        """Return the steps that install or update the plugin, or with `--remove` uninstall it. Change nothing."""
        raise NotImplementedError


class HookHost(Host):
    """A host that runs `postil hook NAME` on each event, and `postil mcp` for the tools.

    The defaults are those of the hook protocol that Claude Code defined, since other hosts have copied most of it.
    """

    # Reading an event.

    events: Mapping[str, EventKind]
    """The events that set-up registers a hook for, in the order in which it writes them."""
    session_fields: tuple[str, ...] = ("session_id",)
    """The fields of an event that may hold the session's id, best first."""
    forgetting_sources: tuple[str, ...] = ("compact", "clear")
    """The values of a start's `source` after which the model no longer has what hooks have told it."""
    root_variable: str | None = None
    """The environment variable in which the host names the project to a hook."""
    tool_events_name_project = True
    """Whether `find_root` holds for a tool's event. If not, the root of the session's start or last prompt is used."""
    shell_keeps_folder = False
    """Whether a `cd` outlasts its command, so that the `cwd` of the event after it is not where it started."""
    windows_dialect: Dialect = "bash"
    """The shell in which the host runs hooks and the model's commands on Windows."""

    def ignores(self, event: Fields) -> bool:
        """Whether to drop an event without any work."""
        return False

    def find_root(self, event: Fields, environment: Mapping[str, str]) -> str:
        """Return the folder that the host was started in, wherever its shell has gone since."""
        started_in = environment.get(self.root_variable) if self.root_variable else None
        return started_in or event.text("cwd") or "."

    def find_subagent(self, event: Fields) -> str:
        """Return the id of the subagent that an event is about, or nothing for the top-level agent."""
        return event.text("agent_id")

    def find_compaction(self, event: Fields) -> str:
        """Return a mark of the context's latest compaction, for a host that has no event for one."""
        return ""

    def read_prompt(self, event: Fields) -> str:
        """Return a prompt without what the host has added to it."""
        return event.text("prompt")

    def has_call_failed(self, event: Fields) -> bool:
        """Whether an `after_tool` event is about a failed call, for a host that has no event for those."""
        return False

    def read_outcome(self, event: Fields) -> Outcome:
        """Return how the shell command of an `after_tool` or `tool_failed` event ended, without the host's wrapping."""
        raise NotImplementedError

    def read_answer(self, event: Fields) -> str:
        """Return the model's last message, if a stop event has it."""
        return event.text("last_assistant_message")

    def find_attached_files(self, prompt: str) -> list[str]:
        """Return the paths that a prompt may attach, which the host then reads with no tool call."""
        return []

    def strip_server_prefix(self, tool_name: str) -> str:
        """Return a tool's name without that of its MCP server, as in `mcp__postil__remember` or `MCP:remember`."""
        return tool_name.rpartition("__")[2].rpartition(":")[2]

    def mark_answer(self, event: Fields) -> str:
        """Return what `is_same_answer` needs to recognise the model's answer that made this call, or nothing."""
        return ""

    def is_same_answer(self, event: Fields, mark: str) -> bool | None:
        """Whether this call is from the same answer as the one that gave `mark`. Return None if that is unknown."""
        return None

    # Reading an MCP call.

    mcp_client_name: str
    """How the host's name begins when it introduces itself to an MCP server."""
    mcp_call_id_field: str | None = None
    """The field of a call's `_meta` that holds the `tool_use_id` of its hook events."""

    def read_mcp_session(self, meta: Fields) -> tuple[str, str]:
        """Return the session and the subagent that a call's `_meta` names, as hooks know them. Each may be empty."""
        return "", ""

    # Replying.

    max_context_bytes: int | None = None
    """The most text that the host takes from one reply, if it has a limit."""
    accepts_context_with_prompt = True
    """Whether context in the reply to a prompt reaches the model. If not, it is sent after the next tool call."""
    empty_output = ""
    """What a hook prints when it has no reply."""

    def accepts_context_before(self, tool_name: str) -> bool:
        """Whether context in the reply to a pending call of this tool reaches the model."""
        return True

    def build_context_reply(self, event_name: str, text: str) -> HookReply:
        """Build the reply that adds `text` to the model's context."""
        return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}}

    def build_deny_reply(self, event_name: str, reason: str) -> HookReply:
        """Build the reply that stops a pending tool call, and tells the model why."""
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": event_name, **decision}}

    def build_warning_reply(self, text: str) -> HookReply | None:
        """Build the reply that shows `text` to the user and not to the model. Return None if the host has none."""
        return {"systemMessage": text}

    def build_accept_prompt_reply(self) -> HookReply | None:
        """Build the reply to a prompt, for a host that accepts no context with one."""
        return None

    # Set-up.

    config_folder: str
    """The folder of the host's config files, inside a project or the user's home."""
    config_folder_variable: str | None = None
    """The environment variable that moves that folder out of the user's home."""
    servers_file: str
    """The file that lists MCP servers. It is JSON or TOML, and may also be the hooks file."""
    allows_comments = False
    """Whether the host reads JSON files that have comments."""
    servers_key = "mcpServers"
    server_arguments: tuple[str, ...] = ("mcp",)
    server_defaults: Mapping[str, object] = {}
    """More fields for the server's entry. Only a new entry gets them, so that what the user has changed stays."""
    server_needs: Mapping[str, object] = {}
    """Fields without which the tools do not work. Any entry that lacks one gets it, and another value stays."""
    hooks_file = "hooks.json"
    hooks_file_defaults: Mapping[str, object] = {}
    """The top-level fields that the hooks file needs beside `hooks`."""
    has_flat_hooks = False
    """Whether an event lists its handlers directly, and not in groups that each have a `hooks` list."""
    hook_timeout = 30
    """The `timeout` of a new handler, in the host's own unit. It should come to 30 seconds."""
    event_timeouts: Mapping[str, int] = {}
    """The events for which the host allows less than that."""
    runs_equal_hooks_once = True
    """Whether a command in both the user's and the project's hooks runs once. If not, the user's ends in `--user`."""
    personal_file: str | None = None
    """A project's file of settings that are not committed. It also gets the hooks, and what `grant_tools` adds."""
    setup_advice: str
    """What to tell the user after set-up has changed a file."""

    def grant_tools(self, settings: dict[str, Any], *, is_project: bool) -> None:
        """Let the model use the tools that destroy nothing without asking, if that takes a setting in this host."""

    def revoke_tools(self, settings: dict[str, Any]) -> None:
        """Undo `grant_tools`."""

    def has_plugin(self, root: Path) -> bool:
        """Whether Postil's plugin is installed, and enabled for the project at `root`."""
        return False

    def check_wiring(self, root: Path) -> Wiring:
        """The plugin calls `postil` on PATH."""
        from postil.server.hosts.wiring import check_plugin

        return check_plugin() if self.has_plugin(root) else super().check_wiring(root)

    def has_hooks(self, root: Path, folder: Path) -> bool:
        """Whether the host, started in `folder` of the project at `root`, finds set-up's hooks or the plugin's."""
        from postil.server.hosts.wiring import find_our_hooks

        files = {self.find_hooks_file(self.find_hooks_root(root)), self.find_hooks_file(None)}
        return any(find_our_hooks(self, file) for file in files) or self.has_plugin(root)

    def find_hooks_root(self, root: Path) -> Path:
        """Return the project whose hooks file the host reads when it is started in the project at `root`."""
        return root

    def explain_missing_hooks(self, root: Path) -> str | None:
        """Say what to do, if the host would skip the hooks that set-up writes at `root` and find no others."""
        hooks_root = self.find_hooks_root(root)
        if hooks_root == root or self.has_hooks(root, root):
            return None
        return (
            "In a git worktree, this agent reads only the main checkout's hooks: "
            f"run `postil setup {self.name}` in {hooks_root} too."
        )

    def has_server(self, folder: Path) -> bool:
        """Whether the host, started in `folder`, runs a server of set-up's beside its plugin's, and shows both."""
        return False

    def add_setup_flags(self, parser: ArgumentParser) -> None:
        """Add the flags that choose which files are edited, and how they name this installation."""
        parser.add_argument("--user", action="store_true", help="in your home folder's files, for every project")
        parser.add_argument("--portable", action="store_true", help="find `postil` on PATH, for files that you commit")

    def find_servers_file(self, root: Path | None) -> Path:
        """Return the file of MCP servers: that of the project at `root` or, without a root, the user's."""
        return self._find_config_folder(root) / self.servers_file

    def find_hooks_file(self, root: Path | None) -> Path:
        """Return the file of hooks: that of the project at `root` or, without a root, the user's."""
        return self._find_config_folder(root) / self.hooks_file

    def find_personal_file(self, root: Path | None) -> Path:
        """Return the file for this user's own choices: in the project at `root` or, without a root, in all."""
        if root and self.personal_file:
            return self._find_config_folder(root) / self.personal_file
        return self.find_hooks_file(root)

    def find_moved_config_folder(self) -> Path | None:
        """Return the user's config folder, if an environment variable has moved it."""
        from pathlib import Path

        moved = os.environ.get(self.config_folder_variable, "").strip() if self.config_folder_variable else ""
        return Path(moved).expanduser().absolute() if moved else None

    def _find_config_folder(self, root: Path | None) -> Path:
        from pathlib import Path

        if root:
            return root / self.config_folder
        return self.find_moved_config_folder() or Path.home() / self.config_folder
