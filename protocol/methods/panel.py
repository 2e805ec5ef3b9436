"""The `panel/*` operations, which change with the panel and are not public."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from postil.protocol.calls import Operation, Params, Result
from postil.protocol.methods.notes import Revise
from postil.protocol.methods.pages import PageResult, PageScope
from postil.protocol.methods.search import NoteHit, QueryMemory
from postil.protocol.methods.sessions import Nothing
from postil.protocol.stored.anchors import Location
from postil.protocol.stored.notes import Event, NoteView, RuleKind
from postil.protocol.stored.tasks import Step, Task

MAX_IMPORT_BYTES = 2_900_000
"""The most that fits in one HTTP request as Base64."""


class Queue(Struct):
    """The notes that await one kind of review: how many there are, and the first of them."""

    total: int
    first: list[str]
    """Their ids, the most important first."""


class Overview(Struct):
    """The result of `panel/overview`."""

    root: str
    store: str | None
    """The id of the project's stores. None until something has been stored."""
    notes: int
    rules: int
    doubtful: Queue
    """Notes whose code has changed or gone."""
    undecided: Queue
    """Drafts, notes proposed as global, and shared notes that are neither accepted nor declined."""
    rules_text: str
    """The rules, as they are put into a prompt."""
    tasks: dict[str, str]
    """Titles by id."""
    problems: dict[str, str]
    """Why a shared note is left out, by its path."""
    stamp: str
    """A value that changes with any note, with the place or state of any anchor, and with code that is in doubt."""


class NoteQuery(Params):
    """The parameters of `panel/note`."""

    id: str


class CodeLine(Struct):
    """A line on one side of a comparison."""

    text: str
    differs: bool
    is_folded: bool
    """Whether it is far enough from any change to be hidden at first."""


class Comparison(Struct):
    """An anchor's code as it was in the baseline and as it is now."""

    anchor: Location
    before: list[CodeLine]
    now: list[CodeLine]
    is_cut: bool
    """Whether only the start of the earlier code is known, so that a change beyond it is not marked."""


class NoteDetail(Struct):
    """The result of `panel/note` and of `panel/revise`."""

    note: NoteView
    version: str
    """The version of the note, then a colon and the version of the code in `comparisons`."""
    comparisons: list[Comparison]
    history: list[Event]
    """The newest first."""
    earlier_events: int
    """How many older events are not in `history`."""
    file: str | None
    """The path of its shared file."""
    file_problem: str | None
    """Why that file cannot be read. The note is then its private copy, which the file will hide once it is mended."""
    hidden_edit: NoteView | None
    """The note as it was edited here, if its shared file was away then or has since lost the edit."""
    is_declined: bool
    trigger_faults: list[str]


class SeenNote(Params):
    """The parameters of `panel/delete` and `panel/decline`: a note, and the version that the user was looking at."""

    id: str
    version: str


class Deleted(Struct):
    """The result of `panel/delete`: where the note's text still is."""

    backups: list[str]
    busy_files: list[str]
    """The files that could not be cleared of it yet, because another program is reading them."""


class PageMatch(Struct):
    """A page that a search found, with the text that matched."""

    path: str
    scope: PageScope
    excerpt: str


class Findings(Struct):
    """The result of `panel/search`."""

    hits: list[NoteHit]
    total: int | None
    """How many notes a listing has in all. A search has no total."""
    pages: list[PageMatch]


class ReviseSeen(Params):
    """The parameters of `panel/revise`: a change, and the version of the note that the user was looking at."""

    version: str
    change: Revise
    """An edit's `files` and `symbols` add anchors, since together they cannot spell every set that a note may have."""
    dropped_anchors: list[int] = []
    """For an edit, the positions of the anchors to remove."""
    confirms: bool = False
    """Whether a confirmation follows the edit."""


class SavePage(Params):
    """The parameters of `panel/save_page`."""

    path: str
    scope: PageScope
    was: str
    """The text that the edit began from."""
    text: str | None
    """Null deletes the page."""


class RecallQuery(Params):
    """The parameters of `panel/recalls`."""

    outcome: Literal["all", "shown", "withheld"] = "all"
    about: Annotated[str, Meta(max_length=500)] = ""
    """Parts of a title or an id."""
    session: str = ""
    limit: Annotated[int, Meta(ge=1, le=5000)] = 100


class RecallLog(Struct):
    """The result of `panel/recalls`: the events, and the titles of their notes by id."""

    events: list[Event]
    titles: dict[str, str]
    learned: dict[str, str]
    """What to call each pitfall and session record among the subjects, by id."""
    sessions: list[str]
    """Every session in the log, the latest first."""


