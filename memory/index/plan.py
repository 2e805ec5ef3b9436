"""What one sync is to look at, and how much its files are wanted."""

from collections.abc import Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from postil.store.index.index import Known


class Urgency(IntEnum):
    OBSERVED = 0
    WATCHED = 1
    BACKFILL = 2


class Plan(NamedTuple):
    paths: Sequence[str]
    known: dict[str, "Known"]
    """What the index holds in the part being synced. Whatever is here and not in `paths` is removed."""
    trust_stamps: bool = True
    force: bool = False
    is_edit: bool = False
    """A lone edited file is read without threads, which is quicker but cannot be cancelled."""
