"""Codex, connected by hooks and MCP."""

from __future__ import annotations

from typing import TYPE_CHECKING

from postil.server.hosts.base import HookHost
from postil.server.hosts.outcomes import Outcome, build_outcome

if TYPE_CHECKING:
    from pathlib import Path

    from postil.server.hosts.fields import Fields
    from postil.server.hosts.wiring import RegisteredHook, Wiring


class Codex(HookHost):
    """Codex. It follows Claude Code's hook protocol, and names the project only in an event's `cwd`."""

    events = {
        "SessionStart": "session_start",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "before_tool",
        "PostToolUse": "after_tool",
        "SubagentStart": "subagent_start",
        "Stop": "stop",
        "SessionEnd": "session_end",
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
    # A tool event's `cwd` is that command's `workdir`, which may be in another repository or in none.
    tool_events_name_project = False
    windows_dialect = "powershell"
    mcp_client_name = "codex"
    # About 2,500 tokens, at the three bytes a token of code and of Chinese.
    max_context_bytes = 7500

    setup_help = "Add the MCP server and the hooks to Codex."
    setup_advice = (
        "Still to do in Codex:\n"
        "- Trust the project, and then the hooks with /hooks. Until then it skips them, `codex exec` without a\n"
        "  warning, and no rule or note reaches the model.\n"
        "- For tasks to start by themselves, set tools.update_plan.enabled = true in its config.toml."
    )
    config_folder = ".codex"
    config_folder_variable = "CODEX_HOME"
    servers_file = "config.toml"
    servers_key = "mcp_servers"
    # Codex gives a server few variables, and the server must find the same store as the hooks.
    server_defaults = {"env_vars": ["POSTIL_HOME", "XDG_DATA_HOME"], "startup_timeout_sec": 30}
    # By default Codex declares no MCP tool to the model, which would have to search for them.
    server_needs = {"omit_tools_from": ["deferred"]}
    # Codex warns at every start about a longer one.
    event_timeouts = {"SessionEnd": 3}
    runs_equal_hooks_once = False

    def read_outcome(self, event: Fields) -> Outcome:
        """The event has only the output. The exit status is in the transcript, if one is kept, under the call's id."""
        import re

        from postil.server.hosts.transcripts import read_last_entry

        output = re.sub(r"\AWarning: truncated output .*\nTotal output lines: .*\n+", "", event.text("tool_response"))
        call_id = f'"id":"{event.text("tool_use_id")}"'.encode()
        item = read_last_entry(event.text("transcript_path"), call_id).nested("payload").nested("item")
        if item.text("type") == "CommandExecution":
            return build_outcome(item.values.get("exit_code"), output)
        return Outcome(output=output) if isinstance(event.values.get("tool_response"), str) else Outcome()

    def read_mcp_session(self, meta: Fields) -> tuple[str, str]:
        """A subagent has its parent's session, and a thread of its own."""
        session, thread = meta.text("sessionId"), meta.text("threadId")
        is_subagent = meta.nested("x-codex-turn-metadata").text("thread_source") == "subagent"
        return (session if thread else ""), (thread if is_subagent else "")

    def mark_answer(self, event: Fields) -> str:
        """The mark is how far the transcript has got. A call made by a script has no entry of its own there."""
        from postil.server.hosts.transcripts import measure_transcript

        return str(measure_transcript(event.text("transcript_path")) or "")

    def is_same_answer(self, event: Fields, mark: str) -> bool | None:
        """Codex writes all calls of an answer before any result, so a call that follows a result is of a later one."""
        from postil.server.hosts.transcripts import measure_transcript, read_entries

        path = event.text("transcript_path")
        if not mark.isdecimal() or (measure_transcript(path) or 0) < int(mark):
            return None
        has_result = False
        for kind, _ in map(_read_item, read_entries(path, b"_call", int(mark))):
            if has_result and kind.endswith("_call"):
                return False
            has_result |= kind.endswith("_call_output")
        # The transcript may lag or have changed its format, so only a call that awaits its result proves anything.
        unfinished: set[str] = set()
        for kind, call_id in map(_read_item, read_entries(path, b"_call")):
            if kind.endswith("_call_output"):
                unfinished.discard(call_id)
            elif kind.endswith("_call") and call_id:
                unfinished.add(call_id)
        return True if unfinished else None

    def has_plugin(self, root: Path) -> bool:
        """The project's config can switch off a plugin that the user's has."""
        from postil.server.hosts.fields import Fields
        from postil.server.hosts.wiring import find_plugin_entries, read_config

        tables = [read_config(self.find_servers_file(scope)).nested("plugins") for scope in (root, None)]
        return any(Fields(entry).values.get("enabled") is not False for entry in find_plugin_entries(tables)[:1])

    def find_hooks_root(self, root: Path) -> Path:
        """In a linked worktree, Codex takes the MCP servers from that worktree but the hooks from the main checkout."""
        from pathlib import Path

        from postil.server.hosts.worktrees import find_in_main_checkout

        return Path(find_in_main_checkout(str(root)) or root)

    def check_wiring(self, root: Path) -> Wiring:
        """Codex keeps what the user has trusted in the user's config, and silently skips the rest."""
        from postil.server.hosts.wiring import Wiring, find_our_hooks, read_config

        wiring, config = super().check_wiring(root), read_config(self.find_servers_file(None))
        states, problems = config.nested("hooks").nested("state"), []
        projects, hooks_root = config.nested("projects"), self.find_hooks_root(root)
        folders = (root, *root.parents, hooks_root)
        is_trusted = any(projects.nested(str(one)).text("trust_level") == "trusted" for one in folders)
        is_set_up = bool(find_our_hooks(self, self.find_hooks_file(root)))
        if is_set_up and not is_trusted:
            problems.append("The project is not trusted, so its set-up is skipped: start `codex` in it, and trust it.")
        if is_set_up and (advice := self.explain_missing_hooks(root)):
            problems.append(advice)
        files = {self.find_hooks_file(hooks_root), self.find_hooks_file(None)}
        verdicts = [_is_trusted(states, file, hook) for file in files for hook in find_our_hooks(self, file)]
        if wiring.sources:
            trusted = [key for key in states.values if key.startswith("postil@") and _read_trust(states, key)]
            verdicts.append(len(trusted) >= len(self.events))
        if not all(verdicts):
            problems.append("Hooks that are not trusted, or are off, are skipped: review them with /hooks in `codex`.")
        return Wiring(wiring.sources, wiring.problems + problems)


def _is_trusted(states: Fields, file: Path, hook: RegisteredHook) -> bool:
    """Whether the user has trusted the hook as it is now. One with more than set-up's fields may have changed since."""
    import hashlib
    import json
    import re

    event = re.sub(r"\B(?=[A-Z])", "_", hook.event).lower()
    trusted_hash = _read_trust(states, f"{file}:{event}:{hook.position[0]}:{hook.position[1]}")
    if hook.matcher or hook.handler.keys() != {"type", "command", "timeout"}:
        return bool(trusted_hash)
    identity = {"event_name": event, "hooks": [{**hook.handler, "async": False}]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return trusted_hash == f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"


def _read_trust(states: Fields, key: str) -> str:
    """Return the hash of the hook that was trusted under this key, or nothing if none was or it is switched off."""
    state = states.nested(key)
    return "" if state.values.get("enabled") is False else state.text("trusted_hash")


def _read_item(entry: Fields) -> tuple[str, str]:
    """Return the type and call id of the conversation's item in a transcript entry. Other entries give empty ones."""
    item = entry.nested("payload")
    return (item.text("type"), item.text("call_id")) if entry.text("type") == "response_item" else ("", "")
