"""The operations with which the user sees and removes what was learned. Like all `panel/*`, they are not public."""

from typing import Annotated, Literal

from msgspec import Meta

from postil.protocol.calls import Operation, Params, Result
from postil.protocol.methods.sessions import SessionQuery
from postil.protocol.stored.pitfalls import Pitfall
from postil.protocol.stored.session_records import SessionRecord
from postil.protocol.stored.tasks import Session


class PitfallView(Pitfall, kw_only=True):
    """A pitfall, and how far it is trusted."""

    standing: Literal["new", "established", "faded"]


class LearnedQuery(Params):
    """The parameters of `panel/learned`."""

    id: str | None = None
    """A pitfall or a session record to give in full. Without it, all pitfalls are listed."""


class Learned(Result, kw_only=True):
    """The result of `panel/learned`."""

    enabled: bool
    pitfalls: list[PitfallView] = []
    """The one last seen first."""
    session_records: list[SessionRecord] = []
    """Only the one that was asked for. `panel/sessions` lists them."""
    record_count: int = 0


class SessionEntry(Session, kw_only=True):
    """A session, with its record if it has one."""

    record: SessionRecord | None = None


class SessionEntries(Result, kw_only=True):
    """The result of `panel/sessions`."""

    sessions: list[SessionEntry]
    """The one last active first."""
    more: int
    """How many earlier ones there are."""


class SessionPage(SessionQuery):
    """The parameters of `panel/sessions`."""

    offset: Annotated[int, Meta(ge=0)] = 0


class RemoveLearned(Params):
    """The parameters of `panel/remove_learned`."""

    action: Literal["keep", "dismiss", "delete"]
    """`keep` makes a note of the item first, and then dismisses it."""
    id: str | None = None
    all: bool = False


class Removed(Result, kw_only=True):
    """The result of `panel/remove_learned`."""

    ids: list[str]
    note: str | None = None
    """The id of the note that now holds the item."""


PANEL_LEARNED = Operation("panel/learned", LearnedQuery, Learned, "user", "What was learned, and from what.")
PANEL_SESSIONS = Operation("panel/sessions", SessionPage, SessionEntries, "user", "Sessions, with their records.")
PANEL_REMOVE_LEARNED = Operation(
    "panel/remove_learned", RemoveLearned, Removed, "user", "Make a note of a learned item, dismiss it or delete it."
)
