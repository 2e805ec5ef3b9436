"""Pitfalls and session records in full, for the user. Each text in them is held to one line, being other people's."""

from collections.abc import Iterator

from postil.protocol.display.pitfalls import format_advice
from postil.protocol.stored.pitfalls import Pitfall, Sighting
from postil.protocol.stored.session_records import SessionRecord, WrittenFile
from postil.protocol.text import one_line

_LABEL_CHARS = 200


def label_item(item: Pitfall | SessionRecord) -> str:
    """Name an item in one line: a pitfall by its advice, and a record by its first request."""
    if isinstance(item, Pitfall):
        return one_line(format_advice(item), _LABEL_CHARS)
    return one_line("".join(item.requests[:1]), _LABEL_CHARS) or f"The session of {item.started_at:%Y-%m-%d}"


def sighting_lines(sighting: Sighting, limit: int | None = None) -> Iterator[str]:
    """Yield what failed, its error and what worked, each cut to `limit` characters."""
    yield f"Failed: {one_line(sighting.failed, limit)}"
    yield from (f"Error: {one_line(line, limit)}" for line in sighting.error)
    yield f"Worked: {one_line(sighting.worked, limit)}"


def record_lines(record: SessionRecord, limit: int | None = None) -> Iterator[str]:
    """Yield what a session was asked, wrote, committed and answered, each cut to `limit` characters."""
    parts = {
        "Branch": [record.branch or ""],
        "Asked": record.requests,
        "Wrote": [", ".join(map(_format_file, record.files))],
        "Committed": [f"{commit.id[:7]} {commit.subject}" for commit in record.commits],
        "Answered": [record.answer],
    }
    yield from (f"{label}: {one_line(text, limit)}" for label, texts in parts.items() for text in texts if text)


def _format_file(file: WrittenFile) -> str:
    return f"{file.path} ({', '.join(file.symbols)})" if file.symbols else file.path
