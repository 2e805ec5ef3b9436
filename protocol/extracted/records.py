"""A file in the form that the index stores: made by a parser process, written by the store."""

from enum import IntEnum

from msgspec import Struct

FORMAT = 4
"""Raise this when the schema, an extractor or the tokeniser changes: indexes are then built anew."""


class Role(IntEnum):
    """What a file is to the project, going by its path."""

    SOURCE = 0
    HEADER = 1
    EXAMPLE = 2
    FOREIGN = 3
    TEST = 4
    DOC = 5
    HISTORY = 6

    @property
    def is_document(self) -> bool:
        return self >= Role.DOC


class EntryRow(Struct, array_like=True, gc=False):
    """A symbol or a section, with what it is looked up by."""

    name: str
    qualified_name: str
    name_key: int
    standing: int
    """Orders entries of one name: the lowest is what people most likely mean."""
    packed: bytes
    """The `Symbol` or `Section` as MessagePack."""


class FileRecord(Struct, array_like=True):
    role: Role
    subject: int
    word_count: int
    name_word_count: int
    postings: bytes
    positions: bytes
    entries: list[EntryRow]
    mentions: list[tuple[str, int]]
    """A name, and the position in `entries` of a section that mentions it."""
    legacy_encoding: str | None = None
    """The encoding that the file was read in, unless that is a UTF or ASCII."""
