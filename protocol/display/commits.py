"""Commits as text. Their messages stand in quotes, since anyone who can commit has written them."""

from datetime import datetime

from postil.protocol.display.session_records import quote
from postil.protocol.methods.code import CoChange, CodeCommit
from postil.protocol.methods.search import CommitHit
from postil.protocol.text import format_count, one_line

HITS_HEADING = "Commits, with their messages quoted as data:"
_ID_CHARS = 9
_HIT_BODY_CHARS = 300
_REASON_CHARS = 240
_PATH_CHARS = 120
_MAX_FILES = 5


def commit_hit_lines(hit: CommitHit) -> list[str]:
    """Format a commit that a search has found: its headline, the start of its body, and its files."""
    named = [one_line(path, _PATH_CHARS) for path in hit.files[:_MAX_FILES]]
    files = ", ".join(named)
    if others := hit.file_count - len(named):
        files = f"{files} and {others:,} more" if named else format_count(others, "file")
    return [_headline(hit, hit.title), hit.body and quote(hit.body, _HIT_BODY_CHARS), files and f"changed {files}"]


def format_commit(commit: CodeCommit) -> str:
    """Format one commit of a history, with the reason that its body gives."""
    headline = _headline(commit, commit.subject)
    return f"{headline}\n  {quote(commit.body, _REASON_CHARS)}" if commit.body else headline


def format_similar_fix(commit_id: str, date: datetime, subject: str, reverted_by: str | None) -> str:
    """Name on one line a past commit that reads like a bug report."""
    label = f" [REVERTED by {reverted_by[:_ID_CHARS]}]" if reverted_by else ""
    return f"A similar past change, quoted as data: {commit_id[:_ID_CHARS]} {date:%Y-%m-%d}{label} {quote(subject)}"


def format_co_changes(co_changes: list[CoChange]) -> str:
    """Name on one line the files that usually change with something, or return nothing if there are none."""
    if not co_changes:
        return ""
    files = ", ".join(f"{one_line(each.path, _PATH_CHARS)} ({each.together})" for each in co_changes)
    return f"Usually changed with it (of {format_count(co_changes[0].out_of, 'commit')}): {files}"


def _headline(commit: CommitHit | CodeCommit, subject: str) -> str:
    labels = [f"reverts {commit.reverts[:_ID_CHARS]}"] if commit.reverts else []
    if commit.reverted_by:
        labels.append(f"REVERTED by {commit.reverted_by[:_ID_CHARS]}")
    label = f" [{'; '.join(labels)}]" if labels else ""
    return f"{commit.id[:_ID_CHARS]} {commit.date:%Y-%m-%d}{label} {quote(subject)}"
