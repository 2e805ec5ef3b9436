"""Gemini CLI, connected by hooks and MCP.

Its events say nothing of answers, subagents or a finished compression, so these are read from its transcripts. There a
message of the model is written, with its calls, before any of them runs, and again with their results after the last.
"""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from postil.server.hosts.base import HookHost, HookReply
from postil.server.hosts.outcomes import Outcome, build_outcome

if TYPE_CHECKING:
    from pathlib import Path

    from postil.server.hosts.fields import Fields

_MODEL_MESSAGE = b'"type":"gemini"'
_AFTER_SUMMARY = b'"text":"Got it. Thanks for the additional context!"'
"""What Gemini has the model say after the summary that replaces a compressed history."""
_ATTACHMENTS_HEADING = "\n--- Content from referenced files ---"
_NO_ANSWER = "[no response text]"
_ENDING_LABELS = ("Exit Code", "Signal", "Background PIDs", "Process Group PGID")
"""The lines that may follow a command's output, in their order."""
_MAX_SUBAGENTS = 32
"""How many of a session's latest subagents are looked at for a call."""


class Gemini(HookHost):
    """Gemini CLI. `PreCompress` is left out, since it comes before every request and not only before a compression."""

    events = {
        "SessionStart": "session_start",
        "BeforeAgent": "prompt",
        "BeforeTool": "before_tool",
        "AfterTool": "after_tool",
        "AfterAgent": "stop",
        "SessionEnd": "session_end",
    }
    tools = {
        "run_shell_command": "shell",
        "read_file": "read",
        "replace": "edit",
        "write_file": "edit",
        "write_todos": "todos",
    }
    # A resumed history is loaded without the messages that begin with a hook's context.
    forgetting_sources = ("clear", "resume")
    windows_dialect = "powershell"
    mcp_client_name = "gemini-cli"

    setup_help = "Add the MCP server and the hooks to Gemini CLI."
    setup_advice = (
        "Still to do in Gemini CLI:\n"
        "- Trust the folder when it asks. Until then it skips the project's settings.\n"
        "- Start it in the project's top folder, as it reads the settings of no other. With --user, Postil works in\n"
        "  any folder.\n"
        '- Postil\'s tools run without asking. To be asked before each, set "trust" to false in its settings.json.'
    )
    config_folder = ".gemini"
    servers_file = hooks_file = "settings.json"
    allows_comments = True
    # Otherwise it asks before each of the tools, and `gemini -p` leaves them out.
    server_defaults = {"trust": True}
    hook_timeout = 30_000

    def find_moved_config_folder(self) -> Path | None:
        """Gemini's variable names a home folder, in which it keeps its usual one."""
        from pathlib import Path

        home = os.environ.get("GEMINI_CLI_HOME")
        return Path(home).absolute() / self.config_folder if home else None

    def has_plugin(self, root: Path) -> bool:
        """An extension is switched on and off by patterns of folders, of which the last that matches decides."""
        from postil.server.hosts.wiring import read_config

        extensions = self._find_config_folder(None) / "extensions"
        is_enabled, folder = True, f"/{root.as_posix().strip('/')}/"
        for rule in read_config(extensions / "extension-enablement.json").nested("postil").strings("overrides"):
            pattern = rule.removeprefix("!")
            if folder == pattern or (pattern.endswith("*") and folder.startswith(pattern[:-1])):
                is_enabled = pattern == rule
        return is_enabled and (extensions / "postil").is_dir()

    def has_server(self, folder: Path) -> bool:
        """Gemini starts an extension's server even if the settings have one of that name."""
        from postil.server.hosts.wiring import can_start_server, read_config

        files = [self.find_servers_file(scope) for scope in (folder, None)]
        return can_start_server(self, [read_config(file, allows_comments=True) for file in files])

    def find_subagent(self, event: Fields) -> str:
        """A subagent's call comes as its parent's. Its transcript, which is named after it, shows that it made it."""
        transcript = _find_callers_transcript(event)
        return "" if transcript == event.text("transcript_path") else os.path.basename(transcript).partition(".")[0]

    def find_compaction(self, event: Fields) -> str:
        """Return the id of the message that follows the latest summary."""
        from postil.server.hosts.transcripts import read_last_entry

        return read_last_entry(_find_callers_transcript(event), _AFTER_SUMMARY).text("id")

    def read_prompt(self, event: Fields) -> str:
        """Gemini appends the text of attached files. When headless, it also puts the start's context in front."""
        prompt = event.text("prompt")
        if prompt.startswith("<hook_context>"):
            prompt = prompt.partition("</hook_context>")[2]
        return prompt.partition(_ATTACHMENTS_HEADING)[0]

    def find_attached_files(self, prompt: str) -> list[str]:
        """Each attached file's text follows a line that names it."""
        import re

        return re.findall(r"(?m)^Content from @(.{1,4096}):$", prompt.partition(_ATTACHMENTS_HEADING)[2])

    def has_call_failed(self, event: Fields) -> bool:
        """A failed call has the same event as any other, with an error in its response."""
        return bool(event.nested("tool_response").values.get("error"))

    def read_outcome(self, event: Fields) -> Outcome:
        """The text for the model has any status but 0. It begins differently if the command has not ended."""
        text = event.nested("tool_response").text("llmContent")
        text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
        if not text.startswith("Output: ") or self.has_call_failed(event):
            return Outcome()
        output, ending = text.removeprefix("Output: "), {}
        for label in reversed(_ENDING_LABELS):
            before, found, value = output.rpartition(f"\n{label}: ")
            if found and "\n" not in value:
                output, ending[label] = before, value
        status = ending.get("Exit Code", "0")
        if "Signal" in ending or not status.isdecimal() or len(status) > 10:
            return Outcome()
        return build_outcome(int(status), "" if output == "(empty)" else output)

    def read_answer(self, event: Fields) -> str:
        """The event may have all that the model said in the turn. The transcript has its last message alone."""
        said = event.text("prompt_response")
        last = _read_last_answer(event.text("transcript_path")).text("content").strip()
        return last if last and said.rstrip().endswith(last) else said.removesuffix(_NO_ANSWER)

    def strip_server_prefix(self, tool_name: str) -> str:
        """An MCP tool is named `mcp_SERVER_TOOL`."""
        return tool_name.split("_", 2)[-1] if tool_name.startswith("mcp_") else tool_name

    def mark_answer(self, event: Fields) -> str:
        """The mark is the id of the model's last message."""
        return _read_last_answer(_find_callers_transcript(event)).text("id")

    def is_same_answer(self, event: Fields, mark: str) -> bool | None:
        """The transcript may have stopped, as on a full disk. So only a message that awaits results proves anything."""
        answer = _read_last_answer(_find_callers_transcript(event))
        return answer.text("id") == mark if _find_open_calls(answer) else None

    def accepts_context_before(self, tool_name: str) -> bool:
        """Gemini takes only a decision before a call."""
        return False

    def build_context_reply(self, event_name: str, text: str) -> HookReply:
        """Gemini turns `<` and `>` into entities. Those in a note are escaped, so that it cannot forge a frame."""
        return super().build_context_reply(event_name, text.replace("&lt;", "&amp;lt;").replace("&gt;", "&amp;gt;"))

    def build_deny_reply(self, event_name: str, reason: str) -> HookReply:
        """The decision is a top-level field."""
        return {"decision": "deny", "reason": reason}


