"""The handler of `revise_memory`, with a function for each of its actions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from postil.memory.features.notes import scopes
from postil.memory.features.notes.branches import find_unmerged_branch, record_branch
from postil.memory.features.notes.editing import NoteEditor, editing
from postil.memory.features.notes.evidence import extend_evidence, replace_evidence
from postil.memory.features.notes.fields import (
    advise_on_anchors,
    append_anchors,
    apply_fields,
    extend_expiry,
    new_note,
    place_anchors,
    reset_expiry,
    validate_note,
)
from postil.memory.features.notes.remember import check_rule_count, list_trigger_warnings, rule_title, supersede
from postil.memory.features.notes.views import build_note_view
from postil.memory.request import Request
from postil.memory.workspace import shared_folder
from postil.protocol.display.notes import anchor_line, full_note_lines, note_headline
from postil.protocol.errors import BadParams, Conflict, Forbidden
from postil.protocol.methods.notes import EvidenceEdit, NoteFields, Revise, Revised
from postil.protocol.stored.anchors import Anchor
from postil.protocol.stored.notes import Note, NoteView

_CONTENT_FIELDS = ("title", "body", "rule", *NoteFields.__struct_fields__)
_FIELDS_BY_ACTION = {"edit": _CONTENT_FIELDS, "supersede": (*_CONTENT_FIELDS, "replacement"), "demote": ("task",)}
_INHERITED_FIELDS = ("kind", "rule", "scope", "priority", "tags", "trigger", "tasks")
"""The fields that a correction takes from the note that it supersedes."""
_ALWAYS_RECORDED = ("confirm", "undo", "share", "accept")
"""The actions that are stored even if they leave every field as it was."""
_PAST_TENSE = {
    "edit": "Edited", "confirm": "Confirmed", "supersede": "Superseded", "invalidate": "Invalidated",
    "promote": "Promoted", "demote": "Demoted", "archive": "Archived", "restore": "Restored", "undo": "Reverted",
    "share": "Shared", "accept": "Accepted",
}  # fmt: skip


class _ActionContext(NamedTuple):
    """What an action works from."""

    request: Request
    params: Revise
    editor: NoteEditor
    note: Note
    """The note before the action."""
    new_anchors: list[Anchor] | None
    """The anchors that are to replace the note's, or None if the caller named none."""
    confirmed_anchors: dict[Anchor, Anchor]
    """For each of the note's anchors, the same with today's code as its baseline."""
    is_form: bool
    """The user had the whole note before them, so what they left empty is meant to be."""

    def confirm_anchors(self) -> list[Anchor]:
        """Return the note's anchors, with today's code as their baselines."""
        return [self.confirmed_anchors.get(anchor, anchor) for anchor in self.note.anchors]


def revise_memory(
    request: Request,
    params: Revise,
    kept_anchors: Sequence[Anchor] = (),
    *,
    confirms: bool = False,
    is_form: bool = False,
) -> Revised:
    """Apply one action to a note.

    The panel passes the last three arguments. `kept_anchors` stay beside the anchors that `params` names, and are not
    placed again. With `confirms`, the same change also confirms the note, so that one undo takes both back.
    """
    _check_fields(params)
    # Anchors need files to be read, which is done before the lock is taken.
    old_anchors = request.notebook.note(params.id).anchors
    confirmed_anchors = {}
    if confirms or params.action in ("confirm", "supersede"):
        confirmed_anchors = {anchor: request.anchors.confirm(anchor) for anchor in old_anchors}
    elif params.action == "share":
        confirmed_anchors = {anchor: request.anchors.follow_committed_move(anchor) for anchor in old_anchors}
    new_anchors = place_anchors(request, params)
    advice = advise_on_anchors(request, params, new_anchors)
    if new_anchors is not None:
        new_anchors = append_anchors(kept_anchors, new_anchors)
    with editing(request) as editor:
        before = request.notebook.note(params.id)
        editor.check_permission(before)
        if params.revision not in (None, before.revision):
            raise Conflict(f"Note {before.id} has changed since revision {params.revision}. Read it again first.")
        context = _ActionContext(request, params, editor, before, new_anchors, confirmed_anchors, is_form)
        note = _run_action(context, confirms=confirms)
    view = build_note_view(request, note)
    text = "\n".join([_format_result(request, params.action, view, is_changed=note is not before), *advice])
    if (
        params.action == "edit"
        and params.evidence
        and note.evidence != replace_evidence(note.evidence, params.evidence)
    ):
        text += f"\nThe earlier evidence was kept. To replace it, repeat the edit with `revision` {note.revision}."
    if params.trigger is not None or params.action == "accept":
        holder = request.notebook.note(note.superseded_by or "") if params.action == "supersede" else note
        text = "\n".join([text, *list_trigger_warnings(request, holder)])
    return Revised(note=view, replacement=note.superseded_by if params.action == "supersede" else None, text=text)


