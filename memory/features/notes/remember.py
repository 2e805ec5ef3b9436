"""The handlers of `remember` and `add_rule`. Each saves a new note, unless an existing one says the same."""

import re

from msgspec.structs import replace

from postil.memory.features.notes import scopes
from postil.memory.features.notes.branches import find_unmerged_branch, record_branch
from postil.memory.features.notes.editing import NoteEditor, editing
from postil.memory.features.notes.fields import (
    advise_on_anchors,
    apply_fields,
    extend_expiry,
    new_note,
    place_anchors,
    validate_note,
)
from postil.memory.features.notes.merging import MAX_SIMILAR, find_similar_notes, merge_notes
from postil.memory.request import Request
from postil.memory.workspace.manifests import project_tags
from postil.protocol.display.notes import anchor_line, note_headline
from postil.protocol.errors import BadParams, Conflict, Forbidden, OverLimit
from postil.protocol.methods.notes import AddRule, Remember, Saved
from postil.protocol.stored.notes import Note, Scope
from postil.protocol.text import format_count, one_line
from postil.ranking.notes.triggers import find_trigger_faults

MAX_AGENT_RULES = 100
_RULE_TITLE_CHARS = 120
_SCOPES_NARROWEST_FIRST: tuple[Scope, ...] = ("task", "project", "global")


def remember(request: Request, params: Remember) -> Saved:
    """Save a note or merge it into its duplicate, and supersede the notes that it replaces."""
    if params.kind == "rule":
        raise BadParams("Rules are made with add_rule, which says whether it is a must or a never.")
    task = scopes.resolve_task(request, params.task)
    status = "draft" if params.draft else "active"
    note = new_note(request, params.title, params.body, status=status, tasks=[task] if task else [])
    note = replace(note, evidence=params.evidence or note.evidence)
    anchors = place_anchors(request, params)
    advice = advise_on_anchors(request, params, anchors)
    note = apply_fields(request, note, params, anchors, is_new=True)
    note = validate_note(scopes.assign_scope(request, note, params.scope))
    note = record_branch(request, note)
    explicit_fields = {name for name in ("kind", "expires_at") if getattr(params, name) is not None}
    with editing(request) as editor:
        replaced = [request.notebook.note(id) for id in dict.fromkeys(params.supersedes)]
        note = replace(note, supersedes=[old.id for old in replaced])
        note, saved = _create_or_merge(request, editor, note, explicit_fields)
        for old in replaced:
            supersede(editor, old, note, "")
        if saved.action == "created":
            saved.archived = _archive_over_cap(request, editor, note)
    saved.text = _format_result(request, note, saved, _build_remarks(request, params, note, saved) + advice)
    return saved


def add_rule(request: Request, params: AddRule) -> Saved:
    """Save a rule, or reinforce the one that says the same."""
    if request.author == "subagent":
        raise Forbidden("Subagents cannot add rules. Tell the agent that started you.")
    text = params.text.strip()
    rule = validate_note(new_note(request, rule_title(text) or "-", text, kind="rule", rule=params.kind, priority=2))
    with editing(request) as editor:
        rule, saved = _create_or_merge(request, editor, rule, {"kind"})
        if saved.action == "created":
            check_rule_count(request, editor)
    saved.text = _format_result(request, rule, saved, [])
    return saved


def rule_title(text: str) -> str:
    """Return a rule's title, which is the start of its text on one line."""
    return one_line(re.sub(r"\s+", " ", text), _RULE_TITLE_CHARS)


def check_rule_count(request: Request, editor: NoteEditor) -> None:
    """Raise `OverLimit` if the caller is an agent, and agents have as many active rules as they may."""
    count = sum(
        note.kind == "rule" and note.author == "agent" and note.is_live(request.now) for note in editor.notes.values()
    )
    if request.author != "user" and count >= MAX_AGENT_RULES:
        raise OverLimit(f"Agents have {MAX_AGENT_RULES} rules in this project already. Archive one with forget first.")


def list_trigger_warnings(request: Request, note: Note) -> list[str]:
    """Return a line for each reason why the note's trigger may never fire."""
    faults = find_trigger_faults(note.trigger, project_tags(request.root)) if note.trigger else []
    return [f"Its trigger may never fire: {fault}." for fault in faults]


def supersede(editor: NoteEditor, old: Note, replacement: Note, reason: str) -> Note:
    """Mark `old` as replaced by another note, which must be active, and return it."""
    if old.id == replacement.id:
        raise Conflict(f"Note {old.id} cannot replace itself. Name another note, or edit this one.")
    if not replacement.is_live(editor.now):
        state = "expired" if replacement.status == "active" else replacement.status
        raise Conflict(f"The replacement is {state}, so nothing would be recalled in its place. Name an active note.")
    return editor.change(old, replace(old, status="superseded", superseded_by=replacement.id), "supersede", reason)


