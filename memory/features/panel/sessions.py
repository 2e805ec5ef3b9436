"""The handler of `panel/sessions`, which lists sessions with their summaries and their records."""

import sys
from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import asdict

from postil.memory.features.learning.inventory import read_inventory_or_warn
from postil.memory.features.sessions.lifecycle import list_sessions
from postil.memory.request import Request
from postil.protocol.display.learned import record_lines
from postil.protocol.methods.learned import SessionEntries, SessionEntry, SessionPage
from postil.protocol.methods.sessions import SessionQuery
from postil.protocol.text import one_line

_LINE_CHARS = 200


def list_session_entries(request: Request, params: SessionPage) -> SessionEntries:
    """List the latest sessions. A record outlives its session's state, and may then be all that is known of it."""
    sessions = list_sessions(request, SessionQuery(sys.maxsize)).sessions
    by_id = {session.id: SessionEntry(**asdict(session)) for session in sessions}
    for record in read_inventory_or_warn(request).records:
        bare = SessionEntry(id=record.session, started_at=record.started_at, ended_at=record.updated_at)
        by_id.setdefault(record.session, bare).record = record
    entries = sorted(by_id.values(), key=_last_active_at, reverse=True)[params.offset :]
    shown, more = entries[: params.limit], len(entries[params.limit :])
    lines = [line for entry in shown for line in _entry_lines(entry)]
    if more:
        lines.append(f"And {more:,} more, from --offset {params.offset + params.limit}.")
    empty = "There are no more sessions." if by_id else "No agent has worked here yet."
    return SessionEntries(sessions=shown, more=more, text="\n".join(lines) or empty)


def _last_active_at(entry: SessionEntry) -> datetime:
    return max(entry.started_at, entry.record.updated_at) if entry.record else entry.started_at


def _entry_lines(entry: SessionEntry) -> Iterator[str]:
    record = entry.record
    remarks = [f"record {record.id}"] if record else []
    if not entry.ended_at:
        remarks.append("open")
    elif record and record.is_mid_turn:
        remarks.append("cut short")
    yield ", ".join([f"{entry.started_at:%Y-%m-%d %H:%M}Z {one_line(entry.id, 60)}", *remarks])
    if entry.summary:
        yield f"  Summary: {one_line(entry.summary, 2 * _LINE_CHARS)}"
    if record:
        yield from (f"  {line}" for line in record_lines(record, _LINE_CHARS))
    elif entry.ended_at and not entry.summary:
        yield "  No record of its work was kept."
