"""What one sync is to look at."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from postil.store.index.index import Known


class Plan(NamedTuple):
    paths: Sequence[str]
    known: dict[str, "Known"]
    """What the index holds in the part being synced. Whatever is here and not in `paths` is removed."""
    trust_stamps: bool = True
    force: bool = False
    is_edit: bool = False
    """A lone edited file is read without threads, which is quicker but cannot be cancelled."""
