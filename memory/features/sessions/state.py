"""Access to a session's state for one request, and whether the process that serves a session is still there."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime, timedelta
from functools import cache

from postil.memory.request import Request
from postil.protocol.errors import BadParams
from postil.store.notes.session_state import OwnerProcess, SessionState

_ABANDONED_AFTER = timedelta(hours=24)
"""How long a session may be silent if its process cannot be looked up."""
_START_TIME_TOLERANCE_SECONDS = 60


@contextmanager
def session_state(request: Request, session_id: str | None = None, *, save: bool = True) -> Iterator[SessionState]:
    """Lock and load a session's state, and save it when the block ends without an error.

    With no `session_id` it is the caller's own session, which is created or reopened here. The session's prompts wait
    for the lock, so nothing in the block may wait long for the notes.
    """
    sessions, parent = request.notebook.sessions, request.caller.parent
    is_own = session_id is None
    session_id = session_id or require_session_id(request)
    if is_own and request.caller.subagent and session_id == request.top_session:
        # Some hosts give a subagent its parent's id, yet the two have not been shown the same things.
        session_id, parent = f"{session_id}/subagent", session_id
    has_store = sessions.open_activity_store() is not None
    needs_file_lock = save and request.mode.shares_sessions
    with request.lock_session_file() if needs_file_lock else nullcontext(), sessions.locks.of(session_id):
        state = sessions.load(session_id) if has_store else None
        if state is None:
            state = SessionState(id=session_id, started_at=request.now, heartbeat=request.now)
        if is_own:
            owner = None if request.is_hook else _identify_this_process()
            state.record_caller(subagent=request.caller.subagent, parent=parent, owner=owner)
        state.record_heartbeat(request.now)
        yield state
        if has_store and save:
            sessions.save(state)


def require_session_id(request: Request) -> str:
    """Return the id of the caller's session, or raise `BadParams` if it has none."""
    if request.caller.session is None:
        raise BadParams("This is about an agent's session. Set `_meta.session`.")
    return request.caller.session


def is_abandoned(state: SessionState, now: datetime) -> bool:
    """Whether a session is still open although its process has died.

    If it has no process, or one on another machine, a day of silence counts instead.
    """
    owner = state.owner
    if state.ended_at or (owner and owner == _identify_this_process()):
        return False
    if owner is None or owner.machine != _identify_this_process().machine:
        return now - state.heartbeat > _ABANDONED_AFTER
    import psutil

    try:
        process = psutil.Process(owner.pid)
        is_pid_reused = abs(process.create_time() - owner.started) > _START_TIME_TOLERANCE_SECONDS
        return is_pid_reused or process.status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


@cache
def _identify_this_process() -> OwnerProcess:
    """Describe this process. Its machine includes the pid namespace, since containers may share a host name."""
    import psutil

    try:
        namespace = os.readlink("/proc/self/ns/pid")
    except OSError:
        namespace = ""
    return OwnerProcess(f"{platform.node()} {namespace}", os.getpid(), psutil.Process().create_time())
