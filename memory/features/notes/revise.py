"""`revise_memory`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from postil.memory.features.notes import scopes
from postil.memory.features.notes.editing import NoteEditor, editing
from postil.memory.features.notes.fields import new_note, placed, prolonged, renewed, target_of, validated, with_fields
from postil.memory.features.notes.remember import check_rule_count, rule_title, supersede
from postil.memory.features.notes.views import view_of
from postil.memory.request import Request
from postil.memory.workspace import shared_folder
from postil.protocol.display.notes import anchor_line, brief, full_text
from postil.protocol.errors import BadParams, Conflict, Forbidden
from postil.protocol.methods.notes import NoteFields, Revise, Revised
from postil.protocol.stored.anchors import Anchor
from postil.protocol.stored.notes import Note

_CONTENT = ("title", "body", "rule", *NoteFields.__struct_fields__)
_TAKES = {"edit": _CONTENT, "supersede": (*_CONTENT, "replacement"), "demote": ("task",)}
_ALWAYS_RECORDED = ("confirm", "undo", "share", "accept")
_PAST = {
    "edit": "Edited", "confirm": "Confirmed", "supersede": "Superseded", "invalidate": "Invalidated",
    "promote": "Promoted", "demote": "Demoted", "archive": "Archived", "restore": "Restored", "undo": "Reverted",
    "share": "Shared", "accept": "Accepted",
}  # fmt: skip


@dataclass
class _Revision:
    request: Request
    params: Revise
    editor: NoteEditor
    note: Note
    placed: list[Anchor] | None
    confirmed: dict[Anchor, Anchor]


def revise_memory(request: Request, params: Revise, kept: Sequence[Anchor] = (), *, confirms: bool = False) -> Revised:
    """The anchors in `kept` stand beside those that `params` names, and are not placed again.

    With `confirms`, the same change also confirms the note, so that one undo takes both back.
    """
    _check_fields(params)
    seen = request.notebook.note(params.id)
    # Files are read before the lock is taken.
    renews = confirms or params.action in ("confirm", "supersede")
    confirmed = {anchor: request.anchors.confirm(anchor) for anchor in seen.anchors} if renews else {}
    if (anchors := placed(request, params)) is not None:
        anchors = [*kept, *(anchor for anchor in anchors if target_of(anchor) not in map(target_of, kept))]
    with editing(request) as editor:
        note = request.notebook.note(params.id)
        editor.check(note)
        if params.revision not in (None, note.revision):
            raise Conflict(f"Note {note.id} has changed since revision {params.revision}. Read it again first.")
        revision = _Revision(request, params, editor, note, anchors, confirmed)
        before = note
        if params.action == "supersede":
            note = _supersede(revision)
        else:
            changed = _ACTIONS[params.action](revision)
            if confirms:
                changed = _confirm(_Revision(request, params, editor, changed, anchors, confirmed))
            if changed != note or params.action in _ALWAYS_RECORDED:
                note = editor.change(note, validated(changed), params.action, params.reason)
    view = view_of(request, note)
    lines = [f"{_PAST[params.action]} {brief(note, request.now)}", *map(anchor_line, view.anchors)]
    if params.action == "promote" and note.proposed_global:
        lines[0] = f"Proposed to the user as a global note: {brief(note, request.now)}"
    elif note is before:
        lines[0] = f"Nothing to change in {brief(note, request.now)}"
    if params.action == "share":
        name = request.notebook.shared.found().files[note.id]
        lines.append(f"Commit {shared_folder.FOLDER}/{name} for your team to have it.")
    elif params.action == "accept":
        lines = [lines[0], *list(full_text(view, request.now))[1:]]
    elif params.action == "supersede" and note.sharing:
        lines.append(f"The team has its replacement only once the user shares {note.superseded_by}.")
    replacement = note.superseded_by if params.action == "supersede" else None
    return Revised(note=view, replacement=replacement, text="\n".join(lines))


def _check_fields(params: Revise) -> None:
    """A field that the action would ignore is text about to be lost."""
    given = [name for name in (*_CONTENT, "replacement", "task") if getattr(params, name) is not None]
    if unused := [name for name in given if name not in _TAKES.get(params.action, ())]:
        raise BadParams(f"`{params.action}` does not take {', '.join(unused)}. Use `edit` or `supersede` for that.")
    if params.action == "edit" and not given:
        raise BadParams("`edit` needs the fields to replace, such as `body`.")
    if params.action == "supersede" and (given != ["replacement"] if params.replacement else params.body is None):
        raise BadParams("A correction needs its replacement: give either `replacement`, a note's id, or a new `body`.")


def _rewritten(revision: _Revision, note: Note, *, is_new: bool) -> Note:
    request, params = revision.request, revision.params
    note = with_fields(request, note, params, revision.placed, is_new=is_new)
    rule = params.rule or (note.rule if note.kind == "rule" else None)
    body = note.body if params.body is None else params.body
    title = params.title.strip() if params.title is not None else rule_title(body) if rule else note.title
    if note.kind == "rule" and not revision.note.rule and request.author != "user":
        raise Forbidden("Only the user can turn a note into a rule. Use add_rule for a rule of your own.")
    note = replace(note, title=title, body=body, rule=rule)
    if rule and note != revision.note:  # A rule that the user has changed is theirs.
        note = replace(note, author="user" if request.author == "user" else note.author, priority=max(note.priority, 2))
    return note


def _edit(revision: _Revision) -> Note:
    return _rewritten(revision, revision.note, is_new=False)


def _confirm(revision: _Revision) -> Note:
    request, note = revision.request, revision.note
    if note.status not in ("active", "draft") or note.has_expired(request.now):
        raise Conflict(f"Note {note.id} is out of use, so there is nothing to confirm. The user can restore it.")
    anchors = [revision.confirmed.get(anchor, anchor) for anchor in note.anchors]
    return scopes.corroborated(request, replace(note, anchors=anchors, status="active"), request.bound_task)


def _supersede(revision: _Revision) -> Note:
    request, params, editor, old = revision.request, revision.params, revision.editor, revision.note
    if params.replacement:
        new = request.notebook.note(params.replacement)
        if new.id != old.id and old.id not in new.supersedes and editor.may_change(new):
            editor.change(new, replace(new, supersedes=[*new.supersedes, old.id]), "link", params.reason)
    else:
        kept = {name: getattr(old, name) for name in ("kind", "rule", "scope", "priority", "tags", "trigger", "tasks")}
        if old.sharing == "pending":  # A private note's trigger holds calls unasked.
            kept["trigger"] = None
        anchors = [revision.confirmed.get(anchor, anchor) for anchor in old.anchors]
        blank = new_note(request, old.title, "", supersedes=[old.id], anchors=anchors, **kept)
        if old.rule and not old.is_live(request.now):
            check_rule_count(request, editor)
        new = editor.create(validated(_rewritten(revision, blank, is_new=True)), params.reason)
    return supersede(editor, old, new, params.reason)


def _restore(revision: _Revision) -> Note:
    request, note = _by_user(revision), revision.note
    if note.is_live(request.now):
        raise Conflict(f"Note {note.id} is active already.")
    restored = replace(note, status="active", superseded_by=None)
    return renewed(request, restored) if note.has_expired(request.now) else prolonged(request, restored, restored)


def _undo(revision: _Revision) -> Note:
    """The note before the last change that has not been undone. Undoing its creation archives it."""
    request, note = _by_user(revision), revision.note
    standing = []
    for event in request.notebook.history(note):
        if event.action != "undo":
            standing.append(event)
        elif standing:
            standing.pop()
    if note.sharing and not (standing and standing[-1].detail.get("revision") == note.revision):
        raise Conflict(f"The last change to {note.id} was made in its file, by hand or by git. Take it back there.")
    if not standing:
        raise Conflict(f"Every change to {note.id} has been undone. Restore it to have it back.")
    last = standing[-1]
    earlier = replace(note, status="archived") if last.before is None else msgspec.convert(last.before, Note)
    if earlier.sharing == "pending" and note.sharing != "pending":
        raise Conflict(f"Before that, {note.id} awaited acceptance, and undoing would let it bind. Edit or archive it.")
    was_first_shared = last.action == "share" and not earlier.sharing
    return replace(earlier, sharing=None if was_first_shared else note.sharing)


def _share(revision: _Revision) -> Note:
    request, note = _by_user(revision), revision.note
    if note.scope != "project":
        raise Conflict(f"Only a project's notes are shared, and {note.id} is of {note.scope} scope. Move it first.")
    if not note.sharing:
        request.notebook.shared.check_vacant(note.id)
    return note


def _accept(revision: _Revision) -> Note:
    _by_user(revision)
    if revision.note.sharing != "pending":
        raise Conflict(f"Note {revision.note.id} is not a shared rule or trigger that awaits acceptance.")
    return revision.note


def _by_user(revision: _Revision) -> Request:
    if revision.request.author != "user":
        raise Forbidden(f"Only the user can {revision.params.action} a note. Tell them, or save a new one.")
    return revision.request


_ACTIONS: dict[str, Callable[[_Revision], Note]] = {
    "edit": _edit,
    "confirm": _confirm,
    "invalidate": lambda revision: replace(revision.note, status="invalidated"),
    "archive": lambda revision: replace(revision.note, status="archived"),
    "promote": lambda revision: scopes.promoted(revision.request, revision.note),
    "demote": lambda revision: scopes.demoted(revision.request, revision.note, revision.params.task),
    "restore": _restore,
    "undo": _undo,
    "share": _share,
    "accept": _accept,
}
