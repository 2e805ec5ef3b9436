"""Codex, connected by hooks and MCP."""

from postil.server.hosts.base import HookHost


class Codex(HookHost):
    """Codex. It follows Claude Code's hook protocol, and names the project only in an event's `cwd`."""

    events = {
        "SessionStart": "session_start",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "before_tool",
        "PostToolUse": "after_tool",
        "SubagentStart": "subagent_start",
        "Stop": "stop",
    }
    tools = {
        "Bash": "shell",
        "shell": "shell",
        "shell_command": "shell",
        "local_shell": "shell",
        "exec_command": "shell",
        "apply_patch": "patch",
        "update_plan": "plan",
    }
    # About 2,500 tokens, at the three bytes a token of code and of Chinese.
    max_context_bytes = 7500

    setup_help = "Add the MCP server and the hooks to Codex."
    setup_advice = "Codex skips new hooks until you trust them with /hooks, and the files of an untrusted project."
    config_folder = ".codex"
    config_folder_variable = "CODEX_HOME"
    servers_file = "config.toml"
    servers_key = "mcp_servers"
    # Codex gives a server few variables, and the server must find the same store as the hooks.
    server_defaults = {"env_vars": ["POSTIL_HOME", "XDG_DATA_HOME"], "startup_timeout_sec": 30}
