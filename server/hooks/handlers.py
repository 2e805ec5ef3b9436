"""A handler for each kind of event. Each makes its calls into `memory`, and has the host word the reply."""

import os
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from functools import partial

import msgspec

from postil.extractors.pool import ParserPool
from postil.memory.service import Memory, Mode
from postil.memory.service.host import UNFRAMED_TEXTS, HostClient
from postil.protocol.calls import Caller
from postil.protocol.errors import Cancelled, PostilError
from postil.protocol.methods.indexing import FS_OBSERVED, Observed
from postil.protocol.methods.sessions import (
    SESSION_CLOSED,
    SESSION_COMPACTED,
    SESSION_CONTEXT,
    SESSION_START,
    SESSION_TODOS,
    SESSION_TURN_ENDED,
    ContextPart,
    ContextQuery,
    Nothing,
    Todos,
    ToolCall,
    TurnEnd,
)
from postil.server.hooks.events import build_caller, find_event_kind
from postil.server.hooks.tools import ToolUse, build_todo_step
from postil.server.hosts.base import EventKind, HookHost, HookReply
from postil.server.hosts.fields import Fields
from postil.store.home import Home
from postil.store.hook_times import record_hook
from postil.store.session_roots import load_session_root

_MAX_ATTACHED_FILES = 60


def handle_event(
    host: HookHost,
    event: Fields,
    environment: Mapping[str, str],
    write: Callable[[bytes], None],
    parse_deadline: float = float("inf"),
) -> None:
    """Handle one event in a process that exits afterwards, and pass the reply to `write`."""
    if find_event_kind(host, event) is None:
        return
    home = Home.from_environment(environment)
    with closing(ParserPool()) as pool, closing(Memory(home, pool, Mode(one_shot=True))) as memory:
        caller = find_caller(home, host, event, environment)
        answer_event(memory, host, event, caller, write, parse_deadline=parse_deadline)


def find_caller(home: Home, host: HookHost, event: Fields, environment: Mapping[str, str], folder: str = "") -> Caller:
    """Name the event's session and project. Where a tool's event does not name the project, the session's start did."""
    caller = build_caller(host, event, environment, folder)
    is_tool_event = find_event_kind(host, event) in ("before_tool", "after_tool", "tool_failed")
    if host.tool_events_name_project or not is_tool_event:
        return caller
    root = load_session_root(home, caller.parent or caller.session or "")
    return msgspec.structs.replace(caller, root=root or caller.root)


def answer_event(
    memory: Memory,
    host: HookHost,
    event: Fields,
    caller: Caller,
    write: Callable[[bytes], None],
    stop_if_cancelled: Callable[[], None] = lambda: None,
    parse_deadline: float = float("inf"),
) -> None:
    """Answer one event in a request of its own, and pass the reply to `write`. It is empty if there is nothing to say.

    The session is saved after that, so a reply that never went out counts as not shown. Both callbacks may raise
    `Cancelled`; `stop_if_cancelled` is called once the wait for the session's lock is over. A shell command that is not
    parsed by `parse_deadline`, a time of `time.monotonic`, counts as unread.
    """
    kind = find_event_kind(host, event)
    if kind is None:
        write(b"")
        return

    def send(reply: HookReply | None) -> None:
        write(msgspec.json.encode(reply) + b"\n" if reply else b"")

    try:
        with memory.open_for_hook(HostClient, caller, parse_deadline) as client:
            stop_if_cancelled()
            record_hook(memory.home, client.root, host.name)
            if compaction := host.find_compaction(event):
                client.record_compaction(compaction)
            send(_HANDLERS[kind](client, host, event))
    except Cancelled:
        raise
    except PostilError as error:
        # Hosts hide standard error, so the user is warned in a reply. Once a session is often enough.
        if kind in ("session_start", "subagent_start"):
            send(host.build_warning_reply(f"Postil is not working: {error}"))
        raise


def _on_start(client: HostClient, host: HookHost, event: Fields) -> HookReply | None:
    """Send the rules and the briefing. A model whose context is new or was emptied is sent everything again."""
    source = event.text("source")
    if not host.tool_events_name_project:
        client.save_session_root()
    if source in host.forgetting_sources or client.caller.subagent:
        client.perform(SESSION_COMPACTED, Nothing())
    if source != "compact":
        client.perform(SESSION_START, Nothing())
    return _reply_with_context(client, host, event)


def _on_prompt(client: HostClient, host: HookHost, event: Fields) -> HookReply | None:
    """Recall notes for what the user has typed."""
    message = _strip_injected_text(host.read_prompt(event))
    if message:
        client.end_answer()
    if not host.tool_events_name_project:
        client.save_session_root()
    for path in host.find_attached_files(_strip_injected_text(event.text("prompt")))[:_MAX_ATTACHED_FILES]:
        full_path = os.path.join(client.caller.root or "", event.text("cwd"), path)
        if os.path.isfile(full_path):
            with suppress(PostilError):
                client.perform(FS_OBSERVED, Observed(full_path))
    if not host.accepts_context_with_prompt:
        client.keep_for_next_step(message)
        return host.build_accept_prompt_reply()
    return _reply_with_context(client, host, event, message=message) if message else None