def _find_callers_transcript(event: Fields) -> str:
    """Return the transcript of the agent that awaits the event's call. The event always names the top-level one.

    A tool may have changed its arguments, as by resolving a path, so they decide only between calls of one name.
    """
    main, tool_name = event.text("transcript_path"), event.text("tool_name")
    subagents = _list_subagent_transcripts(main, event.text("session_id")) if main and tool_name else []
    if not subagents:
        return main
    same_name = []
    for transcript in [main, *subagents]:
        for call in _find_open_calls(_read_last_answer(transcript)):
            if call.text("name") == tool_name:
                if call.nested("args").values == event.nested("tool_input").values:
                    return transcript
                same_name.append(transcript)
    return same_name[0] if same_name else main


def _list_subagent_transcripts(main: str, session: str) -> list[str]:
    """Return the transcripts of a session's subagents, the last written first."""
    with suppress(OSError, ValueError), os.scandir(os.path.join(os.path.dirname(main), session)) as entries:
        paths = [entry.path for entry in entries if entry.name.endswith(".jsonl") and entry.path != main]
        return sorted(paths, key=os.path.getmtime, reverse=True)[:_MAX_SUBAGENTS] if session else []
    return []


def _read_last_answer(transcript: str) -> Fields:
    from postil.server.hosts.transcripts import read_last_entry

    return read_last_entry(transcript, _MODEL_MESSAGE)


def _find_open_calls(answer: Fields) -> list[Fields]:
    from postil.server.hosts.fields import Fields

    return [call for call in map(Fields, answer.array("toolCalls") or ()) if call.text("status") == "scheduled"]
