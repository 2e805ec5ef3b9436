"""The operations that fill and describe the index."""

from types import NoneType
from typing import Annotated, Literal

from msgspec import Meta, Struct

from postil.protocol.calls import Operation, Params, PathText, Result
from postil.protocol.methods.layers import Layer


class Observed(Params):
    """The parameters of `fs/observed`."""

    path: Annotated[PathText, Meta(description="The file that was read or written.")]
    kind: Annotated[Literal["present", "absent"], Meta(description="Only a hint: the disk is checked anyway.")] = (
        "present"
    )
    access: Literal["read", "write"] = "read"
    line: Annotated[int, Meta(ge=1, description="For a partial read, its first line.")] = 1
    end_line: Annotated[int, Meta(ge=1, description="For a partial read, its last line.")] | None = None


class IndexPath(Params):
    """The parameters of `index_path`."""

    path: Annotated[PathText, Meta(description="A file or folder; `.` is the whole project.")]
    watch: Annotated[
        bool | None, Meta(description="True keeps it indexed from now on, new files included. False stops that.")
    ] = None
    force: Annotated[bool, Meta(description="Parse files again even if they have not changed.")] = False


class Skipped(Struct):
    """A file that is not indexed, and why."""

    path: str
    reason: str


class IndexReport(Result):
    """The result of `index_path`: how many files met each outcome."""

    indexed: int = 0
    unchanged: int = 0
    removed: int = 0
    skipped: list[Skipped] = []


class StatusQuery(Params):
    """The parameters of `memory_status`."""

    limit: Annotated[int, Meta(ge=0, le=10_000, description="How many recent and skipped files to list.")] = 20


class IndexedFile(Struct):
    """A file in the index, with how many entries it has."""

    path: str
    entries: int
    indexed_at: str


class LegacyFile(Struct):
    """A file that is not Unicode, and the encoding of `index.encodings` that it was read in."""

    path: str
    encoding: str


class Unread(Struct):
    """How many files of one type are not searched, or not all of them, for one reason."""

    type: str
    reason: str
    files: int
    example: str


class Totals(Struct):
    """The size of the index."""

    files: int
    symbols: int
    sections: int
    skipped: int


class Status(Result):
    """The result of `memory_status`."""

    root: str
    index_folder: str
    totals: Totals
    last_indexed_at: str | None
    partial: bool
    watched: list[str]
    files: list[IndexedFile]
    skipped: list[Skipped]
    layers: list[Layer] = []
    not_unicode: list[LegacyFile] = []
    unread: list[Unread] = []


INDEX_PATH = Operation(
    "index_path",
    IndexPath,
    IndexReport,
    "agent",
    "Index files for query_memory. What you read is indexed anyway: use this for a PDF, or when an answer says "
    "that the index is partial.",
    core_params=("path",),
)
MEMORY_STATUS = Operation(
    "memory_status",
    StatusQuery,
    Status,
    "agent",
    "Show what is indexed: totals, the most recent files, and what is not searched, with the reasons.",
    toolset="full",
    read_only=True,
)
FS_OBSERVED = Operation(
    "fs/observed", Observed, NoneType, "host", "Report that a file was read or written, so that it is indexed."
)
