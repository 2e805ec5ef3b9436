"""What flows into a task by itself: the todo list, the files touched and the symbols read."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec.structs import replace

from postil.memory.features.sessions.lifecycle import session_state
from postil.memory.request import Request
from postil.protocol.errors import Busy
from postil.protocol.methods.sessions import Todos
from postil.protocol.secrets import redact
from postil.protocol.stored.anchors import Anchor
from postil.protocol.stored.tasks import MAX_STEP_CHARS, Step, Task, Touched
from postil.protocol.text import clip, one_line
from postil.store.database import waiting_at_most
from postil.store.index.queue import QueuedFile
from postil.store.notes.session_state import SessionState

_TITLE_CHARS = 48
_MAX_FILES = 200
_MAX_STEPS = 500
_MAX_JUST_READ = 20
_MAX_SYMBOLS_IN_FILE = 300
_PATIENCE_SECONDS = 2
_GLANCE_SECONDS = 0.02


def write_todos(request: Request, params: Todos) -> None:
    if request.caller.subagent or not request.settings.agent.tasks:
        return
    steps = list(map(_screened, params.todos))
    with session_state(request) as state:
        task = active_task(request, state)
        if task and steps == task.steps and state.due_steps is None:
            return  # The host is repeating the list that selecting the task pushed to it.
        state.has_worked |= bool(steps)
        state.due_steps, state.own_todos = steps, True
        catch_up(request, state)


def merge_todos(request: Request, steps: list[Step]) -> None:
    """For hosts that report steps one by one. A step is known by its text."""
    with session_state(request) as state:
        task = active_task(request, state)
    merged = {step.content: step for step in state.due_steps or (task.steps if task else ())}
    merged.update((_screened(step).content, step) for step in steps)
    write_todos(request, Todos(list(merged.values())[-_MAX_STEPS:]))


def _screened(step: Step) -> Step:
    """An event cannot be refused, so a credential in it is taken out instead. The mark left may be the longer."""
    return Step(clip(redact(step.content), MAX_STEP_CHARS), step.status)


def touch(request: Request, path: str, *, written: bool, lines: tuple[int, int | None] = (1, None)) -> None:
    """The caller has read or written a file of its project."""
    with session_state(request) as state:
        if not written:
            state.just_read = [*state.just_read[-_MAX_JUST_READ:], path]
    if not (session := request.top_session):
        return
    with session_state(request, session) as state:
        state.has_worked |= written
        if not request.settings.agent.tasks:
            return
        state.files = _with(state.files, [Touched(path, written)])
        catch_up(request, state)
    if request.mode.one_shot:
        request.project.hook_queue.put(QueuedFile(path, session, request.snapshot.digest(path), written, lines))
    else:
        later = request.for_background()
        request.project.tracking.start(lambda: note_symbols(later, session, path, written, lines), _PATIENCE_SECONDS)


def catch_up(request: Request, state: SessionState) -> None:
    """Prompts and queries queue behind this, so if the notes are locked the session keeps what is due for later."""
    try:
        with waiting_at_most(_GLANCE_SECONDS if state.is_behind else _PATIENCE_SECONDS):
            _write_what_is_due(request, state)
    except Busy:
        if not (state.is_behind or request.mode.one_shot):
            request.project.tracking.start(lambda: catch_up_when_free(request.for_background(), state.id))
        state.is_behind = True


def catch_up_when_free(request: Request, session: str | None = None) -> None:
    """The long wait for the notes is made without the session, which its prompts need meanwhile."""
    with session_state(request, session) as state:
        if not state.is_behind:
            return
    with request.notebook.open_or_create().notes.writing():
        pass
    with session_state(request, session) as state, waiting_at_most(_PATIENCE_SECONDS):
        _write_what_is_due(request, state)


def _write_what_is_due(request: Request, state: SessionState) -> None:
    steps = state.due_steps

    def updated(task: Task) -> Task:
        return replace(task, steps=task.steps if steps is None else steps, files=_with(task.files, state.files[::-1]))

    if task := active_task(request, state):
        change_task(request, task.id, updated)
        state.files = []
    elif steps:
        title = one_line(steps[0].content, _TITLE_CHARS) or one_line(state.opening, _TITLE_CHARS)
        task = create_task(request, title or "Untitled task", steps=steps, files=_with([], state.files[::-1]))
        bind(request, state, task.id)
        state.files = []
    state.due_steps, state.is_behind = None, False


def active_task(request: Request, state: SessionState) -> Task | None:
    task = request.notebook.tasks().get(state.task) if state.task else None
    return task if task and not task.archived else None


def create_task(request: Request, title: str, **fields: Any) -> Task:
    from postil.memory.features.notes.fields import new_id  # With it come all the declarations of notes.

    task = Task(id=new_id("t"), title=title, created_at=request.now, updated_at=request.now, **fields)
    with request.notebook.open_or_create().notes.writing() as writer:
        writer.put("tasks", task)
    return task


def change_task(request: Request, id: str, change: Callable[[Task], Task]) -> Task:
    notebook = request.notebook
    if change(task := notebook.task(id)) == task:
        return task
    with notebook.open_or_create().notes.writing() as writer:
        before = notebook.task(id)
        writer.put("tasks", task := replace(change(before), updated_at=request.now))
        dropped = {step.content for step in before.steps} - {step.content for step in task.steps}
        if dropped or before.title != task.title:
            earlier = "\n".join([before.title, *(step.content for step in before.steps)])
            writer.record([request.event("edit", id, before=earlier)])
    return task


def bind(request: Request, state: SessionState, task: str) -> None:
    """The symbols that the session read before it had a task become the task's."""
    state.task = task
    if activity := request.notebook.sessions.open_activity_store():
        for path, anchors in activity.take_seen(f"session:{state.id}").items():
            activity.save_seen(task, path, _over(anchors, activity.seen(task, path).get(path, [])))


def _over(newer: list[Anchor], older: list[Anchor]) -> list[Anchor]:
    """A symbol that was not read again keeps its earlier baseline."""
    read = {anchor.symbol for anchor in newer}
    return [*newer, *(anchor for anchor in older if anchor.symbol not in read)][:_MAX_SYMBOLS_IN_FILE]


def _with(files: list[Touched], touches: Iterable[Touched]) -> list[Touched]:
    for new in touches:
        old = next((file for file in files if file.path == new.path), None)
        if new.written or not (old and old.written):
            files = sorted([new, *(file for file in files if file is not old)], key=lambda file: not file.written)
    return files[:_MAX_FILES]


def note_symbols(request: Request, session: str, path: str, written: bool, lines: tuple[int, int | None]) -> None:
    """After the task's own write to a file, nothing in it is news."""
    anchors = request.anchors.symbols_of(path) if written else request.anchors.symbols_of(path, *lines)
    activity = request.notebook.sessions.open_activity_store()
    with session_state(request, session, save=False) as state:
        reader = task.id if (task := active_task(request, state)) else f"session:{state.id}"
        earlier: list[Anchor] = activity.seen(reader, path).get(path, []) if activity else []
        if written and earlier:
            known = {old.symbol for old in earlier}
            anchors = [anchor for anchor in anchors if anchor.symbol in known]
        elif lines != (1, None):
            anchors = _over(anchors, earlier)
        if activity and (anchors or earlier):
            activity.save_seen(reader, path, anchors[:_MAX_SYMBOLS_IN_FILE])
