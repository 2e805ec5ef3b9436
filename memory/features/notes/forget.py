"""`forget`."""

from itertools import islice

from msgspec.structs import replace

from postil.memory.features.notes.editing import NoteEditor, editing
from postil.memory.features.notes.finding import Filter, find_notes
from postil.memory.request import Request
from postil.protocol.display.notes import brief
from postil.protocol.errors import BadParams, Forbidden, NotFound, OverLimit
from postil.protocol.methods.notes import Forget, Forgotten
from postil.protocol.stored.notes import Note
from postil.ranking.query import parse_query
from postil.store.notes import backups

MAX_PURGE = 50
_MAX_CANDIDATES = 8
_SURE_COVERAGE = 0.99
_RETIRING = ("archive", "invalidate", "supersede")


def forget(request: Request, params: Forget) -> Forgotten:
    if params.ids and params.query:
        raise BadParams("Give `ids` or `query`, not both.")
    if not (params.ids or params.query.strip() or params.purge):
        raise BadParams("Say what to forget, in `ids` or `query`.")
    ids = list(dict.fromkeys(params.ids))
    if params.query:
        candidates, is_sure = _matching(request, params.query)
        if not is_sure or params.purge:
            lines = ["Nothing was changed. Call again with the `ids` that you mean:"]
            lines += [brief(note, request.now) for note in candidates]
            return Forgotten(candidates=[note.id for note in candidates], text="\n".join(lines))
        ids = [candidates[0].id]
    with editing(request) as editor:
        notes = [request.notebook.note(id) for id in ids]
        if params.purge:
            notes = _purge(request, editor, notes)
        for note in () if params.purge else notes:
            editor.check(note)
            if note.status != "archived":
                editor.change(note, replace(note, status="archived"), "archive", params.reason)
    ids = [note.id for note in notes]
    if not params.purge:
        lines = [f"Archived {brief(replace(note, status='active'), request.now)}" for note in notes]
        return Forgotten(archived=ids, text="\n".join([*lines, "The user can restore an archived note."]))
    holding = [str(folder) for folder in backups.holding(request.home, ids)]
    lines = [f"Deleted for good: {', '.join(ids)}." if ids else "There are no inactive notes by agents to delete."]
    lines += [f"Still held by the backup {folder}" for folder in holding]
    return Forgotten(deleted=ids, backups=holding, text="\n".join(lines))


def _matching(request: Request, query: str) -> tuple[list[Note], bool]:
    """The notes that a query may mean, and whether it clearly means the first."""
    notes = request.notebook.notes()
    if query in notes:
        return [notes[query]], True
    if titled := [note for note in notes.values() if note.title == query.strip() and note.is_live(request.now)]:
        return titled[:_MAX_CANDIDATES], len(titled) == 1
    found = find_notes(request, parse_query(query), Filter(), _MAX_CANDIDATES)
    if not found:
        raise NotFound("No active note matches that. query_memory lists the notes.")
    return [match.note for match in found], len(found) == 1 and found[0].coverage >= _SURE_COVERAGE


def _purge(request: Request, editor: NoteEditor, named: list[Note]) -> list[Note]:
    def is_spent(note: Note) -> bool:
        is_inactive = note.status not in ("active", "draft") or note.has_expired(request.now)
        if not is_inactive or note.sharing or "user" in (note.author, *note.editors):
            return False
        # What the user wrote may be in the history alone: a restatement, or an edit since undone.
        return all(event.author != "user" or event.action in _RETIRING for event in request.notebook.history(note))

    if request.author != "user":
        if len(named) > MAX_PURGE:
            raise OverLimit(f"An agent may purge {MAX_PURGE} notes at a time. Name fewer.")
        if kept := [note.id for note in named if not is_spent(note)]:
            raise Forbidden(
                f"Agents may purge only agents' inactive notes, and not {', '.join(kept)}. Archive instead."
            )
    oldest = sorted(editor.notes.values(), key=lambda note: note.updated_at)
    spent = (note for note in oldest if note.scope != "global" and editor.may_change(note) and is_spent(note))
    notes = named or list(islice(spent, MAX_PURGE))
    for note in notes:
        editor.delete(note)
    return notes
