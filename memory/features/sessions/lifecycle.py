"""The handlers of a session's life: its start, compactions, turns, summary and end, and the list of sessions."""

from datetime import datetime

from postil.memory.features.sessions.reminder import TURN_END_REMINDER, take_reminder
from postil.memory.features.sessions.state import is_abandoned, session_state
from postil.memory.request import Request
from postil.memory.workspace.git import Git
from postil.protocol.errors import BadParams, Conflict, Forbidden
from postil.protocol.methods.sessions import (
    EndSession,
    Nothing,
    SessionEnded,
    SessionQuery,
    Sessions,
    TurnEnd,
    TurnEnded,
)
from postil.protocol.secrets import redact_start
from postil.protocol.stored.tasks import Session
from postil.protocol.text import one_line
from postil.ranking.recency import sort_newest_first
from postil.store.notes.session_state import SessionState
from postil.store.notes.session_work import MAX_REQUEST_CHARS


def start_session(request: Request, _: Nothing) -> None:
    """Start or resume the caller's session. A top-level one also closes the sessions that were abandoned."""
    with session_state(request) as state:
        state.start()
        _mark_reflog(request, state)
    activity = request.notebook.sessions.open_activity_store()
    if activity and not request.caller.subagent:
        activity.close_sessions([other for other in activity.sessions() if is_abandoned(other, request.now)])


def compact_session(request: Request, _: Nothing) -> None:
    """Forget what the model was shown, since the host has replaced its history with a summary."""
    with session_state(request) as state:
        state.compact()


def record_compaction(request: Request, mark: str) -> None:
    """Count a compaction that the host knows by `mark`, unless it is the one that was counted last."""
    with session_state(request) as state:
        if state.compaction_mark != mark:
            state.compaction_mark = mark
            state.compact()


def close_session(request: Request, _: Nothing) -> None:
    """End a session that the host has disposed of, with or without a summary."""
    with session_state(request) as state:
        if state.work.is_turn_active or state.work.unsaved_paths or state.work.unsaved_commits:
            _record_turn_end(request, state, None, is_cut_short=True)
        state.work.end_turn()
        state.close(request.now)


def record_request(request: Request, state: SessionState, message: str) -> None:
    """Keep the start of a human's message for the session's record, when its turn begins."""
    if request.settings.learning.enabled and not state.subagent:
        state.work.record_request(redact_start(message.strip(), MAX_REQUEST_CHARS))
        _mark_reflog(request, state)


def end_turn(request: Request, params: TurnEnd) -> TurnEnded:
    """End the turn, and remind the agent to leave a summary if it has worked and `agent.remind` allows."""
    with session_state(request) as state:
        is_due = take_reminder(request, state)
        _record_turn_end(request, state, params.answer)
        state.end_turn()
    return TurnEnded(TURN_END_REMINDER if is_due else None)


def count_tool_use(request: Request, *, is_write: bool) -> None:
    """Count a call to one of Postil's tools in the caller's session."""
    with session_state(request) as state:
        state.count_tool_use(is_write=is_write)


def end_session(request: Request, params: EndSession) -> SessionEnded:
    """Save the agent's summary for the next session's briefing, and close its session."""
    if request.author != "agent":
        raise Forbidden("Only a top-level agent has a session to end. Report to whoever started you instead.")
    if not one_line(params.summary):
        raise BadParams("The summary is empty. Say what was done and what is left.")
    with session_state(request) as state:
        # Where no files are reported we see none of the agent's work, so a later summary is never taken for a repeat.
        if state.has_summary and not state.has_new_work and request.mode.reports_files:
            raise Conflict("This session has left its summary already, and nothing has happened since. You are done.")
        session = _build_session(state, request.now, params.summary.strip())
    # The state is released meanwhile, since this write may have to wait for another process.
    store = request.notebook.open_or_create().notes
    with store.writing() as writer:
        earlier = store.sessions().get(session.id)
        event = request.event("summarise", f"session:{session.id}", before=earlier and earlier.summary)
        if any(other.summary and _summary_date(other) > request.now for other in store.sessions().values()):
            event.detail["is_out_of_order"] = True
        writer.put("sessions", session)
        writer.record([event])
    with session_state(request) as state:
        state.record_summary()
        state.close(request.now)
    return SessionEnded(session=session, text="The summary is saved, and the next session will start with it.")


def list_summarised_sessions(request: Request) -> list[Session]:
    """Return the sessions that have left a summary, the latest first.

    Their dates decide, since an import writes old ones late. But if the last was saved while another was dated after
    it, a clock has been wrong, and the order of writing decides.
    """
    store = request.notebook.project_store()
    sessions = [session for session in store.sessions().values() if session.summary] if store else []
    by_date = sort_newest_first(sessions, _summary_date, request.now)
    if store and by_date != sessions[::-1]:
        last = store.events(f"session:{sessions[-1].id}", "summarise", None, 1)
        if last and last[0].detail.get("is_out_of_order"):
            return sessions[::-1]
    return by_date


def list_sessions(request: Request, params: SessionQuery) -> Sessions:
    """List the latest top-level sessions, open or ended, with their summaries and counts."""
    sessions = sort_newest_first(list(find_sessions(request).values()), lambda session: session.started_at, request.now)
    sessions = sessions[: params.limit]
    text = "\n".join(map(_format_session, sessions))
    return Sessions(sessions=sessions, text=text or "No agent has worked here yet.")


def find_sessions(request: Request) -> dict[str, Session]:
    """Return every top-level session by id: those that left a summary, and those whose state is still kept."""
    by_id: dict[str, Session] = {}
    if stores := request.notebook.open_existing():
        by_id.update(stores.notes.sessions())
        for state in stores.activity.sessions():
            if not state.subagent:
                ended_at = state.heartbeat if is_abandoned(state, request.now) else state.ended_at
                summary = by_id[state.id].summary if state.id in by_id else None
                by_id[state.id] = _build_session(state, ended_at, summary)
    return by_id


def _summary_date(session: Session) -> datetime:
    return session.ended_at or session.started_at


def _mark_reflog(request: Request, state: SessionState) -> None:
    if request.settings.learning.enabled:
        state.work.mark_reflog(Git(request.root).reflog_size())


def _record_turn_end(request: Request, state: SessionState, answer: str | None, *, is_cut_short: bool = False) -> None:
    work = state.work
    if request.settings.learning.enabled and (work.has_record or work.unsaved_paths or work.unsaved_commits):
        from postil.memory.features.sessions.recording import record_turn_end

        record_turn_end(request, state, answer, is_cut_short=is_cut_short)


def _build_session(state: SessionState, ended_at: datetime | None, summary: str | None) -> Session:
    return Session(
        id=state.id,
        started_at=state.started_at,
        ended_at=ended_at,
        summary=summary,
        task=state.task,
        reads=state.reads,
        writes=state.writes,
    )


def _format_session(session: Session) -> str:
    counts = f"{session.reads} reads, {session.writes} writes"
    outcome = session.summary or ("closed without a summary" if session.ended_at else "open")
    return f"{session.started_at:%Y-%m-%d %H:%M}Z {one_line(session.id, 60)} ({counts}): {one_line(outcome, 300)}"
