"""A file in the form that the index stores. A parser process builds it, and the store writes it."""

from enum import IntEnum

from msgspec import Struct

FORMAT = 7
"""The index's format. Raise it when the schema, an extractor or the tokeniser changes, and indexes are rebuilt."""


class Role(IntEnum):
    """What a file is to the project, going by its path. Among entries of one name, a lower role comes first."""

    SOURCE = 0
    HEADER = 1
    RESOURCE = 2
    """Settings, markup, styles and small data."""
    EXAMPLE = 3
    FOREIGN = 4
    TEST = 5
    DOC = 6
    HISTORY = 7
    UNREAD = 8
    """A lock file or a dump. It is never a hit, but its words are kept, so that an answer can point to it."""

    @property
    def is_document(self) -> bool:
        """Whether the file's entries are sections, and not symbols."""
        return self in DOCUMENT_ROLES


CODE_ROLES = frozenset({Role.SOURCE, Role.HEADER, Role.RESOURCE, Role.EXAMPLE, Role.FOREIGN, Role.TEST})
"""The roles of files whose entries are symbols."""
DOCUMENT_ROLES = frozenset({Role.DOC, Role.HISTORY})
"""The roles of files whose entries are sections."""
SEARCHED_ROLES = CODE_ROLES | DOCUMENT_ROLES
PRODUCTION_ROLES = frozenset({Role.SOURCE, Role.HEADER, Role.RESOURCE})
"""The roles of the project's own code, without its examples and tests."""

NAME_RANKS_PER_ROLE = 8


class EntryRow(Struct, array_like=True, gc=False):
    """A symbol or a section, with the keys that it is looked up by."""

    name: str
    qualified_name: str
    name_key: int
    name_rank: int
    """Its priority among entries of one name. The lowest is what people most likely mean. Its column is `standing`."""
    packed: bytes
    """The `Symbol` or `Section` as MessagePack."""


class StoredText(Struct, array_like=True):
    """A file's text as it was indexed. It is kept only where the disk's must not be shown, or is a notebook's JSON."""

    compressed: bytes
    cell_lines: tuple[int, ...] = ()
    """In a notebook, the first line of each cell."""


class FileRecord(Struct, array_like=True):
    """All that the index stores about one file's content."""

    role: Role
    subject: int
    """The term id of the name that pairs a file with its test."""
    word_count: int
    name_word_count: int
    postings: bytes
    positions: bytes
    """The lines on which each term occurs. This and `postings` are packed as `ranking.index.packing` describes."""
    entries: list[EntryRow]
    mentions: list[tuple[str, int]]
    """Pairs of a name and the position in `entries` of a section that mentions it."""
    legacy_encoding: str | None = None
    """The encoding that the file was read in, unless that is a UTF or ASCII."""
    problem: str | None = None
    """Which part of the file could not be read, if any."""
    stored_text: StoredText | None = None