def _strip_injected_text(prompt: str) -> str:
    """Remove Postil's own text from a prompt. Some hosts report what a hook has injected as a prompt too."""
    start, end = prompt.find("<postil-"), prompt.rfind("</postil-")
    if 0 <= start < end:
        prompt = prompt[:start] + prompt[end:].partition(">")[2]
    for injected in UNFRAMED_TEXTS:
        prompt = prompt.replace(injected, "")
    return prompt.strip()


def _before_tool(client: HostClient, host: HookHost, event: Fields) -> HookReply | None:
    """Hold the call if a trigger says so, or else send the notes about it.

    Notes that are sent now arrive even if the call fails, in which case no later event comes.
    """
    tool = ToolUse(host, event, client.caller.root or "")
    client.announce_call(tool.name, tool.input.values, event.text("tool_use_id"))
    if host.shell_keeps_folder and tool.kind == "shell" and event.text("tool_use_id"):
        client.record_start_folder(event.text("tool_use_id"), tool.cwd)
    calls = [call for call in tool.to_calls(pending=True) if call.tool != "read"]
    if not calls:
        return None
    if client.may_hold():
        client.place_call(partial(host.is_same_answer, event))
        query = ContextQuery(calls=calls, cwd=tool.cwd, parts=("hold",), max_bytes=host.max_context_bytes)
        if reason := client.perform(SESSION_CONTEXT, query).hold:
            client.follow_answer(host.mark_answer(event), [])
            return host.build_deny_reply(event.text("hook_event_name"), reason)
    else:
        calls = [call for call in calls if call.path]
    if calls and host.accepts_context_before(tool.raw_name):
        return _reply_with_context(client, host, event, calls=calls, cwd=tool.cwd)
    return None


def _after_tool(client: HostClient, host: HookHost, event: Fields) -> HookReply | None:
    """Record the files and todos that the call has touched, and send the notes about it."""
    start_folder = client.take_start_folder(event.text("tool_use_id")) if host.shell_keeps_folder else None
    tool = ToolUse(host, event, client.caller.root or "", start_folder)
    for observation in tool.to_observations():
        with suppress(PostilError):  # On a full disk the notes should still arrive.
            client.perform(FS_OBSERVED, observation)
    if (steps := tool.to_todo_steps()) is not None:
        if tool.input.values.get("merge") is True:
            client.merge_todos(steps)
        else:
            client.perform(SESSION_TODOS, Todos(steps))
    if update := tool.to_todo_update():
        client.update_todo(*update)
    client.place_call(partial(host.is_same_answer, event))
    return _reply_with_context(client, host, event, calls=tool.to_calls(pending=False), cwd=tool.cwd)


def _on_tool_failed(client: HostClient, host: HookHost, event: Fields) -> HookReply | None:
    """Count a shell command as run, since it may have done much before it failed. Any other call has done nothing."""
    tool = ToolUse(host, event, client.caller.root or "")
    if tool.kind == "shell":
        return _after_tool(client, host, event)
    client.place_call(partial(host.is_same_answer, event))
    return _reply_with_context(client, host, event, calls=[])


def _on_answer_end(client: HostClient, host: HookHost, event: Fields) -> HookReply | None:
    """Let later calls pass, since the model is about to read the notes. Add those that a hold had no room for."""
    return _reply_with_context(client, host, event) if client.end_answer(is_reported=True) else None


def _on_task(client: HostClient, host: HookHost, event: Fields, *, status: str) -> None:
    """Add one of the host's tasks to the todo list, or update it there."""
    subject = event.text("task_subject")
    if todo_id := event.text("task_id"):
        client.update_todo(todo_id, subject, status)
    elif subject:
        client.merge_todos([build_todo_step(subject, status)])


def _on_compact(client: HostClient, host: HookHost, event: Fields) -> None:
    client.perform(SESSION_COMPACTED, Nothing())


def _on_stop(client: HostClient, host: HookHost, event: Fields) -> None:
    """End the turn. It is never prolonged: hosts show that as an error, and what follows replaces the answer."""
    client.perform(SESSION_TURN_ENDED, TurnEnd(host.read_answer(event) or None))


def _on_session_end(client: HostClient, host: HookHost, event: Fields) -> None:
    client.perform(SESSION_CLOSED, Nothing())


def _reply_with_context(
    client: HostClient,
    host: HookHost,
    event: Fields,
    *,
    message: str | None = None,
    calls: list[ToolCall] | None = None,
    cwd: str | None = None,
) -> HookReply | None:
    """Ask what the model should be told now. A hook cannot reach the system prompt, so all of it is one message."""
    parts: tuple[ContextPart, ...] = ("message", "reminder")
    query = ContextQuery(message, calls or [], cwd, parts, system_dropped=True, max_bytes=host.max_context_bytes)
    context = client.perform(SESSION_CONTEXT, query)
    if calls is not None and context.notes:
        client.follow_answer(host.mark_answer(event), context.notes)
    return host.build_context_reply(event.text("hook_event_name"), context.message) if context.message else None


_HANDLERS: dict[EventKind, Callable[[HostClient, HookHost, Fields], HookReply | None]] = {
    "session_start": _on_start,
    "subagent_start": _on_start,
    "prompt": _on_prompt,
    "before_tool": _before_tool,
    "after_tool": _after_tool,
    "tool_failed": _on_tool_failed,
    "answer_end": _on_answer_end,
    "task_created": partial(_on_task, status="pending"),
    "task_completed": partial(_on_task, status="completed"),
    "compact": _on_compact,
    "stop": _on_stop,
    "session_end": _on_session_end,
}