def _create_or_merge(request: Request, editor: NoteEditor, new: Note, explicit_fields: set[str]) -> tuple[Note, Saved]:
    """Merge the note into the closest one that can absorb it, or else store it. Return the note that now holds it."""
    similar = find_similar_notes(new, request.notebook, editor.notes, request.now)
    similar = [note for note in similar if note.id not in new.supersedes]
    similar_ids = [note.id for note in similar]
    for old in similar:
        combined = merge_notes(old, new, explicit_fields)
        if combined and _can_absorb(editor, old, combined, new):
            similar_ids.remove(old.id)
            note = _absorb(request, editor, old, combined, new, explicit_fields) if editor.may_change(old) else old
            saved = Saved(
                id=old.id, action="reinforced" if combined == old else "merged", similar=similar_ids[:MAX_SIMILAR]
            )
            return note, saved
    return editor.create(new), Saved(id=new.id, action="created", similar=similar_ids[:MAX_SIMILAR])


def _can_absorb(editor: NoteEditor, old: Note, combined: Note, new: Note) -> bool:
    """Tell whether `old` can stand in for `new`. `combined` is what merging the two gives."""
    if new.supersedes:
        return False
    adds_nothing = combined == old
    if not editor.may_change(old):
        # It stays as it is, so it must already hold the new note, be as active and last as long.
        return adds_nothing and old.status in ("active", new.status) and old.expires_at in (None, new.expires_at)
    # What a draft adds must stay out of recall.
    return adds_nothing or (old.status, new.status) != ("active", "draft")


def _absorb(
    request: Request, editor: NoteEditor, old: Note, combined: Note, new: Note, explicit_fields: set[str]
) -> Note:
    """Store `combined` in place of `old`. It takes on the new note's status, scope and expiry where they go further."""
    note = replace(combined, reinforced=old.reinforced + 1, status="active" if new.status == "active" else old.status)
    is_wider = _SCOPES_NARROWEST_FIRST.index(new.scope) > _SCOPES_NARROWEST_FIRST.index(old.scope)
    if is_wider and not (new.scope == "global" and note.anchors):
        note = replace(note, scope=new.scope)
    if new.proposed_global and not note.anchors and note.scope == "project":
        note = replace(note, proposed_global=True)
    if note.rule and request.author == "user" and not note.sharing:
        note = replace(note, author="user")
    if "expires_at" not in explicit_fields:
        extended = extend_expiry(request, old, replace(new, kind=old.kind, priority=note.priority))
        note = replace(note, expires_at=extended.expires_at)
    note = scopes.add_confirming_task(request, note, new.tasks[0] if new.tasks else None)
    if find_unmerged_branch(request, old):  # It has now been said on this branch too.
        note = record_branch(request, note)
    # The note keeps its own wording, so a different one goes into the history.
    wording = {} if (new.title, new.body) == (old.title, old.body) else {"title": new.title, "body": new.body}
    return editor.change(old, note, "reinforce" if combined == old else "merge", **wording)


def _archive_over_cap(request: Request, editor: NoteEditor, new: Note) -> list[str]:
    """Archive the least valued notes, so that the new one fits within `notes.max_active`. Return their ids."""
    cap = request.settings.notes.max_active

    def counts_toward_cap(note: Note) -> bool:
        is_exempt = note.rule or note.sharing or note.scope == "global" or note.id in new.supersedes
        return note.is_live(request.now) and not is_exempt

    if not (cap and counts_toward_cap(new)):
        return []
    active = [note for note in editor.notes.values() if counts_toward_cap(note)]
    excess = len(active) + 1 - cap
    if excess <= 0:
        return []
    reads = request.notebook.reads([note.id for note in active])
    active.sort(key=lambda note: (note.priority, reads.get(note.id, 0) + note.reinforced, note.updated_at))
    reason = f"over the cap of {format_count(cap, 'active note')}"
    for note in active[:excess]:
        editor.change(note, replace(note, status="archived"), "archive", reason)
    return [note.id for note in active[:excess]]


def _build_remarks(request: Request, params: Remember, note: Note, saved: Saved) -> list[str]:
    """Tell the caller where the note is anchored, and whatever went otherwise than it may expect."""
    remarks = [anchor_line(request.anchors.locate(anchor)) for anchor in note.anchors]
    if params.scope != note.scope and saved.action == "created":
        why = "no task is selected" if params.scope == "task" else "only the user makes a note global"
        remarks.append(f"Saved for this project, since {why}.")
    elif params.scope == "global" and note.scope != "global" and note.anchors:
        remarks.append("It stays in this project, since it is tied to code.")
    elif note.proposed_global:
        remarks.append("It is proposed to the user as a global note.")
    remarks += list_trigger_warnings(request, note)
    if saved.archived:
        remarks.append(f"Archived to stay within notes.max_active: {', '.join(saved.archived)}.")
    return remarks


def _format_result(request: Request, note: Note, saved: Saved, remarks: list[str]) -> str:
    verb = {"created": "Saved", "merged": "Merged into", "reinforced": "Already known, as"}[saved.action]
    lines = [f"{verb} {note_headline(note, request.now)}", *remarks]
    if similar := [other for id in saved.similar if (other := request.notebook.notes().get(id))]:
        lines.append(f"Similar notes. If {note.id} replaces one, supersede that with revise_memory:")
        lines += [f"  {note_headline(other, request.now)}" for other in similar]
    return "\n".join(lines)
