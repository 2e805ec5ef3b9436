"""Sessions: their state, their end, and closing those that were abandoned."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cache

from msgspec.structs import replace

from postil.memory.request import Request
from postil.protocol.errors import BadParams, Conflict, Forbidden
from postil.protocol.methods.sessions import EndSession, Nothing, SessionEnded, SessionQuery, Sessions, TurnEnded
from postil.protocol.stored.tasks import Session
from postil.protocol.text import one_line
from postil.store.notes.session_state import Owner, SessionState, Shown

_SILENCE = timedelta(hours=24)
"""After this, a session whose owner we cannot see counts as abandoned."""
REMINDER = (
    "Before you stop: if this work taught something that a later session would need, save it with remember. Then call "
    "end_session with a short summary of what was done and what is left, and give the user your final answer again."
)


@contextmanager
def session_state(request: Request, id: str | None = None, *, save: bool = True) -> Iterator[SessionState]:
    """The state of the caller's session, or of `id`, saved afterwards. The caller's own starts or reopens here.

    The session's prompts wait while this lasts, so nothing in it may wait long for the notes.
    """
    sessions, is_own, parent = request.notebook.sessions, id is None, request.caller.parent
    id = id or session_of(request)
    if is_own and request.caller.subagent and id == request.top_session:
        # Some hosts give a subagent its parent's id, yet the two have not been shown the same things.
        id, parent = f"{id}/subagent", id
    can_save = sessions.open_activity_store() is not None
    with sessions.locks.of(id):
        state = sessions.load(id) if can_save else None
        if state is None:
            state = SessionState(id=id, started_at=request.now, heartbeat=request.now, shown=Shown())
        if is_own:
            state.subagent, state.parent = request.caller.subagent, parent or state.parent
            state.owner = None if request.mode.one_shot else _this_process()
            if state.has_worked or not state.has_summary:  # The answer that follows a summary is no new work.
                state.ended_at = None
        state.heartbeat = max(state.heartbeat, request.now)
        yield state
        if can_save and save:
            sessions.save(state)


def session_of(request: Request) -> str:
    if request.caller.session is None:
        raise BadParams("This is about an agent's session. Set `_meta.session`.")
    return request.caller.session


def start_session(request: Request, _: Nothing) -> None:
    with session_state(request) as state:
        state.resumed = state.task is not None
    if (activity := request.notebook.sessions.open_activity_store()) and not request.caller.subagent:
        activity.close_sessions([other for other in activity.sessions() if _is_abandoned(other, request.now)])


def compact_session(request: Request, _: Nothing) -> None:
    with session_state(request) as state:
        state.shown, state.own_todos, state.last_recall_step = Shown(), False, None


def close_session(request: Request, _: Nothing) -> None:
    with session_state(request) as state:
        state.ended_at = request.now


def end_turn(request: Request, _: Nothing) -> TurnEnded:
    remind = request.settings.agent.remind
    with session_state(request) as state:
        state.message = state.shown.settled_message = 0  # The same words next turn are a new message.
        state.shown.own_pages = False
        if state.subagent or not state.has_worked or remind == "never" or (remind == "once" and state.reminders):
            return TurnEnded()
        state.reminders += 1
        state.has_worked = False
    return TurnEnded(REMINDER)


def count_tool_use(request: Request, *, is_write: bool) -> None:
    with session_state(request) as state:
        state.reads += not is_write
        state.writes += is_write


def end_session(request: Request, params: EndSession) -> SessionEnded:
    if request.author != "agent":
        raise Forbidden("Only a top-level agent has a session to end. Report to whoever started you instead.")
    if not one_line(params.summary):
        raise BadParams("The summary is empty. Say what was done and what is left.")
    with session_state(request) as state:
        # Where no files are reported we see none of the agent's work, so a later summary is never taken for a repeat.
        if state.has_summary and not state.has_worked and request.mode.reports_files:
            raise Conflict("This session has left its summary already, and nothing has happened since. You are done.")
        session = replace(_record(state), ended_at=request.now, summary=params.summary.strip())
    store = request.notebook.open_or_create().notes
    with store.writing() as writer:
        earlier = store.sessions().get(session.id)
        writer.put("sessions", session)
        writer.record([request.event("summarise", f"session:{session.id}", before=earlier and earlier.summary)])
    with session_state(request) as state:
        state.has_summary, state.has_worked, state.ended_at = True, False, request.now
    return SessionEnded(session=session, text="The summary is saved, and the next session will start with it.")


def record_summary_elsewhere(request: Request) -> None:
    """The agent has left its summary under another session's id, so it needs no reminder."""
    with session_state(request) as state:
        state.has_summary, state.has_worked = True, False


def list_sessions(request: Request, params: SessionQuery) -> Sessions:
    stores = request.notebook.open_existing()
    known = dict(stores.notes.sessions()) if stores else {}
    for state in stores.activity.sessions() if stores else ():
        if not state.subagent:
            ended_at = state.heartbeat if _is_abandoned(state, request.now) else state.ended_at
            summary = known[state.id].summary if state.id in known else None
            known[state.id] = replace(_record(state), ended_at=ended_at, summary=summary)
    sessions = sorted(known.values(), key=lambda session: session.started_at, reverse=True)[: params.limit]
    lines = [
        f"{s.started_at:%Y-%m-%d %H:%M}Z {one_line(s.id, 60)} ({s.reads} reads, {s.writes} writes): "
        + one_line(s.summary or ("closed without a summary" if s.ended_at else "open"), 300)
        for s in sessions
    ]
    return Sessions(sessions=sessions, text="\n".join(lines) or "No agent has worked here yet.")


def _record(state: SessionState) -> Session:
    return Session(**{name: getattr(state, name) for name in Session.__struct_fields__ if name != "summary"})


def _is_abandoned(state: SessionState, now: datetime) -> bool:
    owner = state.owner
    if state.ended_at or (owner and owner == _this_process()):
        return False
    if owner is None or owner.machine != _this_process().machine:
        return now - state.heartbeat > _SILENCE
    import psutil

    try:
        process = psutil.Process(owner.pid)
        return abs(process.create_time() - owner.started) > 60 or process.status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


@cache
def _this_process() -> Owner:
    """Containers may share a host's name, but not its process ids."""
    import psutil

    try:
        space = os.readlink("/proc/self/ns/pid")
    except OSError:
        space = ""
    return Owner(f"{platform.node()} {space}", os.getpid(), psutil.Process().create_time())
