"""What one sync is to look at, and how much its files are wanted."""

from collections.abc import Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from postil.store.index.index import StoredFile


class Urgency(IntEnum):
    """Why a file was indexed. Type inference takes the lowest value first."""

    OBSERVED = 0
    WATCHED = 1
    BACKFILL = 2


class Plan(NamedTuple):
    """The files that one sync compares with the index."""

    paths: Sequence[str]
    known: dict[str, "StoredFile"]
    """What the index holds in the part being synced. Whatever is here and not in `paths` is removed."""
    trust_stamps: bool = True
    """A file whose stamp is unchanged is not read."""
    force: bool = False
    """A file is parsed again even if its content is unchanged."""
    is_edit: bool = False
    """A lone edited file is read without threads, which is quicker but cannot be cancelled."""
    is_named: bool = False
    """Somebody asked for these very files, and so is told even of one that is left out by design."""
