"""Every operation, declared once. Dispatch, tool schemas and the reference page derive from this."""

from types import NoneType
from typing import Any

from postil.protocol.calls import Operation
from postil.protocol.indexing import IndexPath, IndexReport, Observed, Status, StatusQuery
from postil.protocol.search import Answer, QueryMemory

QUERY_MEMORY = Operation(
    "query_memory",
    QueryMemory,
    Answer,
    "agent",
    "Search this project's memory: code symbols and documents, each with a path:line citation "
    "that has just been checked against the disk.",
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
FS_OBSERVED = Operation(
    "fs/observed", Observed, NoneType, "host", "A notification that a file was read or written, which indexes it."
)

OPERATIONS: dict[str, Operation[Any, Any]] = {
    operation.name: operation for operation in list(globals().values()) if isinstance(operation, Operation)
}