class ImportFile(Params):
    """The parameters of `panel/import`."""

    name: Annotated[str, Meta(min_length=1, max_length=255)]
    """Only a label: nothing is opened by it. An export's ends in `.json`."""
    content: Annotated[bytes, Meta(max_length=MAX_IMPORT_BYTES)]
    """The file's bytes, sent as Base64, so that its encoding is detected like that of any other file."""
    dry_run: bool = False


class ImportedRule(Struct):
    """A rule that an import adds, as every prompt will carry it."""

    rule: RuleKind
    text: str
    place: str
    """Where the source has it, such as `AGENTS.md:12`."""


class Imported(Struct):
    """The result of `panel/import`."""

    notes: int
    rules: int
    known: int
    skipped: list[str]
    new_rules: list[ImportedRule]
    others: dict[str, int]
    """How many items of each other kind are new, by a singular noun such as `task` or `session record`."""
    id: str | None
    """What `panel/undo_import` takes. Null if nothing was written."""


class UndoImport(Params):
    """The parameters of `panel/undo_import`."""

    id: str | None = None
    """By default, the project's latest import that has not been undone."""
    dry_run: bool = False


class ImportUndone(Struct):
    """The result of `panel/undo_import`."""

    id: str
    sources: list[str]
    removed: dict[str, int]
    """How many items of each kind, by a singular noun such as `rule`."""
    kept: list[str]
    """The items that stay, because they have changed since the import."""


class Export(Params):
    """The parameters of `panel/export`."""

    format: Literal["json", "markdown"] = "json"
    with_global: bool = False


class ChangeSettings(Params):
    """The parameters of `panel/settings`."""

    changes: dict[str, Any] = {}
    """The new values, by `table.key`. With none, the settings are only read."""


class PanelSettings(Struct):
    """The result of `panel/settings`."""

    values: dict[str, Any]
    file: str
    home: str


class TaskChange(Params):
    """The parameters of `panel/tasks`."""

    session: Annotated[str, Meta(min_length=1, max_length=500)]
    action: Literal["list", "select", "rename", "archive", "unbind", "steps"] = "list"
    id: str | None = None
    title: Annotated[str, Meta(max_length=200)] | None = None
    steps: Annotated[list[Step], Meta(max_length=500)] = []
    was: list[Step] = []
    """The steps that the edit began from."""


class TaskBoard(Struct):
    """The result of `panel/tasks`."""

    bound: str | None
    tasks: list[Task]
    more: int
    todos: list[Step] | None = None
    """If not null, the host replaces its todo list with this."""


PANEL_OVERVIEW = Operation("panel/overview", Nothing, Overview, "user", "Counts, and what awaits review.")
PANEL_NOTE = Operation("panel/note", NoteQuery, NoteDetail, "user", "A note, not counted as a read.")
PANEL_REVISE = Operation(
    "panel/revise", ReviseSeen, NoteDetail, "user", "Revise a note if it is as seen.", saves_text=True
)
PANEL_DELETE = Operation("panel/delete", SeenNote, Deleted, "user", "Delete a note if it is as seen.")
PANEL_DECLINE = Operation("panel/decline", SeenNote, NoteDetail, "user", "Stop asking about a teammate's note.")
PANEL_SEARCH = Operation("panel/search", QueryMemory, Findings, "user", "Find notes, rules and pages.")
PANEL_SAVE_PAGE = Operation("panel/save_page", SavePage, PageResult, "user", "Rewrite a page if it is as seen.")
PANEL_RECALLS = Operation("panel/recalls", RecallQuery, RecallLog, "user", "The latest recalls and losers.")
PANEL_IMPORT = Operation("panel/import", ImportFile, Imported, "user", "Import instructions, or restore an export.")
PANEL_UNDO_IMPORT = Operation("panel/undo_import", UndoImport, ImportUndone, "user", "Undo an import as a whole.")
PANEL_EXPORT = Operation("panel/export", Export, Result, "user", "An export, as text.")
PANEL_SETTINGS = Operation(
    "panel/settings",
    ChangeSettings,
    PanelSettings,
    "user",
    "Read or change settings. It needs no project.",
    needs_project=False,
)
PANEL_TASKS = Operation(
    "panel/tasks", TaskChange, TaskBoard, "user", "List or change a session's tasks.", saves_text=True, needs_host=True
)
