"""A session's working state, as the activity file keeps it."""

from datetime import datetime

from msgspec import Struct

from postil.protocol.stored.tasks import Step, Touched


class Owner(Struct, frozen=True):
    """The process that serves a session. Its start time tells it from a later one with the same id."""

    machine: str
    pid: int
    started: float


class Shown(Struct):
    """What is in the model's context. A compaction empties it."""

    notes: dict[str, int] = {}
    """Each with a digest of its text, since an edited note is worth showing again."""
    margin: set[str] = set()
    briefing: bool = False
    system: int = 0
    pages: int = 0
    own_pages: bool = False
    """The model has edited a page itself since the human last spoke."""
    card: int = 0
    settled_message: int = 0
    """The human message for which recall has nothing more to say."""
    unsent: dict[str, str] = {}
    """Blocks, or the rest of them, that a host's size limit has put off to the next steps."""


class SessionState(Struct, kw_only=True):
    id: str
    parent: str | None = None
    subagent: bool = False
    owner: Owner | None = None
    started_at: datetime
    heartbeat: datetime
    ended_at: datetime | None = None
    reads: int = 0
    writes: int = 0

    task: str | None = None
    opening: str = ""
    """The start of the first human message, to title a task by."""
    files: list[Touched] = []
    """Touched, but in no task yet."""
    due_steps: list[Step] | None = None
    is_behind: bool = False
    """Another process held the notes when those two were to be written to the task."""
    resumed: bool = False
    own_todos: bool = False
    """The model has written the task's steps itself since the human last spoke."""

    has_worked: bool = False
    """Since its last summary."""
    has_summary: bool = False
    reminders: int = 0

    step: int = 0
    message: int = 0
    waiting_message: str = ""
    """A human message that the host allowed no answer to."""
    last_recall_step: int | None = None
    word_notes: int = 0
    word_chars: int = 0
    deferred: dict[str, str] = {}
    """Triggered notes that did not fit their step, and why each was triggered."""
    held: list[int] = []
    """Digests of the calls that were stopped and have not been retried."""
    unread: set[str] = set()
    """Notes that held a call in this step. The model has not seen them yet, so they hold the step's other calls too."""
    just_read: list[str] = []
    logged: set[str] = set()
    """The losers already logged for this message."""
    shown: Shown
