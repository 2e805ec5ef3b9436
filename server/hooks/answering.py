"""Each event as calls into `memory`."""

from collections.abc import Callable, Mapping
from contextlib import closing, suppress

import msgspec

from postil.extractors.pool import ParserPool
from postil.memory.service import Memory, Mode
from postil.memory.service.host import UNFRAMED_TEXTS, HostClient
from postil.protocol.calls import checked
from postil.protocol.errors import PostilError
from postil.protocol.methods.indexing import FS_OBSERVED
from postil.protocol.methods.sessions import (
    SESSION_CLOSED,
    SESSION_COMPACTED,
    SESSION_CONTEXT,
    SESSION_START,
    SESSION_TODOS,
    SESSION_TURN_ENDED,
    ContextQuery,
    Nothing,
    Todos,
    ToolCall,
)
from postil.server.hooks.events import Fields, caller_of
from postil.server.hooks.hosts import Host, Output
from postil.server.hooks.tools import Tool, step_of
from postil.store.home import Home


def answer(host: Host, event: Fields, environment: Mapping[str, str], say: Callable[[bytes], None]) -> None:
    handle = _HANDLERS.get(event.text("hook_event_name").lower())
    if handle is None:
        return

    def put_out(output: Output | None) -> None:
        if output:
            say(msgspec.json.encode(output) + b"\n")

    caller = caller_of(event, host.name, environment)
    try:
        with closing(ParserPool()) as pool, closing(Memory(Home.of(environment), pool, Mode(one_shot=True))) as memory:
            with memory.open(HostClient, caller) as client:
                output = handle(client, host, event)
            put_out(output)  # The session is saved by now, and closing the stores need not delay the answer.
    except PostilError as refusal:
        if handle is _start:  # Hosts hide stderr, and once a session is often enough.
            put_out(host.warn(f"Postil is not working: {refusal}"))
        raise


def _start(client: HostClient, host: Host, event: Fields) -> Output | None:
    source = event.text("source")
    if source in ("compact", "clear") or client.caller.subagent:
        client.perform(SESSION_COMPACTED, Nothing())
    if source != "compact":
        client.perform(SESSION_START, Nothing())
    return _context(client, host, event)


def _prompt(client: HostClient, host: Host, event: Fields) -> Output | None:
    words = _human_words(event.text("prompt"))
    if not host.hears_prompts:
        client.keep_for_next_step(words)
        return {"continue": True}
    return _context(client, host, event, words) if words else None


def _human_words(prompt: str) -> str:
    """Some hosts report what a hook has injected as a prompt too."""
    if (start := prompt.find("<postil-")) >= 0 and (end := prompt.rfind("</postil-")) > start:
        prompt = prompt[:start] + prompt[end:].partition(">")[2]
    for ours in UNFRAMED_TEXTS:
        prompt = prompt.replace(ours, "")
    return prompt.strip()


def _before_tool(client: HostClient, host: Host, event: Fields) -> Output | None:
    """What is said now arrives even if the call fails, and then no later event would come."""
    tool = Tool(event, client.caller.root or "")
    calls = [made for made in tool.calls(pending=True) if made.tool != "read"]
    if calls and client.has_triggers():
        query = ContextQuery(calls=calls, cwd=tool.cwd, parts=("hold",), max_bytes=host.max_bytes)
        if reason := client.perform(SESSION_CONTEXT, query).hold:
            return host.deny(event.text("hook_event_name"), reason)
    calls = [made for made in calls if made.path or client.has_triggers()]
    return (
        _context(client, host, event, None, calls, tool.cwd) if calls and host.hears_before(tool.given_name) else None
    )


def _after_tool(client: HostClient, host: Host, event: Fields) -> Output | None:
    tool = Tool(event, client.caller.root or "")
    for observation in tool.observations():
        with suppress(PostilError):  # On a full disk the notes should still arrive.
            client.perform(FS_OBSERVED, observation)
    if (steps := tool.steps()) is not None:
        if tool.input.values.get("merge") is True:
            client.merge_todos(steps)
        else:
            client.perform(SESSION_TODOS, Todos(steps))
    _follow_own_tool(client, tool)
    return _context(client, host, event, None, tool.calls(pending=False), tool.cwd)


def _follow_own_tool(client: HostClient, tool: Tool) -> None:
    """The MCP server is not told the host's session, so what the model did there is repeated in this one."""
    if tool.name == "endsession":
        client.record_summary_elsewhere()
    elif tool.name == "managetask" and tool.input.text("action") in ("select", "unbind"):
        from postil.protocol.methods.tasks import MANAGE_TASK

        with suppress(PostilError):
            client.perform(MANAGE_TASK, checked(tool.input.values, MANAGE_TASK.params, MANAGE_TASK.name))


def _task(client: HostClient, host: Host, event: Fields) -> None:
    if subject := event.text("task_subject"):
        is_done = event.text("hook_event_name").lower() == "taskcompleted"
        client.merge_todos([step_of(subject, "completed" if is_done else "pending")])


def _stop(client: HostClient, host: Host, event: Fields) -> Output | None:
    """A turn that a hook has prolonged, or that the user has cut short, is left to end."""
    is_prolonged = event.values.get("stop_hook_active") or event.number("loop_count")
    if is_prolonged or event.text("status") not in ("", "completed"):
        return None
    reminder = client.perform(SESSION_TURN_ENDED, Nothing()).reminder
    return host.go_on(reminder) if reminder else None


def _context(
    client: HostClient,
    host: Host,
    event: Fields,
    message: str | None = None,
    calls: list[ToolCall] | None = None,
    cwd: str | None = None,
) -> Output | None:
    query = ContextQuery(message, calls or [], cwd, ("message",), system_dropped=True, max_bytes=host.max_bytes)
    text = client.perform(SESSION_CONTEXT, query).message
    return host.context(event.text("hook_event_name"), text) if text else None


_HANDLERS: dict[str, Callable[[HostClient, Host, Fields], Output | None]] = {
    "sessionstart": _start,
    "subagentstart": _start,
    "userpromptsubmit": _prompt,
    "beforesubmitprompt": _prompt,
    "pretooluse": _before_tool,
    "posttooluse": _after_tool,
    "taskcreated": _task,
    "taskcompleted": _task,
    "precompact": lambda client, host, event: client.perform(SESSION_COMPACTED, Nothing()),
    "stop": _stop,
    "sessionend": lambda client, host, event: client.perform(SESSION_CLOSED, Nothing()),
}
