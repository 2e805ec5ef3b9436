"""The operations on notes and rules."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from postil.protocol.calls import MAY_BE_EMPTY, Operation, Params, Result
from postil.protocol.methods.pages import Page, PageScope
from postil.protocol.stored.notes import (
    Attempt,
    Basis,
    Event,
    Evidence,
    Fact,
    Hypothesis,
    Kind,
    Names,
    NotePart,
    NoteView,
    RuleKind,
    Scope,
    Sentence,
    Sentences,
    Trigger,
)
from postil.protocol.stored.session_records import SessionRecord

MAX_BODY_CHARS = 100_000
Title = Annotated[str, Meta(max_length=500)]
Body = Annotated[str, Meta(max_length=MAX_BODY_CHARS)]
Reason = Annotated[str, Meta(max_length=2000)]


DeprecatedNames = Annotated[Names, Meta(extra_json_schema={"deprecated": True})]


class GivenTrigger(Trigger):
    """A trigger as a caller gives it. It also takes the deprecated keys, which count only if there is no `when`."""

    keywords: DeprecatedNames = []
    symbols: DeprecatedNames = []
    actions: DeprecatedNames = []
    paths: DeprecatedNames = []
    scope: DeprecatedNames = []


class NoteFields(Params, kw_only=True):
    """The fields that `remember` sets and `revise_memory` replaces."""

    kind: Annotated[Kind | None, Meta(description="A lesson by default.")] = None
    files: Annotated[Names | None, Meta(description="Code it is about: `a.py`, or a line, as `a.py:42`.")] = None
    symbols: Annotated[Names | None, Meta(description="Symbols it is about.")] = None
    tags: Names | None = None
    basis: Annotated[Basis | None, Meta(description="`verified` needs `evidence.verification`.")] = None
    evidence: Annotated[Evidence | None, Meta(description="Record exact errors and failed attempts.")] = None
    steps: Annotated[Sentences | None, Meta(description="A procedure's steps, in order.")] = None
    trigger: Annotated[GivenTrigger | None, Meta(description="When it must be shown.")] = None
    priority: Annotated[int, Meta(ge=0, le=3, description="2 and 3 never expire by default.")] | None = None
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None
    related: Annotated[Names | None, Meta(description="Ids of related notes.")] = None
    expires_at: Annotated[str | None, Meta(description="An ISO date or time, or `never`.")] = None


class Remember(NoteFields, kw_only=True):
    """The parameters of `remember`."""

    title: Annotated[Title, Meta(description="One line that states the conclusion.")]
    body: Annotated[Body, Meta(description="The cause, and what to do about it.")]
    scope: Annotated[Scope, Meta(description="`global` from an agent is proposed to the user.")] = "project"
    task: Annotated[str | None, Meta(description="The task it came from; the session's by default.")] = None
    draft: Annotated[bool, Meta(description="Keep it out of recall until it is confirmed.")] = False
    supersedes: Annotated[Names, Meta(description="Ids of notes that this one replaces.")] = []


class Saved(Result):
    """The result of `remember` and of `add_rule`."""

    id: str
    action: Literal["created", "merged", "reinforced"]
    similar: list[str]
    archived: list[str] = []
    """The notes that were archived to make room for it, if the user has set a cap."""


class AddRule(Params):
    """The parameters of `add_rule`."""

    kind: RuleKind
    text: Annotated[str, Meta(max_length=MAX_BODY_CHARS)]


class ReadMemory(Params):
    """The parameters of `read_memory`."""

    ref: Annotated[str, Meta(min_length=1, description="A note's id or exact title, a session's id, or a page's path.")]
    scope: Annotated[PageScope | None, Meta(description="For a page that is both the project's and global.")] = None
    history: Annotated[bool, Meta(description="Add who changed it, when and why, with the earlier text.")] = False


class Reading(Result):
    """The result of `read_memory`: a note, a page or a session record, and its history if that was asked for."""

    note: NoteView | None = None
    page: Page | None = None
    session: SessionRecord | None = None
    history: list[Event] = []


Action = Literal[
    "edit", "confirm", "supersede", "invalidate", "promote", "demote", "archive", "restore", "undo", "share", "accept"
]


class EvidenceEdit(NotePart):
    """Evidence as a revision gives it. A part that is left out differs from one that is empty."""

    symptoms: Sentences | UnsetType = UNSET
    facts: Annotated[list[Fact], Meta(max_length=200)] | UnsetType = UNSET
    hypotheses: Annotated[list[Hypothesis], Meta(max_length=200)] | UnsetType = UNSET
    attempts: Annotated[list[Attempt], Meta(max_length=200)] | UnsetType = UNSET
    changes: Sentences | UnsetType = UNSET
    constraints: Sentences | UnsetType = UNSET
    verification: Annotated[Sentence, MAY_BE_EMPTY] | UnsetType = UNSET


class Revise(NoteFields, kw_only=True):
    """The parameters of `revise_memory`."""

    evidence: Annotated[EvidenceEdit | None, Meta(description="edit: only what is new.")] = None  # type: ignore[assignment]
    id: str
    action: Annotated[
        Action,
        Meta(
            description="edit: replace the fields given. confirm: it is still true of the code. "
            "supersede: give `replacement`, or a new `body`. invalidate: it is wrong. "
            "promote, demote: change its scope. Of the rest, agents may only archive."
        ),
    ]
    reason: Reason = ""
    title: Title | None = None
    body: Annotated[Body | None, MAY_BE_EMPTY] = None
    rule: Annotated[RuleKind | None, Meta(description="edit: for a rule, whether it is must or never.")] = None
    replacement: Annotated[str | None, Meta(description="Another note's id.")] = None
    task: Annotated[str | None, Meta(description="demote: the task to move it to.")] = None
    revision: Annotated[int | None, Meta(description="Refuse if the note is no longer at this revision.")] = None


class Revised(Result):
    """The result of `revise_memory`."""

    note: NoteView
    replacement: str | None = None


class Forget(Params):
    """The parameters of `forget`."""

    ids: Names = []
    query: Annotated[str, Meta(description="In place of ids. If several notes match, they are only listed.")] = ""
    reason: Reason = ""
    purge: Annotated[
        bool,
        Meta(
            description="Delete permanently, history included. Agents may purge only agents' inactive notes: "
            "those in `ids`, or with neither `ids` nor `query` the 50 oldest."
        ),
    ] = False


class Forgotten(Result):
    """The result of `forget`."""

    archived: list[str] = []
    deleted: list[str] = []
    candidates: list[str] = []
    backups: list[str] = []
    """Backups that still hold a deleted note."""


class AuditQuery(Params):
    """The parameters of `memory_audit`."""

    ref: Annotated[str | None, Meta(description="Only this note's id or page's path.")] = None
    action: Annotated[str | None, Meta(description="Only this action, such as create, edit, read or recall.")] = None
    session: str | None = None
    limit: Annotated[int, Meta(ge=1, le=5000)] = 50


class Audit(Result):
    """The result of `memory_audit`."""

    events: list[Event]


READ_MEMORY = Operation(
    "read_memory",
    ReadMemory,
    Reading,
    "agent",
    "Read one note in full, with its evidence and what has changed in its code, or one page.",
    core_params=("ref",),
    read_only=True,
    counts_as="read",
    quick=True,
)
REMEMBER = Operation(
    "remember",
    Remember,
    Saved,
    "agent",
    "Save a conclusion that a later session would need: a cause and its fix, a decision and its reason, a procedure. "
    "Tie it to its code with files or symbols, and it follows that code. Never save credentials.",
    core_params=(
        "title",
        "body",
        "kind",
        "files",
        "symbols",
        "evidence.symptoms",
        "evidence.attempts",
        "trigger.when",
    ),
    saves_text=True,
    counts_as="write",
)
REVISE_MEMORY = Operation(
    "revise_memory",
    Revise,
    Revised,
    "agent",
    "Correct a note instead of saving a second one, or confirm that it is still true after its code changed.",
    core_params=("id", "action", "reason", "title", "body", "files", "replacement"),
    saves_text=True,
    counts_as="write",
)
FORGET = Operation(
    "forget",
    Forget,
    Forgotten,
    "agent",
    "Archive notes or rules that no longer matter.",
    core_params=("ids", "reason"),
    destructive=True,
    saves_text=True,
    counts_as="write",
)
ADD_RULE = Operation(
    "add_rule",
    AddRule,
    Saved,
    "agent",
    "Add a rule for every later request in this project. Only for a lasting must or never from the user.",
    saves_text=True,
    counts_as="write",
)
MEMORY_AUDIT = Operation(
    "memory_audit",
    AuditQuery,
    Audit,
    "agent",
    "List who wrote, read or was shown each note, and which notes were not shown, with the reasons.",
    toolset="full",
    read_only=True,
)
