"""What a feature is given besides its parameters."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any

from msgspec import Struct, field
from msgspec.structs import replace

from postil.memory.anchors.resolver import AnchorResolver
from postil.memory.notebook.notebook import Notebook
from postil.memory.notebook.recall_index import RecallIndex
from postil.memory.project import Mode, Project, Projects
from postil.memory.workspace.files import WorkTree
from postil.memory.workspace.snapshot import Snapshot
from postil.protocol.calls import Caller, Job
from postil.protocol.settings import Settings
from postil.protocol.stored.notes import Author, Event
from postil.store.home import Home

if TYPE_CHECKING:
    from postil.store.learned.session_records import SessionRecordStore

_MAX_SUBAGENT_DEPTH = 16


class Request(Struct, dict=True):
    """One caller's request on one project.

    The project and the settings are resolved when it is made. The stores, the snapshot and the caller's task are
    resolved on first use, and then kept. A copy made with `replace` keeps the stores and resolves the rest again.
    """

    project: Project
    projects: Projects
    caller: Caller
    settings: Settings
    notebook: Notebook
    job: Job
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    overlays: Mapping[str, bytes] = {}
    """An editor's unsaved buffers, by path. The snapshot shows these in place of the disk."""
    by_user: bool = False
    """The user typed this in an agent's session."""
    is_reflection: bool = False
    """What is written was inferred by the host's model."""
    is_hook: bool = False
    """It answers a hook's event. The session is the host's, and outlives whichever process answers."""
    parse_deadline: float = float("inf")
    """When, by `time.monotonic`, a shell command counts as unread, so that a hook can still hold it in time."""

    @property
    def root(self) -> str:
        """The project's folder, as a real path."""
        return self.project.root

    @property
    def home(self) -> Home:
        """The folder of the user's state and settings."""
        return self.project.home

    @property
    def mode(self) -> Mode:
        """What kind of process is answering."""
        return self.project.mode

    @property
    def author(self) -> Author:
        """Who is recorded as having written what this request writes."""
        if self.is_reflection:
            return "reflection"
        if self.by_user:
            return "user"
        if self.caller.subagent:
            return "subagent"
        return "agent" if self.caller.session else "user"

    @cached_property
    def work_tree(self) -> WorkTree:
        """The project's files on the disk, without overlays or caching."""
        return WorkTree(self.root, self.settings.index)

    @cached_property
    def snapshot(self) -> Snapshot:
        """The project's files as this request sees them."""
        return Snapshot(self.work_tree, self.project.file_cache, self.project.pool, self.overlays)

    @cached_property
    def anchors(self) -> AnchorResolver:
        """What places and locates anchors in the snapshot."""
        return AnchorResolver(self.snapshot, self.project.indexer, self.project.anchor_cache)

    @cached_property
    def recall_index(self) -> RecallIndex:
        """The notes, grouped for recall. It does not show changes that this request makes later."""
        return self.notebook.recall_index()

    @cached_property
    def bound_task(self) -> str | None:
        """The id of the task that the caller is working on. A subagent works on its parent's."""
        if not (self.caller.session and self.top_session):
            return None
        state = self.notebook.sessions.load(self.top_session)
        return state.task if state else None

    @cached_property
    def top_session(self) -> str | None:
        """The caller's session or, for a subagent, the top-level one above it, if that is known."""
        if not self.caller.subagent:
            return self.caller.session
        session = self.caller.parent or self.caller.session
        for _ in range(_MAX_SUBAGENT_DEPTH):
            if not (session and (state := self.notebook.sessions.load(session))):
                break
            if not state.subagent:
                return session
            session = state.parent
        if self.caller.parent:
            return None
        # A host that names no parent can only mean the one session that is open.
        candidates = [state.id for state in self.notebook.sessions.all() if not (state.subagent or state.ended_at)]
        return candidates[0] if len(candidates) == 1 else None

    @property
    def learned_since(self) -> datetime:
        """What was learned and last seen before this time has expired."""
        return self.now - timedelta(days=self.settings.learning.days)

    @property
    def session_records(self) -> "SessionRecordStore | None":
        """The records to read. It is None if there are none, and for an agent while `learning.enabled` is off."""
        stores = self.notebook.open_existing() if self.settings.learning.enabled or self.author == "user" else None
        return stores.session_records if stores and stores.has_learned else None

    def lock_session_file(self) -> AbstractContextManager[None]:
        """Keep other processes and requests from changing the caller's session, its parent and its subagents."""
        return self.notebook.sessions.holding_file_lock(self.home, self.caller.parent or self.caller.session or "")

    def for_background(self) -> "Request":
        """Return a copy for work that outlives this request, with stores and a snapshot of its own."""
        return replace(self, notebook=self.project.open_notebook(self.settings))

    def event(self, action: str, subject: str, reason: str = "", before: object = None, **detail: Any) -> Event:
        """Make a history event by this request's author, at its time."""
        who: dict[str, Any] = {"author": self.author, "session": self.caller.session}
        return Event(at=self.now, action=action, subject=subject, reason=reason, before=before, detail=detail, **who)

    def log(self, events: Sequence[Event]) -> None:
        """Record what was read or shown. That is not worth a failure, nor making a store where there is none."""
        if stores := self.notebook.open_existing():
            stores.activity.record(events)
