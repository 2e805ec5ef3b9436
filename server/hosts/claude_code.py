"""Claude Code, connected by hooks and MCP."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from postil.server.hosts.base import HookHost
from postil.server.hosts.outcomes import Outcome, build_outcome, join_streams

if TYPE_CHECKING:
    from pathlib import Path

    from postil.server.hosts.fields import Fields
    from postil.server.hosts.wiring import Wiring

_SERVER_RULE = "mcp__postil"
_PLUGIN_RULE = "mcp__plugin_postil_postil"
_APPROVED_SERVERS = "enabledMcpjsonServers"
_TRANSCRIPT_LAG_SECONDS = 0.4
"""How long to wait for a call to reach the transcript. Claude Code may write it after the call's hook has started."""


class ClaudeCode(HookHost):
    """Claude Code. Cursor and the DeepSeek Harness can run its hooks too, so some events come from them."""

    events = {
        "SessionStart": "session_start",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "before_tool",
        "PostToolUse": "after_tool",
        "PostToolUseFailure": "tool_failed",
        "PostToolBatch": "answer_end",
        "SubagentStart": "subagent_start",
        "Stop": "stop",
        "SessionEnd": "session_end",
        "TaskCreated": "task_created",
        "TaskCompleted": "task_completed",
    }
    tools = {
        "Bash": "shell",
        "PowerShell": "shell",
        "Read": "read",
        "NotebookRead": "read",
        "Edit": "edit",
        "MultiEdit": "edit",
        "NotebookEdit": "edit",
        "Write": "edit",
        "TodoWrite": "todos",
        "TaskUpdate": "todo_update",
    }
    root_variable = "CLAUDE_PROJECT_DIR"
    shell_keeps_folder = True
    mcp_root_variable = "CLAUDE_PROJECT_DIR"
    mcp_client_name = "claude-code"
    mcp_call_id_field = "claudecode/toolUseId"
    # Its limit is 10,000 UTF-16 units, and no text has more of those than it has bytes.
    max_context_bytes = 9800

    setup_help = "Add the MCP server and the hooks to Claude Code."
    setup_advice = (
        "The tools need no approval, except `forget` and `edit_memory_page`. A project's settings.local.json is yours\n"
        "alone, and git ignores it. The hooks are in that file too, so that they run when you start in a subfolder.\n"
        "Still to do in Claude Code:\n"
        "- For tasks to start by themselves, set CLAUDE_CODE_ENABLE_TODO_TOOLS=1."
    )
    config_folder = ".claude"
    config_folder_variable = "CLAUDE_CONFIG_DIR"
    servers_file = ".mcp.json"
    server_defaults = {"type": "stdio", "alwaysLoad": True}
    hooks_file = "settings.json"
    # This one is read from the repository's top folder, and `settings.json` only from where Claude Code was started.
    personal_file = "settings.local.json"

    def ignores(self, event: Fields) -> bool:
        """Drop Cursor's events. It runs these hooks as well as its own, and no event should count twice."""
        return "cursor_version" in event.values

    def find_root(self, event: Fields, environment: Mapping[str, str]) -> str:
        """After `EnterWorktree` the variable still names the first checkout, and only `cwd` is in the worktree."""
        from postil.server.hosts.worktrees import find_worktree

        root, folder = super().find_root(event, environment), event.text("cwd")
        if folder in ("", root):
            return root
        return find_worktree(folder, root) or root

    def read_outcome(self, event: Fields) -> Outcome:
        """A failure's first line has its status. What goes to the background, as on a time-out, comes as a success.

        So does a status that Claude Code takes for an answer, such as that of a `grep` which has found nothing.
        """
        if error := event.text("error"):
            heading, _, output = error.partition("\n")
            status = heading.removeprefix("Exit code ")
            has_ended = status.isdecimal() and len(status) <= 10 and not event.values.get("is_interrupt")
            return build_outcome(int(status), output) if has_ended else Outcome()
        response = event.nested("tool_response")
        has_no_verdict = any(map(response.values.get, ("interrupted", "backgroundTaskId", "returnCodeInterpretation")))
        if has_no_verdict or "stdout" not in response.values:
            return Outcome()
        stderr = response.text("stderr").partition("\nShell cwd was reset to ")[0]
        return build_outcome(0, join_streams(response.text("stdout"), stderr))

    def find_attached_files(self, prompt: str) -> list[str]:
        """A file is attached as `@path` or `@"path with spaces"`, perhaps with lines as in `@path#L10-20`."""
        import re

        mentions = re.findall(r'(?<!\S)@(?:"([^"\n]{1,4096})"|(\S{1,4096})\b)', prompt) if "@" in prompt else []
        return [re.sub(r"#L\d+(?:-\d+)?$", "", quoted or plain) for quoted, plain in mentions]

    def mark_answer(self, event: Fields) -> str:
        """The mark is the call's id, which the transcript lists under the id of its message."""
        return event.text("tool_use_id") if event.text("transcript_path") else ""

    def is_same_answer(self, event: Fields, mark: str) -> bool | None:
        """Compare the messages of the two calls. This stands in for `PostToolBatch`, which may not be registered."""
        path = event.text("transcript_path")
        if agent := event.text("agent_id"):
            path = os.path.join(path.removesuffix(".jsonl"), "subagents", f"agent-{agent}.jsonl")
        deadline = time.monotonic() + _TRANSCRIPT_LAG_SECONDS
        while True:
            message_ids = _read_message_ids(path)
            marked, current = message_ids.get(mark), message_ids.get(event.text("tool_use_id"))
            if marked and current:
                return marked == current
            if not message_ids or time.monotonic() > deadline:
                return None
            time.sleep(_TRANSCRIPT_LAG_SECONDS / 10)

    def accepts_context_before(self, tool_name: str) -> bool:
        """The DeepSeek Harness drops this context. It is told apart by its tools' names, which are in lower case."""
        return not tool_name.islower()

    def find_servers_file(self, root: Path | None) -> Path:
        """The file is beside the config folder, unless that has been moved, and the user's has another name."""
        from pathlib import Path

        if root:
            return root / self.servers_file
        return (self.find_moved_config_folder() or Path.home()) / ".claude.json"

    def grant_tools(self, settings: dict[str, Any], *, is_project: bool) -> None:
        """Approve the project's server, and allow its tools. A rule under `ask` or `deny` outranks these."""
        from postil.server.hosts.wiring import get_member

        settings["permissions"] = permissions = get_member(settings, "permissions", dict)
        permissions["allow"] = allowed = get_member(permissions, "allow", list)
        if _SERVER_RULE not in allowed:
            allowed += [rule for rule in _list_tool_rules() if rule not in allowed]
        if is_project and "postil" not in (approved := get_member(settings, _APPROVED_SERVERS, list)):
            settings[_APPROVED_SERVERS] = [*approved, "postil"]

    def revoke_tools(self, settings: dict[str, Any]) -> None:
        """Remove those rules, and each list or table that this empties."""
        from postil.server.hosts.wiring import get_member

        permissions = get_member(settings, "permissions", dict)
        for table, key, ours in ((permissions, "allow", _list_tool_rules()), (settings, _APPROVED_SERVERS, ["postil"])):
            items = get_member(table, key, list)
            if others := [item for item in items if item not in ours]:
                table[key] = others
            elif items:
                del table[key]
                if table is permissions and not permissions:
                    del settings["permissions"]

    def has_plugin(self, root: Path) -> bool:
        """The nearest settings that name the plugin decide."""
        from postil.server.hosts.wiring import find_plugin_entries

        tables = [settings.nested("enabledPlugins") for settings in self._read_settings(root)]
        return next(iter(find_plugin_entries(tables)), None) is True

    def has_hooks(self, root: Path, folder: Path) -> bool:
        """Only the personal file counts in a subfolder. In a worktree it is the first checkout's."""
        from pathlib import Path

        from postil.server.hosts.wiring import find_our_hooks
        from postil.server.hosts.worktrees import find_repository

        repository = find_repository(str(folder))
        tops = [Path(repository[0]), Path(repository[1]).parent] if repository else []
        files = [*map(self.find_personal_file, [folder, *tops]), *map(self.find_hooks_file, [folder, None])]
        is_registered = any(find_our_hooks(self, file) for file in files) or self.has_plugin(folder)
        return is_registered and not self._are_hooks_off(folder)

    def has_server(self, folder: Path) -> bool:
        """Claude Code looks for `.mcp.json` in every folder above. A server that is off or cannot start is none."""
        from postil.server.hosts.wiring import can_start_server, read_config

        folders = [folder, *folder.parents]
        user = read_config(self.find_servers_file(None))
        root = next((above for above in folders if (above / ".git").exists()), folder)
        own = user.nested("projects").nested(root.as_posix())
        choices = [own, *self._read_settings(root), *self._read_settings(folder)]
        is_rejected = any("postil" in settings.strings("disabledMcpjsonServers") for settings in choices)
        shared = [] if is_rejected else [read_config(self.find_servers_file(above)) for above in folders]
        return can_start_server(self, [own, *shared, user]) and "postil" not in own.strings("disabledMcpServers")

    def check_wiring(self, root: Path) -> Wiring:
        """A plugin cannot allow its own tools, so the user has to."""
        from postil.server.hosts.wiring import Wiring

        wiring, all_settings = super().check_wiring(root), self._read_settings(root)
        rules = [rule for settings in all_settings for rule in settings.nested("permissions").strings("allow")]
        problems = []
        if wiring.sources and not self.has_server(root) and not any(rule.startswith(_PLUGIN_RULE) for rule in rules):
            problems.append(f'Each tool asks first: add "{_PLUGIN_RULE}" to permissions.allow, in /permissions.')
        if self._are_hooks_off(root):
            problems.append("No hook runs: take disableAllHooks out of Claude Code's settings.")
        return Wiring(wiring.sources, wiring.problems + problems)

    def _are_hooks_off(self, root: Path) -> bool:
        choices = (settings.values.get("disableAllHooks") for settings in self._read_settings(root))
        return next((choice for choice in choices if choice is not None), False) is True

    def _read_settings(self, root: Path) -> list[Fields]:
        """Return the settings that apply in a project, the strongest first."""
        from postil.server.hosts.wiring import read_config

        files = (self.find_personal_file(root), self.find_hooks_file(root), self.find_hooks_file(None))
        return [read_config(file) for file in files]


def _read_message_ids(transcript: str) -> dict[str, str]:
    """Return the id of the message that made each call, by the call's id."""
    from postil.server.hosts.fields import Fields
    from postil.server.hosts.transcripts import read_entries

    return {
        block.text("id"): message.text("id")
        for message in (entry.nested("message") for entry in read_entries(transcript, b'"tool_use"'))
        for block in map(Fields, message.array("content") or ())
        if block.text("type") == "tool_use"
    }


def _list_tool_rules() -> list[str]:
    """Return a permission rule for each tool that destroys nothing. Codex lets the same ones through by their hints."""
    from postil.protocol.operations import OPERATIONS

    tools = (tool for tool in OPERATIONS.values() if tool.audience == "agent" and not tool.destructive)
    return [f"{_SERVER_RULE}__{tool.name}" for tool in tools]
