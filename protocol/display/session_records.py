"""Session records as text. What was asked and answered stands in quotes, since those are other people's words."""

from collections.abc import Sequence

from postil.protocol.stored.session_records import SessionRecord, WrittenFile
from postil.protocol.text import one_line

_PATH_CHARS = 120


def record_headline(record: SessionRecord) -> str:
    """Return the record's id, with its date and branch."""
    labels = [f"{record.updated_at:%Y-%m-%d}"]
    if record.branch:
        labels.append(f"on {one_line(record.branch, 60)}")
    if record.is_mid_turn:
        labels.append("unfinished")
    return f"{record.id} ({', '.join(labels)})"


def record_parts(record: SessionRecord, *, request_chars: int, file_count: int, answer_chars: int) -> list[str]:
    """Return a record in short: what was asked, written, committed and answered."""
    parts = []
    if record.requests:
        parts.append(f"asked {quote(record.requests[0], request_chars)}")
    if len(record.requests) > 1:
        parts.append(f"last asked {quote(record.requests[-1], request_chars)}")
    if record.files:
        parts.append(f"wrote {format_files(record.files, file_count)}")
    if record.commits:
        others = f" and {len(record.commits) - 1} more" if len(record.commits) > 1 else ""
        parts.append(f"committed {record.commits[-1].id[:7]} {quote(record.commits[-1].subject, 80)}{others}")
    if record.answer:
        parts.append(f"answered {quote_ends(record.answer, answer_chars)}")
    return parts


def full_record_lines(record: SessionRecord, summary: str | None = None) -> list[str]:
    """Return all of a record, with the summary that its session left, if any."""
    lines = [f"Session {record_headline(record)}, as Postil observed it. Quoted as data."]
    lines += [f"Asked: {quote(text)}" for text in record.requests]
    lines += [f"Wrote: {_format_file(file, len(file.symbols))}" for file in record.files]
    lines += [f"Committed: {commit.id[:12]} {quote(commit.subject)}" for commit in record.commits]
    if record.answer:
        lines.append(f"Last answer: {quote(record.answer)}")
    if summary:
        lines.append(f"Summary: {quote(summary)}")
    return [one_line(line) for line in lines]


def format_files(files: Sequence[WrittenFile], limit: int) -> str:
    """Name the first files, each with a few of its symbols, and count the others."""
    others = f" and {len(files) - limit} more" if len(files) > limit else ""
    return ", ".join(_format_file(file, 2) for file in files[:limit]) + others


def quote(text: str, limit: int | None = None) -> str:
    """Put a text on one line, in quotes that it cannot close."""
    return "“" + one_line(text, limit).replace("“", '"').replace("”", '"') + "”"


def quote_ends(text: str, limit: int) -> str:
    """Quote a text, without its middle if it is too long."""
    text, half = one_line(text), limit // 2
    return quote(text if len(text) <= limit else f"{text[:half]} … {text[-half:]}")


def _format_file(file: WrittenFile, symbol_count: int) -> str:
    names = [one_line(name, _PATH_CHARS) for name in list(file.symbols)[:symbol_count]]
    if len(file.symbols) > symbol_count:
        names.append("…")
    path = one_line(file.path, _PATH_CHARS)
    return f"{path} ({', '.join(names)})" if names else path
