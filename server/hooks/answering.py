"""Each event as calls into `memory`."""

from collections.abc import Callable, Mapping
from contextlib import suppress

import msgspec

from postil.memory.brief import brief_call
from postil.memory.features.indexing.handlers import observed
from postil.memory.features.recall.blocks.message_budget import MORE
from postil.memory.features.recall.context import REPLACES, keep_for_next_step, session_context
from postil.memory.features.sessions import lifecycle, tracking
from postil.memory.request import Request
from postil.protocol.calls import checked
from postil.protocol.errors import PostilError
from postil.protocol.methods.sessions import ContextQuery, Nothing, Todos, ToolCall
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

    try:
        with brief_call(Home.of(environment), caller_of(event, host.name, environment)) as call:
            put_out(handle(call, host, event))
    except PostilError as refusal:
        if handle is _start:  # Hosts hide stderr, and once a session is often enough.
            put_out(host.warn(f"Postil is not working: {refusal}"))
        raise


def _start(call: Request, host: Host, event: Fields) -> Output | None:
    source = event.text("source")
    if source in ("compact", "clear") or call.caller.subagent:
        lifecycle.compacted(call, Nothing())
    if source != "compact":
        lifecycle.start(call, Nothing())
    return _context(call, host, event)


def _prompt(call: Request, host: Host, event: Fields) -> Output | None:
    words = _human_words(event.text("prompt"))
    if not host.hears_prompts:
        keep_for_next_step(call, words)
        return {"continue": True}
    return _context(call, host, event, words) if words else None


def _human_words(prompt: str) -> str:
    """Some hosts report what a hook has injected as a prompt too."""
    if (start := prompt.find("<postil-")) >= 0 and (end := prompt.rfind("</postil-")) > start:
        prompt = prompt[:start] + prompt[end:].partition(">")[2]
    for ours in (REPLACES, MORE, lifecycle.REMINDER):
        prompt = prompt.replace(ours, "")
    return prompt.strip()


def _before_tool(call: Request, host: Host, event: Fields) -> Output | None:
    """What is said now arrives even if the call fails, and then no later event would come."""
    tool = Tool(event, call.caller.root or "")
    calls = [made for made in tool.calls(pending=True) if made.tool != "read"]
    if calls and call.recall_index.triggered:
        query = ContextQuery(calls=calls, cwd=tool.cwd, parts=("hold",), max_bytes=host.max_bytes)
        if reason := session_context(call, query).hold:
            return host.deny(event.text("hook_event_name"), reason)
    calls = [made for made in calls if made.path or call.recall_index.triggered]
    return _context(call, host, event, None, calls, tool.cwd) if calls and host.hears_before(tool.given_name) else None


def _after_tool(call: Request, host: Host, event: Fields) -> Output | None:
    tool = Tool(event, call.caller.root or "")
    for observation in tool.observations():
        with suppress(PostilError):  # On a full disk the notes should still arrive.
            observed(call, observation)
    if (steps := tool.steps()) is not None:
        if tool.input.values.get("merge") is True:
            tracking.merge_todos(call, steps)
        else:
            tracking.write_todos(call, Todos(steps))
    _follow_own_tool(call, tool)
    return _context(call, host, event, None, tool.calls(pending=False), tool.cwd)


def _follow_own_tool(call: Request, tool: Tool) -> None:
    """The MCP server is not told the host's session, so what the model did there is repeated in this one."""
    if tool.name == "endsession":
        lifecycle.summarised_elsewhere(call)
    elif tool.name == "managetask" and tool.input.text("action") in ("select", "unbind"):
        from postil.memory.features.sessions.tasks import manage_task
        from postil.memory.secret_check import refuse_secrets
        from postil.protocol.methods.tasks import ManageTask

        with suppress(PostilError):
            refuse_secrets(params := checked(tool.input.values, ManageTask, "manage_task"))
            manage_task(call, params)


def _task(call: Request, host: Host, event: Fields) -> None:
    if subject := event.text("task_subject"):
        is_done = event.text("hook_event_name").lower() == "taskcompleted"
        tracking.merge_todos(call, [step_of(subject, "completed" if is_done else "pending")])


def _stop(call: Request, host: Host, event: Fields) -> Output | None:
    """A turn that a hook has prolonged, or that the user has cut short, is left to end."""
    is_prolonged = event.values.get("stop_hook_active") or event.number("loop_count")
    if is_prolonged or event.text("status") not in ("", "completed"):
        return None
    reminder = lifecycle.turn_ended(call, Nothing()).reminder
    return host.go_on(reminder) if reminder else None


def _context(
    call: Request,
    host: Host,
    event: Fields,
    message: str | None = None,
    calls: list[ToolCall] | None = None,
    cwd: str | None = None,
) -> Output | None:
    query = ContextQuery(message, calls or [], cwd, ("message",), system_dropped=True, max_bytes=host.max_bytes)
    text = session_context(call, query).message
    return host.context(event.text("hook_event_name"), text) if text else None


_HANDLERS: dict[str, Callable[[Request, Host, Fields], Output | None]] = {
    "sessionstart": _start,
    "subagentstart": _start,
    "userpromptsubmit": _prompt,
    "beforesubmitprompt": _prompt,
    "pretooluse": _before_tool,
    "posttooluse": _after_tool,
    "taskcreated": _task,
    "taskcompleted": _task,
    "precompact": lambda call, host, event: lifecycle.compacted(call, Nothing()),
    "stop": _stop,
    "sessionend": lambda call, host, event: lifecycle.closed(call, Nothing()),
}
