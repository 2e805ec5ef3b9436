"""Claude Code, connected by hooks and MCP."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from postil.server.hosts.base import HookHost

if TYPE_CHECKING:
    from pathlib import Path

    from postil.server.hosts.fields import Fields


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
    mcp_root_variable = "CLAUDE_PROJECT_DIR"
    mcp_client_name = "claude-code"
    mcp_call_id_field = "claudecode/toolUseId"
    # Its limit is 10,000 UTF-16 units, and no text has more of those than it has bytes.
    max_context_bytes = 9800

    setup_help = "Add the MCP server and the hooks to Claude Code."
    setup_advice = (
        "Still to do in Claude Code:\n"
        "- Approve the project's MCP server when it asks.\n"
        '- Add "mcp__postil" to permissions.allow in its settings. Otherwise it asks before each of the tools, and\n'
        "  `claude -p` refuses them.\n"
        "- Start it in the project's top folder. In a subfolder it skips the project's hooks, so nothing is recalled\n"
        "  or held. Hooks that were set up with --user run anywhere.\n"
        "- For tasks to start by themselves, set CLAUDE_CODE_ENABLE_TODO_TOOLS=1."
    )
    config_folder = ".claude"
    config_folder_variable = "CLAUDE_CONFIG_DIR"
    servers_file = ".mcp.json"
    server_defaults = {"type": "stdio", "alwaysLoad": True}
    hooks_file = "settings.json"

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
        from postil.server.hosts.fields import Fields
        from postil.server.hosts.transcripts import read_entries

        path = event.text("transcript_path")
        if agent := event.text("agent_id"):
            path = os.path.join(path.removesuffix(".jsonl"), "subagents", f"agent-{agent}.jsonl")
        message_of_call = {}
        for entry in read_entries(path, b'"tool_use"'):
            message = entry.nested("message")
            for block in map(Fields, message.array("content") or ()):
                if block.text("type") == "tool_use":
                    message_of_call[block.text("id")] = message.text("id")
        marked, current = message_of_call.get(mark), message_of_call.get(event.text("tool_use_id"))
        return marked == current if marked and current else None

    def accepts_context_before(self, tool_name: str) -> bool:
        """The DeepSeek Harness drops this context. It is told apart by its tools' names, which are in lower case."""
        return not tool_name.islower()

    def find_servers_file(self, root: Path | None) -> Path:
        """The file is beside the config folder, unless that has been moved, and the user's has another name."""
        from pathlib import Path

        if root:
            return root / self.servers_file
        return (self.find_moved_config_folder() or Path.home()) / ".claude.json"
