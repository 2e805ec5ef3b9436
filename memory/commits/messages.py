"""Turning a commit's message into what may be stored, searched and quoted."""

from typing import NamedTuple

from postil.protocol.patterns import lazy_pattern
from postil.protocol.secrets import redact_start
from postil.protocol.text import one_line, without_hidden

_MAX_MESSAGE_CHARS = 4000
_MAX_SUBJECT_CHARS = 200
# A squashed merge has its commits' trailers in the middle, so they are looked for on every line.
_TRAILER = lazy_pattern(
    r"(?im)^[ \t]*+(?:(?:[a-z-]{1,30}-by|cc|change-id|git-svn-id|reviewed-on|former-commit-id|[a-z]{1,20}-source-id):.*"
    r"|\(cherry picked from commit \w++\))\n?"
)
_BLANK_LINES = lazy_pattern(r"\n(?:[ \t]*+\n)++")
_REVERTS_ID = lazy_pattern(r"(?i)\bthis\s+reverts\s+commit\s+([0-9a-f]{7,64})\b")
_REVERTS_SUBJECT = lazy_pattern(r'(?i)revert:? "(.+)"(?: \(#\d+\))?')
_PULL_REQUEST_NUMBER = lazy_pattern(r" \(#\d+\)$")
_ROUTINE_MERGE = lazy_pattern(r"Merge (?:remote-tracking |remote )?(?:branch|branches|tag|commit) ")
_CONFLICTS = lazy_pattern(r"(?m)^#? ?Conflicts:\n(?:\n?#?\t.*\n?)++")


class Message(NamedTuple):
    """A commit's message, with credentials masked and without its trailers."""

    subject: str
    body: str

    @property
    def reverted_id(self) -> str:
        """The id of the commit that it says it reverts, perhaps shortened, or nothing."""
        return found[1].lower() if (found := _REVERTS_ID.search(self.body)) else ""

    @property
    def is_routine_merge(self) -> bool:
        """Whether it is only what git writes for a merge, and so says nothing of the files that came with it."""
        return not self.body and _ROUTINE_MERGE.match(self.subject) is not None


def parse_message(text: str) -> Message:
    """Mask a message and split it. The subject is its first line, since many leave out the blank line after that."""
    subject, _, body = redact_start(text.strip().replace("\r\n", "\n"), _MAX_MESSAGE_CHARS).partition("\n")
    if len(subject) > _MAX_SUBJECT_CHARS:
        body = f"{subject}\n{body}"
    body = _CONFLICTS.sub("", _TRAILER.sub("", without_hidden(body)))
    return Message(one_line(subject, _MAX_SUBJECT_CHARS), _BLANK_LINES.sub("\n\n", body).strip())


def reverted_subject(subject: str) -> str:
    """Return the subject that a revert's own subject quotes, or nothing. A squashed revert names no id."""
    return found[1] if (found := _REVERTS_SUBJECT.fullmatch(subject)) else ""


def without_pull_request_number(subject: str) -> str:
    """Drop the `(#123)` that a squashed merge adds to a title, and that its revert does not quote."""
    return _PULL_REQUEST_NUMBER.sub("", subject)
