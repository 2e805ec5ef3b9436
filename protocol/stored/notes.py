"""A note, as stored and as shown. The stored form is the notes format: any change to it takes a new format."""

from datetime import datetime
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct, field

from postil.protocol.extracted.effects import Op
from postil.protocol.stored.anchors import Anchor, Location

Kind = Literal["lesson", "decision", "procedure", "fact", "goal", "rule"]
Status = Literal["draft", "active", "superseded", "invalidated", "archived"]
Scope = Literal["task", "project", "global"]
Basis = Literal["observed", "inferred", "verified"]
Author = Literal["user", "agent", "subagent", "reflection", "teammate"]
RuleKind = Literal["must", "never"]

Sentence = Annotated[str, Meta(max_length=10_000)]
Sentences = Annotated[list[Sentence], Meta(max_length=200)]
Names = Annotated[list[Annotated[str, Meta(min_length=1, max_length=1000)]], Meta(max_length=100)]


class NotePart(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """The base of the parts of a note that callers write. Unknown fields are refused."""


class Fact(NotePart):
    """Something that was observed, and where."""

    statement: Sentence
    source: Sentence = ""


class Hypothesis(NotePart):
    """A possible explanation, and whether it has been rejected or confirmed."""

    statement: Sentence
    status: Literal["open", "rejected", "confirmed"] = "open"


class Attempt(NotePart):
    """Something that was tried, and how it turned out."""

    action: Sentence
    outcome: Literal["failed", "partial", "succeeded"]
    why: Sentence = ""


class Evidence(NotePart):
    """What was seen, what was guessed and what was tried, kept apart."""

    symptoms: Sentences = []
    facts: Annotated[list[Fact], Meta(max_length=200)] = []
    hypotheses: Annotated[list[Hypothesis], Meta(max_length=200)] = []
    attempts: Annotated[list[Attempt], Meta(max_length=200)] = []
    changes: Sentences = []
    constraints: Sentences = []
    verification: Sentence = ""


class When(NotePart):
    """The conditions that fire a trigger. Any one of them is enough."""

    ops: Annotated[Names, Meta(description=f"What a call does: {', '.join(get_args(Op))}.")] = []
    writes: Annotated[Names, Meta(description="Globs of the paths that a call writes or deletes.")] = []
    intents: Annotated[Names, Meta(description="Phrases in the user's own words.")] = []
    commands: Annotated[Names, Meta(description="Programs or their first words: `npm run build`.")] = []


class Guard(NotePart):
    """The conditions that limit a trigger. All of them must pass, and none fires it."""

    paths: Names = []
    not_paths: Names = []
    hosts: Names = []
    tags: Names = []


class Trigger(NotePart):
    """When a note is shown without being searched for, and the mistake that it prevents."""

    when: When = field(default_factory=When)
    guard: Guard = field(default_factory=Guard)
    prevents: Sentence = ""


class NoteContent(Struct, kw_only=True):
    """The fields that a stored note and a shown note share."""

    id: str
    title: str
    body: str
    kind: Kind = "lesson"
    rule: RuleKind | None = None
    status: Status = "active"
    scope: Scope = "project"
    basis: Basis = "inferred"
    author: Author
    priority: int = 0
    confidence: float | None = None
    tags: list[str] = []
    steps: list[str] = []
    evidence: Evidence = field(default_factory=Evidence)
    trigger: Trigger | None = None
    related: list[str] = []
    supersedes: list[str] = []
    superseded_by: str | None = None
    tasks: list[str] = []
    """The ids of the tasks in which it has come up. A note of task scope belongs to the first."""
    proposed_global: bool = False
    sharing: Literal["accepted", "pending"] | None = None
    """Set while its file is in `.postil/notes/`. A pending note binds nothing, holds no call and briefs no one."""
    reinforced: int = 0
    editors: list[Author] = []
    """Who else has changed what it says."""
    session: str | None = None
    created_at: datetime
    updated_at: datetime
    expires_at: datetime | None = None
    revision: int = 1
    """The number of its version, from 1. While the note is shared it is a digest of the file instead."""
    metadata: dict[str, Any] = {}


class Note(NoteContent, kw_only=True, omit_defaults=True):
    """A note as it is stored. Readers share these objects, so one is never changed in place."""

    anchors: list[Anchor] = []

    @property
    def oldest_format(self) -> int:
        """The oldest format of notes files, shared notes and exports that can hold it."""
        has_commands = self.trigger and self.trigger.when.commands
        return 2 if has_commands or any(anchor.has_secondary_kind for anchor in self.anchors) else 1

    def has_expired(self, now: datetime) -> bool:
        """Whether it has an expiry time that has passed."""
        return self.expires_at is not None and self.expires_at <= now

    def is_live(self, now: datetime) -> bool:
        """Whether it is active and has not expired."""
        return self.status == "active" and not self.has_expired(now)


class NoteView(NoteContent, kw_only=True):
    """A note as callers see it, with its anchors located and its reads counted."""

    anchors: list[Location]
    expired: bool
    reads: int
    unmerged_branch: str | None = None
    """The branch on which a goal or decision was saved, if git does not show it as merged here."""


class Acceptance(Struct):
    """A record that one wording of a shared note was written or accepted here, so its rule or trigger binds."""

    id: str
    """A digest of that wording."""
    note: str
    at: datetime
    author: Author = "teammate"
    editors: list[Author] = []
    """These and `author` are kept here, as the file names neither and a checkout can bring this wording back."""


class Event(Struct, kw_only=True):
    """An entry in the history: who wrote, read or was shown what, and why."""

    at: datetime
    action: str
    subject: str
    """A note's id, a page's path or a query."""
    author: Author
    session: str | None = None
    reason: str = ""
    before: Any = None
    """What a change replaced: the note, or the page's text."""
    detail: dict[str, Any] = {}
