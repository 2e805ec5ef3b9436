"""A note's scope: where a new one goes, and how it rises as more tasks come upon it."""

from msgspec.structs import replace

from postil.memory.request import Request
from postil.protocol.errors import BadParams, Conflict
from postil.protocol.stored.notes import Note, Scope

_TASKS_FOR_PROJECT = 2
_TASKS_FOR_GLOBAL = 3


def current_task(request: Request, named: str | None) -> str | None:
    return request.notebook.task(named).id if named else request.bound_task


def scoped(request: Request, note: Note, wanted: Scope) -> Note:
    """An agent's wish for global is a proposal, since every other project would be told the note."""
    if wanted == "global" and request.author != "user" and not request.settings.notes.auto_global:
        return replace(note, scope="project", proposed_global=not note.anchors)
    if wanted == "task" and not note.tasks:
        if request.author == "user":
            raise BadParams("A note of task scope needs a task. Name one in `task`.")
        return replace(note, scope="project")
    return replace(note, scope=wanted, proposed_global=False)


def corroborated(request: Request, note: Note, task: str | None) -> Note:
    """The note once another task has come upon it."""
    if task is None or task in note.tasks or note.rule:
        return note
    note = replace(note, tasks=[*note.tasks, task])
    if len(note.tasks) >= _TASKS_FOR_PROJECT:
        note = replace(note, status="active", scope="project" if note.scope == "task" else note.scope)
    if len(note.tasks) >= _TASKS_FOR_GLOBAL and note.scope == "project" and not (note.anchors or note.sharing):
        return (
            replace(note, scope="global") if request.settings.notes.auto_global else replace(note, proposed_global=True)
        )
    return note


def promoted(request: Request, note: Note) -> Note:
    if note.scope == "global":
        raise Conflict(f"Note {note.id} is global already.")
    if note.rule:
        raise Conflict("A rule stays in its project. Write what holds everywhere in a global page.")
    if note.scope == "project" and note.anchors:
        raise Conflict("A note tied to code stays in its project. Edit it to have no files or symbols first.")
    return scoped(request, note, "project" if note.scope == "task" else "global")


def demoted(request: Request, note: Note, named_task: str | None) -> Note:
    if note.scope == "global":
        return replace(note, scope="project")
    if note.scope == "task":
        raise Conflict(f"Note {note.id} belongs to a task already. Archive it instead.")
    if note.proposed_global and not named_task:
        return replace(note, proposed_global=False)
    tasks = request.notebook.tasks()
    task = current_task(request, named_task) or next((task for task in note.tasks if task in tasks), None)
    if task is None:
        raise BadParams("Name the task to move it to, in `task`.")
    return replace(note, scope="task", tasks=[task], proposed_global=False)
