"""Reading a host's event: what kind it is, who sent it, and whether it needs any work."""

import codecs
import os
from collections.abc import Mapping
from itertools import chain

from postil.protocol.calls import Caller
from postil.protocol.native_paths import to_native_path
from postil.protocol.text import decode_json
from postil.server.hosts import hook_hosts
from postil.server.hosts.base import EventKind, HookHost
from postil.server.hosts.fields import Fields

_MAX_ID_CHARS = 200
_READ_ONLY_TOOLS = ("read", "grep", "glob", "read_file", "grep_search", "list_directory")


def parse_event(data: bytes) -> Fields:
    """Parse an event's JSON. Shells on Windows add a byte order mark to it, or send it as UTF-16."""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_utf16 else "utf-8", "replace").removeprefix("\ufeff")
    try:
        return Fields(decode_json(text))
    except ValueError as error:
        raise ValueError(f"The event on standard input is not JSON: {error}") from None


def find_event_kind(host: HookHost, event: Fields) -> EventKind | None:
    """Look up the event's name, in any letter case, among the host's events and then among the other hosts'.

    Hosts copy each other's events, and a user may register one that set-up does not.
    """
    name = event.text("hook_event_name").lower()
    for candidate in chain([host], hook_hosts()):
        for known_name, kind in candidate.events.items():
            if known_name.lower() == name:
                return "tool_failed" if kind == "after_tool" and host.has_call_failed(event) else kind
    return None


def needs_no_work(host: HookHost, event: Fields) -> bool:
    """Whether the event can be dropped at once, which saves importing `memory`."""
    if host.ignores(event):
        return True
    return find_event_kind(host, event) == "before_tool" and event.text("tool_name").lower() in _READ_ONLY_TOOLS


def build_caller(host: HookHost, event: Fields, environment: Mapping[str, str], folder: str = "") -> Caller:
    """Name the event's project and session. A subagent gets a session of its own, under its parent's.

    `folder` is the hook's working folder, if the hook is another process.
    """
    root = os.path.abspath(os.path.join(folder, to_native_path(host.find_root(event, environment))))
    agent = host.find_subagent(event) or ("subagent" if find_event_kind(host, event) == "subagent_start" else "")
    return name_caller(root, event.text(*host.session_fields) or host.name, agent)


def name_caller(root: str | None, session: str, agent: str) -> Caller:
    """Name the caller that a host knows by these ids. `agent` is empty unless it is a subagent."""
    session, agent = session[:_MAX_ID_CHARS], agent[:_MAX_ID_CHARS]
    return Caller(root, f"{session}/{agent}", subagent=True, parent=session) if agent else Caller(root, session)
