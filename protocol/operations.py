"""Every operation, declared once. Dispatch, tool schemas and the reference page derive from this."""

from types import NoneType
from typing import Any

from postil.protocol.calls import Operation
from postil.protocol.methods.indexing import IndexPath, IndexReport, Observed, Status, StatusQuery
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

OPERATIONS: dict[str, Operation[Any, Any]] = {
    operation.name: operation for operation in list(globals().values()) if isinstance(operation, Operation)
}
