"""The handler of `forget`, which archives notes or deletes them for good."""

from itertools import islice

from msgspec.structs import replace

from postil.memory.features.notes.editing import NoteEditor, editing
from postil.memory.features.notes.finding import NoteFilter, find_notes
from postil.memory.request import Request
from postil.protocol.display.notes import note_headline
from postil.protocol.errors import BadParams, Forbidden, NotFound, OverLimit
from postil.protocol.methods.notes import Forget, Forgotten
from postil.protocol.stored.notes import Note
from postil.ranking.query import parse_query
from postil.store.notes import backups

MAX_PURGE = 50
_MAX_CANDIDATES = 8
_FULL_COVERAGE = 0.99
_DEACTIVATING_ACTIONS = ("archive", "invalidate", "supersede")


def forget(request: Request, params: Forget) -> Forgotten:
    """Archive notes or, with `purge`, delete them.

    A query archives a note only if it clearly means that one. Otherwise, and always with `purge`, it lists candidates.
    """
    if params.ids and params.query:
        raise BadParams("Give `ids` or `query`, not both.")
    if not (params.ids or params.query.strip() or params.purge):
        raise BadParams("Say what to forget, in `ids` or `query`.")
    ids = list(dict.fromkeys(params.ids))
    if params.query:
        candidates, is_unambiguous = _find_candidates(request, params.query)
        if not is_unambiguous or params.purge:
            lines = ["Nothing was changed. Call again with the `ids` that you mean:"]
            lines += [note_headline(note, request.now) for note in candidates]
            return Forgotten(candidates=[note.id for note in candidates], text="\n".join(lines))
        ids = [candidates[0].id]
    return _purge(request, ids) if params.purge else _archive(request, ids, params.reason)


def _find_candidates(request: Request, query: str) -> tuple[list[Note], bool]:
    """Return the notes that a query may mean, and whether it clearly means the first."""
    notes = request.notebook.notes()
    if query in notes:
        return [notes[query]], True
    if same_title := [note for note in notes.values() if note.title == query.strip() and note.is_live(request.now)]:
        return same_title[:_MAX_CANDIDATES], len(same_title) == 1
    results = find_notes(request, parse_query(query), NoteFilter(), _MAX_CANDIDATES)
    if not results:
        raise NotFound("No active note matches that. query_memory lists the notes.")
    return [result.note for result in results], len(results) == 1 and results[0].coverage >= _FULL_COVERAGE


def _archive(request: Request, ids: list[str], reason: str) -> Forgotten:
    with editing(request) as editor:
        notes = [request.notebook.note(id) for id in ids]
        for note in notes:
            editor.check_permission(note)
            if note.status != "archived":
                editor.change(note, replace(note, status="archived"), "archive", reason)
    lines = [f"Archived {note_headline(replace(note, status='active'), request.now)}" for note in notes]
    lines.append("The user can restore an archived note.")
    return Forgotten(archived=[note.id for note in notes], text="\n".join(lines))


def _purge(request: Request, ids: list[str]) -> Forgotten:
    """Delete these notes or, if none is named, the oldest of the agents' inactive notes."""
    with editing(request) as editor:
        named = [request.notebook.note(id) for id in ids]
        if request.author != "user":
            _check_agent_may_purge(request, named)
        notes = named or _find_oldest_purgeable(request, editor)
        for note in notes:
            editor.delete(note)
    deleted = [note.id for note in notes]
    backup_folders = [str(folder) for folder in backups.find_backups_with(request.home, deleted)]
    if deleted:
        lines = [f"Deleted for good: {', '.join(deleted)}."]
    else:
        lines = ["There are no inactive notes by agents to delete."]
    lines += [f"Still in the backup {folder}" for folder in backup_folders]
    lines += [
        f"Another program is reading {path}, so the deleted text is still in that file. "
        "Once that program has finished, the next change to a note erases it."
        for path in editor.unscrubbed
    ]
    return Forgotten(deleted=deleted, backups=backup_folders, text="\n".join(lines))


def _check_agent_may_purge(request: Request, notes: list[Note]) -> None:
    if len(notes) > MAX_PURGE:
        raise OverLimit(f"An agent may purge {MAX_PURGE} notes at a time. Name fewer.")
    if protected := [note.id for note in notes if not _is_purgeable(request, note)]:
        raise Forbidden(
            f"Agents may purge only agents' inactive notes, and not {', '.join(protected)}. Archive instead."
        )


def _find_oldest_purgeable(request: Request, editor: NoteEditor) -> list[Note]:
    oldest_first = sorted(editor.notes.values(), key=lambda note: note.updated_at)
    purgeable = (
        note
        for note in oldest_first
        if note.scope != "global" and editor.may_change(note) and _is_purgeable(request, note)
    )
    return list(islice(purgeable, MAX_PURGE))


def _is_purgeable(request: Request, note: Note) -> bool:
    """Tell whether a note is inactive, is not shared, and holds nothing that the user wrote."""
    is_inactive = note.status not in ("active", "draft") or note.has_expired(request.now)
    if not is_inactive or note.sharing or "user" in (note.author, *note.editors):
        return False
    # What the user wrote may be in the history alone: a restatement, or an edit since undone.
    history = request.notebook.history(note)
    return all(event.author != "user" or event.action in _DEACTIVATING_ACTIONS for event in history)
