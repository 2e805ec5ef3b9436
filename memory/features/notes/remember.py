"""`remember` and `add_rule`."""

import re

from msgspec.structs import replace

from postil.memory.features.notes import scopes
from postil.memory.features.notes.editing import NoteEditor, editing
from postil.memory.features.notes.fields import new_note, placed, prolonged, validated, with_fields
from postil.memory.features.notes.merging import MAX_SIMILAR, merged, similar_to
from postil.memory.request import Request
from postil.memory.workspace.manifests import project_tags
from postil.protocol.display.notes import anchor_line, brief
from postil.protocol.errors import BadParams, Conflict, Forbidden, OverLimit
from postil.protocol.methods.notes import AddRule, Remember, Saved
from postil.protocol.stored.notes import Note, Scope
from postil.protocol.text import counted, one_line
from postil.ranking.notes.triggers import faults

MAX_AGENT_RULES = 100
_RULE_TITLE_CHARS = 120
_WIDTH: tuple[Scope, ...] = ("task", "project", "global")


def remember(request: Request, params: Remember) -> Saved:
    if params.kind == "rule":
        raise BadParams("Rules are made with add_rule, which says whether it is a must or a never.")
    task = scopes.current_task(request, params.task)
    note = new_note(
        request, params.title, params.body, status="draft" if params.draft else "active", tasks=[task] * bool(task)
    )
    note = with_fields(request, note, params, placed(request, params), is_new=True)
    note = validated(scopes.scoped(request, note, params.scope))
    given = {name for name in ("kind", "expires_at") if getattr(params, name) is not None}
    with editing(request) as editor:
        replaced = [request.notebook.note(id) for id in dict.fromkeys(params.supersedes)]
        note, saved = _save(request, editor, replace(note, supersedes=[old.id for old in replaced]), given)
        for old in replaced:
            supersede(editor, old, note, "")
        saved.archived = _make_room(request, editor, note) if saved.action == "created" else []
    remarks = [anchor_line(request.anchors.locate(anchor)) for anchor in note.anchors]
    if params.scope != note.scope and saved.action == "created":
        why = "no task is selected" if params.scope == "task" else "only the user makes a note global"
        remarks.append(f"Saved for this project, since {why}.")
    elif params.scope == "global" and note.scope != "global" and note.anchors:
        remarks.append("It stays in this project, since it is tied to code.")
    elif note.proposed_global:
        remarks.append("It is proposed to the user as a global note.")
    for fault in faults(note.trigger, project_tags(request.root)) if note.trigger else ():
        remarks.append(f"Its trigger may never fire: {fault}.")
    if saved.archived:
        remarks.append(f"Archived to stay within notes.max_active: {', '.join(saved.archived)}.")
    return _described(request, note, saved, remarks)


def add_rule(request: Request, params: AddRule) -> Saved:
    if request.author == "subagent":
        raise Forbidden("Subagents cannot add rules. Tell the agent that started you.")
    text = params.text.strip()
    rule = validated(new_note(request, rule_title(text) or "-", text, kind="rule", rule=params.kind, priority=2))
    with editing(request) as editor:
        rule, saved = _save(request, editor, rule, {"kind"})
        if saved.action == "created":
            check_rule_count(request, editor)
    return _described(request, rule, saved, [])


def rule_title(text: str) -> str:
    return one_line(re.sub(r"\s+", " ", text), _RULE_TITLE_CHARS)


def check_rule_count(request: Request, editor: NoteEditor) -> None:
    count = sum(
        note.kind == "rule" and note.author == "agent" and note.is_live(request.now) for note in editor.notes.values()
    )
    if request.author != "user" and count >= MAX_AGENT_RULES:
        raise OverLimit(f"Agents have {MAX_AGENT_RULES} rules in this project already. Archive one with forget first.")