def _check_fields(params: Revise) -> None:
    """Require the fields that the action needs. Refuse those that it would ignore, since their text would be lost."""
    given = [name for name in (*_CONTENT_FIELDS, "replacement", "task") if getattr(params, name) is not None]
    filled = [name for name in given if not _is_empty(getattr(params, name))]
    if unused := [name for name in filled if name not in _FIELDS_BY_ACTION.get(params.action, ())]:
        raise BadParams(f"`{params.action}` does not take {', '.join(unused)}. Use `edit` or `supersede` for that.")
    if params.action == "edit" and not given:
        raise BadParams("`edit` needs the fields to replace, such as `body`.")
    has_one_replacement = filled == ["replacement"] if params.replacement else params.body is not None
    if params.action == "supersede" and not has_one_replacement:
        raise BadParams("A correction needs its replacement: give either `replacement`, a note's id, or a new `body`.")


def _is_empty(value: object) -> bool:
    """Tell whether a value is an empty text, list or object, which models send for fields that they do not use."""
    if isinstance(value, EvidenceEdit):
        return not any(msgspec.structs.astuple(value))
    return isinstance(value, str | list | msgspec.Struct) and value == type(value)()


def _run_action(context: _ActionContext, *, confirms: bool) -> Note:
    """Run the action and store its result. If there is nothing to store, return `context.note` itself."""
    params = context.params
    if params.action == "supersede":
        return _supersede(context)
    changed = _ACTIONS[params.action](context)
    if confirms:
        changed = _confirm(context._replace(note=changed))
    if changed == context.note and params.action not in _ALWAYS_RECORDED:
        return context.note
    return context.editor.change(context.note, validate_note(changed), params.action, params.reason)


def _format_result(request: Request, action: str, note: NoteView, *, is_changed: bool) -> str:
    if action == "promote" and note.proposed_global:
        outcome = "Proposed to the user as a global note:"
    elif is_changed:
        outcome = _PAST_TENSE[action]
    else:
        outcome = "Nothing to change in"
    lines = [f"{outcome} {note_headline(note, request.now)}"]
    if action == "accept":
        lines += list(full_note_lines(note, request.now))[1:]  # The user sees all that they have accepted.
    else:
        lines += map(anchor_line, note.anchors)
    if action == "share":
        name = request.notebook.shared.read_contents().files[note.id]
        lines.append(f"Commit {shared_folder.FOLDER}/{name} for your team to have it.")
    elif action == "supersede" and note.sharing:
        lines.append(f"The team will not see its replacement until the user shares {note.superseded_by}.")
    return "\n".join(lines)


def _apply_content(context: _ActionContext, note: Note, *, is_new: bool) -> Note:
    """Return `note` with the title, body and other fields that the caller gave."""
    request, params = context.request, context.params
    note = apply_fields(request, note, params, context.new_anchors, is_new=is_new)
    if params.evidence is not None:
        # A model cannot be relied on to repeat what it keeps, and a verification is no reason to drop anything.
        is_verifying = bool(params.evidence.verification) and params.evidence.verification != note.evidence.verification
        has_read_it = context.is_form or params.revision is not None
        only_adds = not (is_new or has_read_it) and (request.author != "user" or is_verifying)
        apply_evidence = extend_evidence if only_adds else replace_evidence
        note = replace(note, evidence=apply_evidence(note.evidence, params.evidence))
    if note.kind == "rule" and not context.note.rule and request.author != "user":
        raise Forbidden("Only the user can turn a note into a rule. Use add_rule for a rule of your own.")
    rule = params.rule or (note.rule if note.kind == "rule" else None)
    body = note.body if params.body is None else params.body
    if params.title is not None:
        title = params.title.strip()
    elif rule:
        title = rule_title(body)
    else:
        title = note.title
    note = replace(note, title=title, body=body, rule=rule)
    if rule and note != context.note:  # A rule that the user has changed is theirs.
        note = replace(note, author="user" if request.author == "user" else note.author, priority=max(note.priority, 2))
    return note


def _edit(context: _ActionContext) -> Note:
    """Replace the fields given. An empty `body` counts as absent, unless the user leaves the steps to stand alone."""
    params, note = context.params, context.note
    steps = note.steps if params.steps is None else params.steps
    is_blank = params.body is not None and not params.body.strip()
    if (is_blank and context.request.author != "user") if steps else params.body == "":
        context = context._replace(params=replace(params, body=None))
    return _apply_content(context, note, is_new=False)


