"""Parameters and results of the operations that fill and describe the index."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from postil.protocol.calls import Params, PathText, Result
from postil.protocol.methods.layers import Layer


class Observed(Params):
    path: Annotated[PathText, Meta(description="The file that was read or written.")]
    kind: Annotated[Literal["present", "absent"], Meta(description="A hint only: the disk decides.")] = "present"
    access: Literal["read", "write"] = "read"
    line: Annotated[int, Meta(ge=1, description="For a partial read, where it began.")] = 1
    end_line: Annotated[int, Meta(ge=1, description="And where it ended.")] | None = None


class IndexPath(Params):
    path: Annotated[PathText, Meta(description="A file or folder; `.` is the whole project.")]
    watch: Annotated[
        bool | None, Meta(description="True keeps it fresh from now on, new files included. False stops that.")
    ] = None
    force: Annotated[bool, Meta(description="Parse files again even if they have not changed.")] = False


class Skipped(Struct):
    path: str
    reason: str


class IndexReport(Result):
    indexed: int = 0
    unchanged: int = 0
    removed: int = 0
    skipped: list[Skipped] = []


class StatusQuery(Params):
    limit: Annotated[int, Meta(ge=0, le=10_000, description="How many recent and skipped files to list.")] = 20


class IndexedFile(Struct):
    path: str
    entries: int
    indexed_at: str


class Totals(Struct):
    files: int
    symbols: int
    sections: int
    skipped: int


class Status(Result):
    root: str
    index_folder: str
    totals: Totals
    last_indexed_at: str | None
    partial: bool
    watched: list[str]
    files: list[IndexedFile]
    skipped: list[Skipped]
    layers: list[Layer] = []
