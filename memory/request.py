"""What a handler is given besides its parameters."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from msgspec import Struct, field

from postil.memory.anchors.resolver import AnchorResolver
from postil.memory.notebook.recall_index import RecallIndex
from postil.memory.project import Project, Projects
from postil.protocol.calls import Caller, Job
from postil.protocol.settings import Settings
from postil.protocol.stored.notes import Author, Event

_MAX_DEPTH = 16


class Request(Struct, dict=True):
    project: Project
    caller: Caller
    settings: Settings
    job: Job
    projects: Projects
    now: datetime = field(default_factory=lambda: datetime.now(UTC))

    overlays: Mapping[str, bytes] = {}
    """An editor's open files, by path. Anchors are placed and found in these, not on the disk."""
    by_user: bool = False
    """The user typed this in an agent's session."""
    is_reflection: bool = False
    """What is written was inferred by the host's model."""
    one_shot: bool = False
    """The process ends with this call, so it queues what it observes and owns no session."""

    @property
    def author(self) -> Author:
        if self.is_reflection:
            return "reflection"
        if self.by_user:
            return "user"
        return "subagent" if self.caller.subagent else "agent" if self.caller.session else "user"

    @cached_property
    def anchors(self) -> AnchorResolver:
        return self.project.tracker.look(self.overlays)

    @cached_property
    def recall_index(self) -> RecallIndex:
        """The notes as they were when first asked for, so not for a call that changes them."""
        return self.project.recall_index.of(self.project.notebook.notes())

    @cached_property
    def bound_task(self) -> str | None:
        """A subagent works on its parent's task."""
        stores = self.project.notebook.open_existing() if self.caller.session else None
        state = stores[1].session(self.top_session or "") if stores else None
        return state.task if state else None

    @cached_property
    def top_session(self) -> str | None:
        """The caller's session or, for a subagent, the top-level one above it, if that is known."""
        if not self.caller.subagent:
            return self.caller.session
        stores = self.project.notebook.open_existing()
        session = self.caller.parent or self.caller.session
        for _ in range(_MAX_DEPTH):
            if not (stores and session and (state := stores[1].session(session))):
                break
            if not state.subagent:
                return session
            session = state.parent
        # A host that names no parent can only mean the one session that is open.
        others = stores[1].sessions() if stores and not self.caller.parent else []
        candidates = [state.id for state in others if not (state.subagent or state.ended_at)]
        return candidates[0] if len(candidates) == 1 else None

    def event(self, action: str, subject: str, reason: str = "", before: object = None, **detail: Any) -> Event:
        who: dict[str, Any] = {"author": self.author, "session": self.caller.session}
        return Event(at=self.now, action=action, subject=subject, reason=reason, before=before, detail=detail, **who)

    def log(self, events: Sequence[Event]) -> None:
        """Keep what was read or shown. It is not worth a failure, nor a store where there is none."""
        if stores := self.project.notebook.open_existing():
            stores[1].record(events)