def supersede(editor: NoteEditor, old: Note, replacement: Note, reason: str) -> Note:
    if old.id == replacement.id:
        raise Conflict(f"Note {old.id} cannot replace itself. Name another note, or edit this one.")
    if not replacement.is_live(editor.now):
        state = "expired" if replacement.status == "active" else replacement.status
        raise Conflict(f"The replacement is {state}, so nothing would be recalled in its place. Name an active note.")
    return editor.change(old, replace(old, status="superseded", superseded_by=replacement.id), "supersede", reason)


def _save(request: Request, editor: NoteEditor, new: Note, given: set[str]) -> tuple[Note, Saved]:
    similar = similar_to(new, request.notebook, editor.notes, request.now)
    similar = [note for note in similar if note.id not in new.supersedes]
    ids = [note.id for note in similar]
    for old in similar:
        if (both := merged(old, new, given)) and _can_absorb(editor, old, both, new):
            ids.remove(old.id)
            note = _restate(request, editor, old, both, new, given) if editor.may_change(old) else old
            return note, Saved(id=old.id, action="reinforced" if both == old else "merged", similar=ids[:MAX_SIMILAR])
    return editor.create(new), Saved(id=new.id, action="created", similar=ids[:MAX_SIMILAR])


def _can_absorb(editor: NoteEditor, old: Note, both: Note, new: Note) -> bool:
    if new.supersedes:
        return False
    if not editor.may_change(old):  # Then it has to hold the new note already, as firmly and for as long.
        return both == old and old.status in ("active", new.status) and old.expires_at in (None, new.expires_at)
    return both == old or (old.status, new.status) != ("active", "draft")  # What a draft adds stays out of recall.


def _restate(request: Request, editor: NoteEditor, old: Note, both: Note, new: Note, given: set[str]) -> Note:
    note = replace(both, reinforced=old.reinforced + 1, status="active" if new.status == "active" else old.status)
    if _WIDTH.index(new.scope) > _WIDTH.index(old.scope) and not (new.scope == "global" and note.anchors):
        note = replace(note, scope=new.scope)
    if new.proposed_global and not note.anchors and note.scope == "project":
        note = replace(note, proposed_global=True)
    if note.rule and request.author == "user" and not note.sharing:
        note = replace(note, author="user")
    if "expires_at" not in given:
        lasting = prolonged(request, old, replace(new, kind=old.kind, priority=note.priority))
        note = replace(note, expires_at=lasting.expires_at)
    note = scopes.corroborated(request, note, next(iter(new.tasks), None))
    wording = {} if (new.title, new.body) == (old.title, old.body) else {"title": new.title, "body": new.body}
    return editor.change(old, note, "reinforce" if both == old else "merge", **wording)


def _make_room(request: Request, editor: NoteEditor, new: Note) -> list[str]:
    cap = request.settings.notes.max_active

    def counts(note: Note) -> bool:
        is_exempt = note.rule or note.sharing or note.scope == "global" or note.id in new.supersedes
        return note.is_live(request.now) and not is_exempt

    live = list(filter(counts, editor.notes.values())) if cap and counts(new) else []
    if not live or len(live) < cap:
        return []
    reads = request.notebook.reads([note.id for note in live])
    live.sort(key=lambda note: (note.priority, reads.get(note.id, 0) + note.reinforced, note.updated_at))
    reason = f"over the cap of {counted(cap, 'active note')}"
    return [editor.change(n, replace(n, status="archived"), "archive", reason).id for n in live[: len(live) + 1 - cap]]


def _described(request: Request, note: Note, saved: Saved, remarks: list[str]) -> Saved:
    verb = {"created": "Saved", "merged": "Merged into", "reinforced": "Already known, as"}[saved.action]
    lines = [f"{verb} {brief(note, request.now)}", *remarks]
    if similar := [other for id in saved.similar if (other := request.notebook.notes().get(id))]:
        lines.append(f"Similar notes. If {note.id} replaces one, supersede that with revise_memory:")
        lines += [f"  {brief(other, request.now)}" for other in similar]
    saved.text = "\n".join(lines)
    return saved
