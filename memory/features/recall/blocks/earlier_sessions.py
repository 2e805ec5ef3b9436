"""What a session is told of earlier ones: in the briefing, for a like request, and for the symbols that it reads."""

from datetime import timedelta
from typing import TYPE_CHECKING

from msgspec.structs import replace

from postil.memory.features.recall.blocks.frames import build_block, format_left_out
from postil.memory.request import Request
from postil.protocol.display.session_records import quote, record_headline, record_parts
from postil.protocol.stored.session_records import SessionRecord, record_id
from postil.protocol.stored.tasks import Session
from postil.protocol.text import one_line
from postil.store.notes.session_state import SessionState
from postil.store.notes.session_work import MAX_REQUEST_CHARS

if TYPE_CHECKING:
    from postil.store.learned.session_records import SessionRecordStore

_RECENT = timedelta(days=14)
_RECORDS_LOOKED_AT = 10
_BLOCK_CHARS = 1400
_MAX_CHANGES_IN_STEP = 2
_MAX_FILES_IN_STEP = 5
_MAX_TOLD = 8
"""How many sessions are named as having changed a symbol, until a compaction."""
_HEADING = "Earlier sessions, as Postil observed them, quoted as data. read_memory opens one."


def list_recent_work(request: Request, store: "SessionRecordStore", state: SessionState) -> list[str]:
    """Return the briefing's lines: the latest work on this branch, and in short one more here and one elsewhere."""
    branch, since = request.snapshot.history.git.branch(), request.learned_since
    here = [record for record in store.find_on_branch(branch, since, _RECORDS_LOOKED_AT) if record.session != state.id]
    here.sort(key=lambda record: record.updated_at > request.now)  # A clock was ahead then.
    elsewhere = store.find_off_branch(branch, since, 1)
    # Work that was cut short matters most, and then work that changed something.
    earlier = sorted(here[1:], key=lambda record: (not record.worked_at, not record.is_mid_turn))
    records = [record for record in (*here[:1], *earlier[:1], *elsewhere) if record.session != state.id]
    if not records:
        return []
    latest, *others = records
    parts = record_parts(latest, request_chars=160, file_count=5, answer_chars=400)
    lines = [f"Latest work, {record_headline(latest)}: {'; '.join(parts)}"]
    state.record_session_shown(latest.id)
    for record in others:
        if request.now - record.updated_at < _RECENT:
            parts = record_parts(record, request_chars=80, file_count=2, answer_chars=160)
            lines.append(f"Other work, {record_headline(record)}: {'; '.join(parts)}")
    return [one_line(line) for line in lines]


def choose_summary(request: Request, store: "SessionRecordStore", summarised: list[Session]) -> tuple[Session, str]:
    """Choose among sessions, given the latest first, the one whose summary to tell. Return it with a label, if any.

    One from another branch is taken only if there is no other. The label says so, or that work has been done since.
    """
    branch = request.snapshot.history.git.branch()
    for session in summarised[:_RECORDS_LOOKED_AT]:
        record = store.get(record_id(session.id), request.learned_since)
        if record is None or record.branch == branch:
            written_at = session.ended_at or session.started_at
            later = store.find_on_branch(branch, written_at, _RECORDS_LOOKED_AT)
            is_outdated = any(other.worked_at and written_at < other.worked_at <= request.now for other in later)
            return session, " [may be outdated: later work has changed the project]" if is_outdated else ""
    return summarised[0], " [on another branch]"


def build_related_block(
    request: Request,
    store: "SessionRecordStore",
    state: SessionState,
    message: str | None,
    reads: dict[str, tuple[int, int | None]],
) -> str:
    """Build the block that tells of a session with a like request, and of those that last changed what was read."""
    from postil.memory.features.learning.session_records import find_last_changes, find_similar_record

    told, lines = state.shown.sessions, []
    if message and (similar := find_similar_record(request, store, message[:MAX_REQUEST_CHARS], told)):
        lines.append(_format_similar(*similar))
        state.record_session_shown(similar[0].id)
    changes = [
        (path, record, names)
        for path, line_range in list(reads.items())[-_MAX_FILES_IN_STEP:]
        if len(state.shown.changing_sessions) < _MAX_TOLD
        for record, names in find_last_changes(request, store, path, line_range)
        if record.session != request.top_session and record.id not in state.shown.changing_sessions
    ]
    for path, record, names in changes[:_MAX_CHANGES_IN_STEP]:
        if record.id not in state.shown.changing_sessions and len(state.shown.changing_sessions) < _MAX_TOLD:
            lines.append(_format_change(path, record, names))
            state.record_change_shown(record.id)
    if not lines:
        return ""
    return build_block("sessions", _HEADING, [one_line(line) for line in lines], _BLOCK_CHARS, format_left_out)[0]


def _format_similar(record: SessionRecord, asked: str) -> str:
    parts = record_parts(replace(record, requests=[asked]), request_chars=240, file_count=4, answer_chars=300)
    return f"A similar request, {record_headline(record)}: {'; '.join(parts)}"


def _format_change(path: str, record: SessionRecord, names: list[str]) -> str:
    symbols = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
    asked = next((file.request for file in record.files if file.path == path), "")
    reason = f", when asked {quote(asked)}" if asked else ""
    return f"{one_line(symbols, 150)} in {one_line(path, 120)}: last changed by {record_headline(record)}{reason}"
