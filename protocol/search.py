"""Parameters and results of `query_memory`."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from postil.protocol.calls import Params, Result
from postil.protocol.entries import SymbolKind


class QueryMemory(Params):
    query: Annotated[str, Meta(description="Plain text: a name, some words, a question or an error message.")] = ""
    type: Annotated[Literal["all", "symbol", "doc"], Meta(description="What to search.")] = "all"
    limit: Annotated[int, Meta(ge=1, le=500, description="The most hits to return.")] = 8
    offset: Annotated[int, Meta(ge=0, le=1_000_000, description="How many hits to pass over, for paging.")] = 0
    explain: Annotated[bool, Meta(description="Add the parts of each score.")] = False


class DocLink(Struct):
    path: str
    line: int
    title: str
    page: int | UnsetType = UNSET


class SymbolLink(Struct):
    name: str
    path: str
    line: int


class Hit(Struct, kw_only=True, tag_field="type"):
    title: str
    score: int
    why: dict[str, float] | UnsetType = UNSET


class FileHit(Hit, kw_only=True):
    path: str
    line: int
    end_line: int
    citation: str


class SymbolHit(FileHit, kw_only=True, tag="symbol"):
    name: str
    qualified_name: str
    kind: SymbolKind
    signature: str
    doc: str
    docs: list[DocLink]


class DocHit(FileHit, kw_only=True, tag="doc"):
    summary: str
    symbols: list[SymbolLink]
    page: int | UnsetType = UNSET


class CodeHit(FileHit, kw_only=True, tag="code"):
    """A line that lies in no symbol, such as a script's top level. Its title is the line's text."""


AnyHit = SymbolHit | DocHit | CodeHit


class Answer(Result):
    hits: list[AnyHit]
    partial: bool
    """True when some of the project's files have not been indexed yet."""
