"""The handler of `panel/recalls`: what was put in a prompt, and what lost its place."""

from postil.memory.features.learning.inventory import LearnedItem, read_inventory_or_warn
from postil.memory.features.recall.recalling import ALREADY_SHOWN
from postil.memory.request import Request
from postil.protocol.display.learned import label_item
from postil.protocol.methods.panel import RecallLog, RecallQuery
from postil.protocol.stored.notes import Event

_SHOWING_ACTIONS = ("recall", "hold", "margin", "show")
_ACTIONS_BY_OUTCOME = {"shown": _SHOWING_ACTIONS, "withheld": ("withhold",), "all": (*_SHOWING_ACTIONS, "withhold")}


def recalls(request: Request, params: RecallQuery) -> RecallLog:
    """Return the latest events in which a note or a learned item was shown or withheld, with their titles."""
    notebook = request.notebook
    stores = notebook.open_existing()
    logged = stores.activity.events(None, None, None, -1) if stores else []
    logged = [event for event in logged if event.action in _ACTIONS_BY_OUTCOME["all"] and not _is_repeat(event)]
    notes = notebook.notes()
    subjects = {event.subject for event in logged}
    pitfalls, records, _ = read_inventory_or_warn(request)
    items: list[LearnedItem] = [*pitfalls, *records]
    learned = {item.id: label_item(item) for item in items if item.id in subjects}
    titles = {id: notes[id].title for id in sorted(subjects) if id in notes}
    labels, parts = titles | learned, params.about.casefold().split()
    wanted = {id for id in subjects if all(part in f"{id} {labels.get(id, '')}".casefold() for part in parts)}
    events = [
        event
        for event in logged
        if event.action in _ACTIONS_BY_OUTCOME[params.outcome]
        and event.subject in wanted
        and params.session in ("", event.session)
    ]
    sessions = list(dict.fromkeys(event.session for event in logged if event.session))
    return RecallLog(events[: params.limit], titles, learned, sessions)


def _is_repeat(event: Event) -> bool:
    """Whether a note was passed over only because the model has it already, as after it held a call."""
    return event.action == "withhold" and event.reason.endswith(ALREADY_SHOWN)