def _confirm(context: _ActionContext) -> Note:
    """Return the note as holding for today's code. A draft becomes active."""
    request, note = context.request, context.note
    if note.status not in ("active", "draft") or note.has_expired(request.now):
        raise Conflict(f"Note {note.id} is out of use, so there is nothing to confirm. The user can restore it.")
    note = replace(note, anchors=context.confirm_anchors(), status="active")
    if find_unmerged_branch(request, note):
        note = record_branch(request, note)
    return scopes.add_confirming_task(request, note, request.bound_task)


def _supersede(context: _ActionContext) -> Note:
    """Replace the note with an existing one or a new one. Unlike the other actions, this stores its own changes."""
    request, params, editor, old = context.request, context.params, context.editor, context.note
    if params.replacement:
        new = request.notebook.note(params.replacement)
        if new.id != old.id and old.id not in new.supersedes and editor.may_change(new):
            editor.change(new, replace(new, supersedes=[*new.supersedes, old.id]), "link", params.reason)
    else:
        inherited = {name: getattr(old, name) for name in _INHERITED_FIELDS}
        if old.sharing == "pending":
            # The new note is private, so its trigger would hold calls without the user having accepted it.
            inherited["trigger"] = None
        blank = new_note(request, old.title, "", supersedes=[old.id], anchors=context.confirm_anchors(), **inherited)
        if old.rule and not old.is_live(request.now):
            check_rule_count(request, editor)
        new = validate_note(_apply_content(context, blank, is_new=True))
        new = editor.create(record_branch(request, new), params.reason)
    return supersede(editor, old, new, params.reason)


def _restore(context: _ActionContext) -> Note:
    _require_user(context)
    request, note = context.request, context.note
    if note.is_live(request.now):
        raise Conflict(f"Note {note.id} is active already.")
    restored = replace(note, status="active", superseded_by=None)
    if note.has_expired(request.now):
        return reset_expiry(request, restored)
    return extend_expiry(request, restored, restored)


def _undo(context: _ActionContext) -> Note:
    """Return the note as it was before the last change that has not been undone. Undoing its creation archives it."""
    _require_user(context)
    note = context.note
    undo_stack = []
    for event in context.request.notebook.history(note):
        if event.action != "undo":
            undo_stack.append(event)
        elif undo_stack:
            undo_stack.pop()
    if note.sharing and not (undo_stack and undo_stack[-1].detail.get("revision") == note.revision):
        raise Conflict(f"The last change to {note.id} was made in its file, by hand or by git. Undo it there.")
    if not undo_stack:
        raise Conflict(f"Every change to {note.id} has been undone. Restore it to have it back.")
    last = undo_stack[-1]
    earlier = replace(note, status="archived") if last.before is None else msgspec.convert(last.before, Note)
    if earlier.sharing == "pending" and note.sharing != "pending":
        raise Conflict(f"Undoing would put an unaccepted version of {note.id} into effect. Edit or archive it.")
    was_first_shared = last.action == "share" and not earlier.sharing
    return replace(earlier, sharing=None if was_first_shared else note.sharing)


def _share(context: _ActionContext) -> Note:
    """Return the note as its file is to hold it, anchored to today's paths and names. The editor writes the file."""
    _require_user(context)
    note = context.note
    if note.scope != "project":
        raise Conflict(f"Only a project's notes are shared, and {note.id} is of {note.scope} scope. Move it first.")
    if not note.sharing:
        context.request.notebook.shared.check_name_is_free(note.id)
    return replace(note, anchors=context.confirm_anchors())


def _accept(context: _ActionContext) -> Note:
    """Check that the note awaits acceptance. The editor records it."""
    _require_user(context)
    if context.note.sharing != "pending":
        raise Conflict(
            f"Note {context.note.id} is not a shared rule, trigger, goal or decision that awaits acceptance."
        )
    return context.note


def _require_user(context: _ActionContext) -> None:
    if context.request.author != "user":
        raise Forbidden(f"Only the user can {context.params.action} a note. Tell them, or save a new one.")


_ACTIONS: dict[str, Callable[[_ActionContext], Note]] = {
    "edit": _edit,
    "confirm": _confirm,
    "invalidate": lambda context: replace(context.note, status="invalidated"),
    "archive": lambda context: replace(context.note, status="archived"),
    "promote": lambda context: scopes.promote(context.request, context.note),
    "demote": lambda context: scopes.demote(context.request, context.note, context.params.task),
    "restore": _restore,
    "undo": _undo,
    "share": _share,
    "accept": _accept,
}
"""Each returns the note as the action leaves it, and stores nothing."""
