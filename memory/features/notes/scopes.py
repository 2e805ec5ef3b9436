"""A note's scope: which one a new note gets, and how it moves between task, project and global."""

from msgspec.structs import replace

from postil.memory.request import Request
from postil.protocol.errors import BadParams, Conflict
from postil.protocol.stored.notes import Note, Scope

_TASKS_FOR_PROJECT = 2
_TASKS_FOR_GLOBAL = 3


def resolve_task(request: Request, task_id: str | None) -> str | None:
    """Return the id of the task that the caller named, which must exist, or else of the one that it is working on."""
    return request.notebook.task(task_id).id if task_id else request.bound_task


def assign_scope(request: Request, note: Note, scope: Scope) -> Note:
    """Return the note with the scope that was asked for, or with project scope if it cannot have that one.

    An agent can only propose a note as global, unless `notes.auto_global` is set, since every project would see it.
    """
    if scope == "global" and request.author != "user" and not request.settings.notes.auto_global:
        return replace(note, scope="project", proposed_global=not note.anchors)
    if scope == "task" and not note.tasks:
        if request.author == "user":
            raise BadParams("A note of task scope needs a task. Name one in `task`.")
        return replace(note, scope="project")
    return replace(note, scope=scope, proposed_global=False)


def add_confirming_task(request: Request, note: Note, task: str | None) -> Note:
    """Return the note with one more task that has restated or confirmed it. Enough tasks widen its scope."""
    if task is None or task in note.tasks or note.rule:
        return note
    note = replace(note, tasks=[*note.tasks, task])
    if len(note.tasks) >= _TASKS_FOR_PROJECT:
        note = replace(note, status="active", scope="project" if note.scope == "task" else note.scope)
    if len(note.tasks) >= _TASKS_FOR_GLOBAL and note.scope == "project" and not (note.anchors or note.sharing):
        if request.settings.notes.auto_global:
            return replace(note, scope="global")
        return replace(note, proposed_global=True)
    return note


def promote(request: Request, note: Note) -> Note:
    """Return the note with the next wider scope."""
    if note.scope == "global":
        raise Conflict(f"Note {note.id} is global already.")
    if note.rule:
        raise Conflict("A rule stays in its project. If it applies everywhere, write it in a global page.")
    if note.scope == "project" and note.anchors:
        raise Conflict("A note tied to code stays in its project. Edit it to have no files or symbols first.")
    return assign_scope(request, note, "project" if note.scope == "task" else "global")


def demote(request: Request, note: Note, task_id: str | None) -> Note:
    """Return the note with the next narrower scope. If it is proposed as global and no task is named, decline that."""
    if note.scope == "global":
        return replace(note, scope="project")
    if note.scope == "task":
        raise Conflict(f"Note {note.id} belongs to a task already. Archive it instead.")
    if note.proposed_global and not task_id:
        return replace(note, proposed_global=False)
    tasks = request.notebook.tasks()
    task = resolve_task(request, task_id) or next((id for id in note.tasks if id in tasks), None)
    if task is None:
        raise BadParams("Name the task to move it to, in `task`.")
    return replace(note, scope="task", tasks=[task], proposed_global=False)
