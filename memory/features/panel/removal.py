"""The handler of `panel/remove_learned`, which erases what was learned, and can make a note of it first."""

import msgspec

from postil.memory.features.learning.inventory import LearnedItem, find_item
from postil.memory.features.notes.remember import remember
from postil.memory.notebook.stores import ProjectStores
from postil.memory.request import Request
from postil.memory.secret_check import refuse_secrets
from postil.protocol.display.learned import label_item, record_lines
from postil.protocol.errors import BadParams, StorageFailed
from postil.protocol.methods.learned import Removed, RemoveLearned
from postil.protocol.methods.notes import GivenTrigger, Remember
from postil.protocol.stored.notes import Attempt, Evidence, When
from postil.protocol.stored.pitfalls import Pitfall
from postil.protocol.stored.session_records import SessionRecord
from postil.protocol.text import format_count, one_line
from postil.store.notes.session_state import SessionState

_MAX_ANCHORS = 10


def remove_learned(request: Request, params: RemoveLearned) -> Removed:
    """Keep an item as a note, dismiss it or delete it; or delete all of them."""
    if (params.id is None) != params.all:
        raise BadParams("Give either an item's id or --all.")
    if params.id is None:
        if params.action != "delete":
            raise BadParams("Items are kept and dismissed one by one. Give an id.")
        ids = _erase(request, None, dismiss=False)
        return Removed(ids=ids, text=f"Deleted {format_count(len(ids), 'item')}. Notes, tasks and summaries stay.")
    item = find_item(request, params.id)
    if params.action == "keep":
        note = _draft_pitfall_note(item) if isinstance(item, Pitfall) else _draft_record_note(request, item)
        refuse_secrets(note)
        saved = remember(request, note)
        _erase(request, item, dismiss=True)
        return Removed(ids=[item.id], note=saved.id, text=f"{saved.text}\nIt takes the place of {item.id}.")
    _erase(request, item, dismiss=params.action == "dismiss")
    if params.action == "dismiss":
        return Removed(ids=[item.id], text=f"Dismissed {item.id}. It will not be learned again.")
    return Removed(ids=[item.id], text=f"Deleted {item.id}. It may be learned again.")


def _draft_pitfall_note(pitfall: Pitfall) -> Remember:
    """Word a pitfall as a lesson. It is recalled before its command is run, and when one of its errors comes back."""
    latest = pitfall.sightings[0]
    failed, worked = one_line(latest.failed), one_line(latest.worked)
    evidence = Evidence(
        symptoms=list(dict.fromkeys(line for sighting in pitfall.sightings for line in sighting.error[:1])),
        attempts=[Attempt(failed, "failed"), Attempt(worked, "succeeded")],
    )
    body = f"`{failed}` failed, and `{worked}` worked."
    trigger = GivenTrigger(when=When(commands=[_name_command(pitfall)]))
    title = label_item(pitfall)
    return Remember(title=title, body=body, kind="lesson", basis="observed", evidence=evidence, trigger=trigger)


def _name_command(pitfall: Pitfall) -> str:
    """Return the first words of the failing command. A bare program, such as `python`, also gets what it was run on."""
    latest, words = pitfall.sightings[0], list(pitfall.remedy.command)
    if len(words) == 1 and latest.operands and pitfall.remedy.kind != "program":
        words += [word for word in latest.failed.split() if word.rpartition("/")[2] == latest.operands[0]][:1]
    return " ".join(words)


def _draft_record_note(request: Request, record: SessionRecord) -> Remember:
    """Word a session record as a fact, tied to the files that the session wrote last."""
    files = [file.path for file in record.files if request.work_tree.is_file(file.path)][:_MAX_ANCHORS]
    body = "\n".join([f"Done in a session on {record.started_at:%Y-%m-%d}.", *record_lines(record)])
    return Remember(title=label_item(record), body=body, kind="fact", basis="observed", files=files)


def _erase(request: Request, item: LearnedItem | None, *, dismiss: bool) -> list[str]:
    """Remove an item, or with None all of them, from every file that may hold its text. Return the ids."""
    stores = request.notebook.open_existing()
    if not stores:
        return []
    # The sessions come first, so that none that is running stores the text again.
    for state in stores.activity.sessions():
        _erase_from_session(request, stores, state, item)
    ids = stores.removals.remove([item.id] if item else None, dismiss=dismiss)
    is_clean = [stores.activity.erase_and_scrub(ids), stores.removals.scrub()]
    if not all(is_clean):
        raise StorageFailed(
            f"It is removed, but its text may remain in the files of {stores.folder}, which are in use or cannot be "
            "written. Once they can be written, `postil learned delete --all` clears them."
        )
    return ids


def _erase_from_session(
    request: Request, stores: ProjectStores, listed: SessionState, item: LearnedItem | None
) -> None:
    """Erase an item's text from a session's state, under the locks that the session's own requests take."""
    before = msgspec.msgpack.encode(listed)
    _erase_from_state(listed, item)
    if msgspec.msgpack.encode(listed) == before:
        return
    sessions = request.notebook.sessions
    with sessions.holding_file_lock(request.home, listed.parent or listed.id), sessions.locks.of(listed.id):
        if state := stores.activity.session(listed.id):
            _erase_from_state(state, item)
            stores.activity.save_session(state)


def _erase_from_state(state: SessionState, item: LearnedItem | None) -> None:
    state.erase_unsent()
    if item is None or (isinstance(item, SessionRecord) and item.session in (state.id, state.parent)):
        state.erase_work()
    if item is None or (isinstance(item, Pitfall) and _has_met(state, item)):
        state.erase_commands()


def _has_met(state: SessionState, pitfall: Pitfall) -> bool:
    """Whether a pitfall came from this session or its parent, or the session has met the same command or error."""
    commands = msgspec.msgpack.encode(state.commands)
    return any(
        sighting.session in (state.id, state.parent)
        or any(text.encode() in commands for text in (sighting.failed, sighting.worked, *sighting.error))
        for sighting in pitfall.sightings
    )
