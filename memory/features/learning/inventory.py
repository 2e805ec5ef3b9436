"""All that was learned in a project, as the user sees it: whether or not learning is on."""

from typing import NamedTuple

from postil.memory.request import Request
from postil.protocol.errors import NotFound, PostilError
from postil.protocol.logs import lazy_logger
from postil.protocol.stored.pitfalls import Pitfall
from postil.protocol.stored.session_records import SessionRecord
from postil.protocol.text import one_line

LearnedItem = Pitfall | SessionRecord
_log = lazy_logger(__name__)


class Inventory(NamedTuple):
    """The items that have not expired, the latest first, and the ids of those that were dismissed."""

    pitfalls: list[Pitfall]
    records: list[SessionRecord]
    dismissed: set[str]


def read_inventory(request: Request) -> Inventory:
    """Return what was learned, or raise if its file cannot be read."""
    stores, since = request.notebook.open_existing(), request.learned_since
    if not stores:
        return Inventory([], [], set())
    return Inventory(stores.pitfalls.find(since), stores.session_records.find(since), stores.removals.dismissed())


def read_inventory_or_warn(request: Request) -> Inventory:
    """Return what was learned, or nothing if its file cannot be read, for answers that are mostly about notes."""
    try:
        return read_inventory(request)
    except PostilError as error:
        _log.warning("Pitfalls and session records are left out: %s", error)
        return Inventory([], [], set())


def find_item(request: Request, id: str) -> LearnedItem:
    """Return a pitfall or a session record by its id, or raise `NotFound`. A record also goes by its session's id."""
    pitfalls, records, dismissed = read_inventory(request)
    found: list[LearnedItem] = [pitfall for pitfall in pitfalls if pitfall.id == id]
    found += [record for record in records if id in (record.id, record.session)]
    if found:
        return found[0]
    if id in dismissed:
        raise NotFound(f"{id} was dismissed, or made into a note.")
    raise NotFound(
        f"This project has no pitfall or session record {one_line(id, 80)!r}. "
        "`postil learned list` and `postil sessions` list them."
    )
