"""Session records, as they are stored and exported. A new field needs a default."""

from datetime import datetime

from msgspec import Struct
from xxhash import xxh3_64_hexdigest

ID_PREFIX = "s-"


class WrittenFile(Struct):
    """A file that a session wrote."""

    path: str
    symbols: dict[str, str] = {}
    """By qualified name: a hash of each symbol that the session is known to have changed, as it left it."""
    request: str = ""
    """The start of what the session had last been asked when it wrote the file."""


class RecordedCommit(Struct, frozen=True):
    """A commit that a session made."""

    id: str
    subject: str


class SessionRecord(Struct, kw_only=True):
    """What one top-level session was asked and did, with its subagents. Credentials in its texts are masked."""

    id: str
    """It follows from `session`, as `record_id` says."""
    session: str
    started_at: datetime
    updated_at: datetime
    branch: str | None = None
    requests: list[str] = []
    """The first request and the latest few, the oldest first."""
    files: list[WrittenFile] = []
    """The one last written first."""
    commits: list[RecordedCommit] = []
    """The oldest first."""
    answer: str = ""
    """How its last turn of work ended."""
    worked_at: datetime | None = None
    """When it last wrote a file or made a commit."""
    is_mid_turn: bool = False
    """It has worked since it last ended a turn: it is still running, or was cut short."""


def record_id(session: str) -> str:
    """Return the id of the record of the session that a host knows by this id."""
    return ID_PREFIX + xxh3_64_hexdigest(session.encode(errors="replace"))[:10]
