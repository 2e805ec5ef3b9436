"""A host's event, read leniently: a field of the wrong type counts as absent."""

import codecs
import os
from collections.abc import Mapping

import msgspec

from postil.protocol.calls import Caller
from postil.protocol.text import decode_json

_MAX_ID_CHARS = 200
_ONLY_LOOK = ("read", "grep", "glob")


class Fields:
    def __init__(self, value: object) -> None:
        self.values: dict[str, object] = value if isinstance(value, dict) else {}

    def text(self, *names: str) -> str:
        """The first of these that holds any."""
        return next((value for name in names if isinstance(value := self.values.get(name), str) and value), "")

    def number(self, name: str) -> int | None:
        value = self.values.get(name)
        return value if isinstance(value, int) and 0 < value < 2**31 else None

    def items(self, name: str) -> list[object] | None:
        return value if isinstance(value := self.values.get(name), list) else None

    def inner(self, name: str) -> "Fields":
        """Some hosts pass an object as its JSON text."""
        value = self.values.get(name)
        if isinstance(value, str):
            try:
                value = msgspec.json.decode(value)
            except (msgspec.DecodeError, RecursionError):
                value = {"command": value}
        return Fields(value)


def read_event(data: bytes) -> Fields:
    """Shells on Windows add a BOM or send UTF-16, and JavaScript writes half of an emoji that it has cut."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8", "replace").removeprefix("\ufeff")
    return Fields(decode_json(text))


def is_idle(event: Fields, host: str) -> bool:
    """Whether it is plain that there is nothing to do, before anything more is loaded."""
    if host != "cursor" and "cursor_version" in event.values:
        return True  # Cursor runs Claude Code's hooks as well as its own.
    return event.text("hook_event_name").lower() == "pretooluse" and event.text("tool_name").lower() in _ONLY_LOOK


def caller_of(event: Fields, host: str, environment: Mapping[str, str]) -> Caller:
    """The project is the one that the host was started in, wherever its shell has gone since."""
    roots = [_native(root) for root in event.items("workspace_roots") or () if isinstance(root, str)]
    started_in = {"claude-code": "CLAUDE_PROJECT_DIR", "cursor": "CURSOR_PROJECT_DIR"}.get(host, "")
    root = next(filter(None, [*roots, environment.get(started_in), event.text("cwd")]), ".")
    session = event.text("conversation_id", "session_id")[:_MAX_ID_CHARS] or host
    agent = event.text("agent_id")[:_MAX_ID_CHARS]
    if agent or event.text("hook_event_name").lower() == "subagentstart":
        return Caller(os.path.abspath(root), f"{session}/{agent or 'subagent'}", subagent=True, parent=session)
    return Caller(os.path.abspath(root), session)


def _native(root: str) -> str:
    """On Windows, Cursor writes a root as `/c:/work`."""
    return root[1:] if os.name == "nt" and root[:1] == "/" and root[2:3] == ":" else root
