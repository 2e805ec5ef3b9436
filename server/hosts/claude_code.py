"""Claude Code, connected by hooks and MCP."""

from __future__ import annotations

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
    }
    root_variable = "CLAUDE_PROJECT_DIR"
    mcp_root_variable = "CLAUDE_PROJECT_DIR"
    # Its limit is 10,000 UTF-16 units, and no text has more of those than it has bytes.
    max_context_bytes = 9800

    setup_help = "Add the MCP server and the hooks to Claude Code."
    setup_advice = "Claude Code asks you to approve a project's MCP server."
    config_folder = ".claude"
    config_folder_variable = "CLAUDE_CONFIG_DIR"
    servers_file = ".mcp.json"
    server_defaults = {"type": "stdio", "alwaysLoad": True}
    hooks_file = "settings.json"

    def ignores(self, event: Fields) -> bool:
        """Drop Cursor's events. It runs these hooks as well as its own, and no event should count twice."""
        return "cursor_version" in event.values

    def accepts_context_before(self, tool_name: str) -> bool:
        """The DeepSeek Harness drops this context. It is told apart by its tools' names, which are in lower case."""
        return not tool_name.islower()

    def find_servers_file(self, root: Path | None) -> Path:
        """The file is beside the config folder, unless that has been moved, and the user's has another name."""
        from pathlib import Path

        if root:
            return root / self.servers_file
        return (self.find_moved_config_folder() or Path.home()) / ".claude.json"
