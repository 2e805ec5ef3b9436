"""Cursor, connected by hooks and MCP."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from postil.server.hosts.base import HookHost, HookReply
from postil.server.hosts.outcomes import Outcome, build_outcome, join_streams

if TYPE_CHECKING:
    from postil.server.hosts.fields import Fields


class Cursor(HookHost):
    """Cursor. It has replies of its own, and takes context only at a session's start and after a tool call."""

    events = {
        "sessionStart": "session_start",
        "beforeSubmitPrompt": "prompt",
        "preToolUse": "before_tool",
        "postToolUse": "after_tool",
        "postToolUseFailure": "tool_failed",
        "preCompact": "compact",
        "afterAgentResponse": "stop",
        "stop": "stop",
    }
    tools = {
        "Shell": "shell",
        "run_terminal_cmd": "shell",
        "Read": "read",
        "read_file": "read",
        "Write": "edit",
        "StrReplace": "edit",
        "EditNotebook": "edit",
        "edit_file": "edit",
        "search_replace": "edit",
        "Delete": "delete",
        "delete_file": "delete",
        "TodoWrite": "todos",
    }
    session_fields = ("conversation_id", "session_id")
    windows_dialect = "powershell"
    mcp_client_name = "cursor"
    root_variable = "CURSOR_PROJECT_DIR"
    accepts_context_with_prompt = False
    # Cursor wants JSON every time.
    empty_output = "{}\n"

    setup_help = "Add the MCP server and the hooks to Cursor."
    setup_advice = "Cursor also runs Claude Code's hooks. Postil's stay silent there, so no event counts twice."
    config_folder = ".cursor"
    servers_file = "mcp.json"
    # Cursor does not promise to start a server in the project.
    server_arguments = ("-C", "${workspaceFolder}", "mcp")
    server_defaults = {"type": "stdio"}
    hooks_file_defaults = {"version": 1}
    has_flat_hooks = True
    runs_equal_hooks_once = False

    def ignores(self, event: Fields) -> bool:
        """Drop the failure of a call that was denied, since it has not run."""
        return event.text("failure_type") == "permission_denied"

    def find_root(self, event: Fields, environment: Mapping[str, str]) -> str:
        """The project is the first of the workspace's roots, if the event lists any."""
        for root in event.strings("workspace_roots"):
            if root:
                return root
        return super().find_root(event, environment)

    def read_outcome(self, event: Fields) -> Outcome:
        """A result is JSON with the exit status. A failure has only its kind and a message."""
        if kind := event.text("failure_type"):
            has_ended = kind == "error" and not event.values.get("is_interrupt")
            return Outcome(failed=True, output=event.text("error_message")) if has_ended else Outcome()
        result = event.nested("tool_output")
        output = join_streams(result.text("stdout", "output"), result.text("stderr"))
        return build_outcome(result.values.get("exitCode"), output)

    def read_answer(self, event: Fields) -> str:
        """Only `afterAgentResponse` has the answer. `stop` follows it, and also ends a turn that has none."""
        return event.text("text")

    def accepts_context_before(self, tool_name: str) -> bool:
        """Cursor takes only a decision before a call."""
        return False

    def build_context_reply(self, event_name: str, text: str) -> HookReply:
        """The context is a top-level field, whatever the event."""
        return {"additional_context": text}

    def build_deny_reply(self, event_name: str, reason: str) -> HookReply:
        """A denial has one message for the model and another for the user."""
        user_message = "Postil has a note about this call. The agent may repeat it."
        return {"permission": "deny", "agent_message": reason, "user_message": user_message}

    def build_warning_reply(self, text: str) -> None:
        """Cursor has no reply that only the user sees."""

    def build_accept_prompt_reply(self) -> HookReply:
        """Cursor asks whether the prompt may be submitted."""
        return {"continue": True}
