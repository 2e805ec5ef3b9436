"""Every operation, declared once. Dispatch, tool schemas and the reference page derive from this."""

from types import NoneType
from typing import Any

from postil.protocol.calls import Operation, Result
from postil.protocol.methods import panel
from postil.protocol.methods.host_model import Completion, PromptQuery, Prompts
from postil.protocol.methods.hosts import CommandResult, Toolbox, ToolQuery, TypedCommand
from postil.protocol.methods.indexing import IndexPath, IndexReport, Observed, Status, StatusQuery
from postil.protocol.methods.layers import Embed, Embedded
from postil.protocol.methods.notes import (
    AddRule,
    Audit,
    AuditQuery,
    Forget,
    Forgotten,
    Reading,
    ReadMemory,
    Remember,
    Revise,
    Revised,
    Saved,
)
from postil.protocol.methods.pages import EditPage, PageResult
from postil.protocol.methods.search import Answer, QueryMemory
from postil.protocol.methods.sessions import (
    Context,
    ContextQuery,
    EndSession,
    Nothing,
    SessionEnded,
    SessionQuery,
    Sessions,
    Todos,
    TurnEnded,
)
from postil.protocol.methods.tasks import ManageTask, TaskResult

QUERY_MEMORY = Operation(
    "query_memory",
    QueryMemory,
    Answer,
    "agent",
    "Search this project's memory: code symbols, documents, notes, rules and pages. Each path:line has just been "
    "checked against the disk. Search before you explore, and before you retry something that failed.",
)
READ_MEMORY = Operation(
    "read_memory",
    ReadMemory,
    Reading,
    "agent",
    "Read one note in full, with its evidence and what has changed in its code, or one page.",
)
REMEMBER = Operation(
    "remember",
    Remember,
    Saved,
    "agent",
    "Save a conclusion that a later session would need: a cause and its fix, a decision and its reason, a procedure. "
    "Tie it to its code with files or symbols, and it follows that code. Never save credentials.",
    saves_text=True,
)
REVISE_MEMORY = Operation(
    "revise_memory",
    Revise,
    Revised,
    "agent",
    "Correct a note instead of saving a second one, or confirm that it still holds after its code has changed. "
    "The earlier text is kept.",
    saves_text=True,
)
FORGET = Operation(
    "forget", Forget, Forgotten, "agent", "Archive notes or rules that no longer matter.", saves_text=True
)
ADD_RULE = Operation(
    "add_rule",
    AddRule,
    Saved,
    "agent",
    "Add a rule that binds every later request in this project. Only for a lasting must or never from the user.",
    saves_text=True,
)
EDIT_MEMORY_PAGE = Operation(
    "edit_memory_page",
    EditPage,
    PageResult,
    "agent",
    "View or edit this project's private Markdown pages, which people edit too. Top-level pages are shown in every "
    "session, MEMORY.md first, so keep that a short index and put details in subfolders.",
    saves_text=True,
)
INDEX_PATH = Operation(
    "index_path",
    IndexPath,
    IndexReport,
    "agent",
    "Index a file or folder of this project, so that query_memory covers it. Files that you read are indexed "
    "anyway: use this for a PDF, or when an answer says that the index is partial.",
)
MANAGE_TASK = Operation(
    "manage_task",
    ManageTask,
    TaskResult,
    "agent",
    "List, resume, rename, archive or show the tasks that outlive sessions. Your todo list and the files you touch "
    "flow into the selected one. Resuming tells you what has changed in the code since it was last read.",
    saves_text=True,
)
END_SESSION = Operation(
    "end_session",
    EndSession,
    SessionEnded,
    "agent",
    "When your work is done or paused, leave a short summary. The next session starts with it.",
    saves_text=True,
)
MEMORY_STATUS = Operation(
    "memory_status",
    StatusQuery,
    Status,
    "agent",
    "Show what is indexed: totals, the most recent files, and skipped files with the reasons.",
    toolset="full",
)
MEMORY_AUDIT = Operation(
    "memory_audit",
    AuditQuery,
    Audit,
    "agent",
    "Show who wrote, read or was shown which note, and why; and which notes were held back, and why.",
    toolset="full",
)
FS_OBSERVED = Operation(
    "fs/observed", Observed, NoneType, "host", "A notification that a file was read or written, which indexes it."
)
SESSION_START = Operation(
    "session/start", Nothing, NoneType, "host", "A session starts or resumes. Abandoned ones are closed."
)
SESSION_CONTEXT = Operation(
    "session/context",
    ContextQuery,
    Context,
    "host",
    "What the model should be told at this step, which is often nothing.",
)
SESSION_COMPACTED = Operation(
    "session/compacted", Nothing, NoneType, "host", "The history was summarised, so nothing counts as shown any more."
)
SESSION_TODOS = Operation(
    "session/todos", Todos, NoneType, "host", "The model wrote its todo list, which becomes the steps of its task."
)
SESSION_TURN_ENDED = Operation(
    "session/turn_ended",
    Nothing,
    TurnEnded,
    "host",
    "The model is about to stop, and may be reminded to leave a summary.",
)
SESSION_CLOSED = Operation("session/closed", Nothing, NoneType, "host", "The host has disposed of the session.")
SESSION_LIST = Operation(
    "session/list", SessionQuery, Sessions, "user", "The latest sessions, with their summaries and counts."
)
EMBEDDINGS_FILL = Operation(
    "embeddings/fill",
    Embed,
    Embedded,
    "user",
    "Give a vector to every note, page entry and document section that lacks one.",
)
HOST_TOOLS = Operation(
    "host/tools", ToolQuery, Toolbox, "host", "The tools and slash commands to register. It needs no project."
)
HOST_PROMPTS = Operation(
    "host/prompts",
    PromptQuery,
    Prompts,
    "host",
    "What to ask the host's model: before a search, and after a task may have been left. Nothing, unless switched on.",
)
HOST_COMPLETION = Operation(
    "host/completion", Completion, NoneType, "host", "The model's reply to one of those prompts, or why there is none."
)
HOST_COMMAND = Operation(
    "host/command",
    TypedCommand,
    CommandResult,
    "host",
    "Run a slash command that the user typed. It acts as the user, in the session that `_meta` names.",
)
PANEL_OVERVIEW = Operation("panel/overview", Nothing, panel.Overview, "user", "Counts, and what awaits review.")
PANEL_NOTE = Operation("panel/note", panel.NoteQuery, panel.NoteDetail, "user", "A note, not counted as a read.")
PANEL_REVISE = Operation(
    "panel/revise", panel.ReviseSeen, panel.NoteDetail, "user", "Revise a note if it is as seen.", saves_text=True
)
PANEL_SAVE_PAGE = Operation("panel/save_page", panel.SavePage, PageResult, "user", "Rewrite a page if it is as seen.")
PANEL_RECALLS = Operation("panel/recalls", panel.RecallQuery, panel.RecallLog, "user", "The latest recalls and losers.")
PANEL_IMPORT = Operation("panel/import", panel.ImportInstructions, panel.Imported, "user", "Import instructions.")
PANEL_EXPORT = Operation("panel/export", panel.Export, Result, "user", "An export, as text.")
PANEL_SETTINGS = Operation(
    "panel/settings", panel.ChangeSettings, panel.PanelSettings, "user", "Read or change settings. It needs no project."
)
PANEL_TASKS = Operation(
    "panel/tasks", panel.TaskChange, panel.TaskBoard, "user", "List or change a session's tasks.", saves_text=True
)

OPERATIONS: dict[str, Operation[Any, Any]] = {
    operation.name: operation for operation in list(globals().values()) if isinstance(operation, Operation)
}
