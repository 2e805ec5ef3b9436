"""Keeps a task up to date without being asked: its steps, the files accessed and the symbols read.

Steps and files first go into the session's state, where they are *pending*. A *flush* writes them to the task, which is
stored with the notes. Prompts wait for the session's state, so a flush gives up soon if another process has the notes
locked, and is tried again in the background and at later steps.

The symbols that were read are saved as anchors in the activity store, for `resuming` to compare with the code later.
"""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec.structs import replace

from postil.memory.features.sessions.state import session_state
from postil.memory.request import Request
from postil.protocol.errors import Busy
from postil.protocol.methods.sessions import Todos
from postil.protocol.secrets import redact
from postil.protocol.stored.anchors import Anchor, Baseline
from postil.protocol.stored.tasks import MAX_STEP_CHARS, Step, Task, Touched
from postil.protocol.text import clip, one_line
from postil.ranking.recency import sort_newest_first
from postil.store.database import lock_timeout
from postil.store.index.queue import QueuedFile
from postil.store.notes.session_state import SessionState

_TITLE_CHARS = 48
_MAX_FILES = 200
_MAX_STEPS = 500
_STATUSES = ("pending", "in_progress", "completed")
_MAX_SYMBOLS_IN_FILE = 300
_TIMEOUT_SECONDS = 2
_SHORT_TIMEOUT_SECONDS = 0.02
"""The wait for the notes once a flush has failed, until one succeeds."""
_WHOLE_FILE = (1, None)


def write_todos(request: Request, params: Todos) -> None:
    """Make the model's todo list the steps of its task. The first list of a session with no task creates one."""
    if request.caller.subagent or not request.settings.agent.tasks:
        return
    steps = [_redact_step(step) for step in params.todos]
    with session_state(request) as state:
        task = find_active_task(request, state)
        if task and steps == task.steps and state.pending_steps is None:
            return  # The host is repeating the list that selecting the task pushed to it.
        state.record_todos(steps)
        try_flush(request, state)


def merge_todos(request: Request, steps: list[Step]) -> None:
    """Add or update some steps, for a host that reports them one by one. A step is identified by its text."""
    with session_state(request) as state:
        task = find_active_task(request, state)
    current = state.pending_steps or (task.steps if task else [])
    merged = {step.content: step for step in current}
    for step in steps:
        merged[_redact_step(step).content] = step
    write_todos(request, Todos(list(merged.values())[-_MAX_STEPS:]))


def update_todo(request: Request, todo_id: str, text: str, status: str) -> None:
    """Add, change or delete the step that a host knows by an id. An empty text or an unknown status changes nothing.

    Steps have no ids, so the session keeps each id's text. Steps with the same text are told apart by their order.
    """
    text = _redact_step(Step(text)).content
    with session_state(request) as state:
        task = find_active_task(request, state)
        steps = list(state.pending_steps if state.pending_steps is not None else task.steps if task else [])
        old_text = state.todo_texts.get(todo_id, text)
        if not old_text:
            return
        ids = [id for id, known in {**state.todo_texts, todo_id: old_text}.items() if known == old_text]
        state.record_todo_text(todo_id, None if status == "deleted" else text or old_text, _MAX_STEPS)
    positions = [position for position, step in enumerate(steps) if step.content == old_text][ids.index(todo_id) :]
    if not positions:
        positions.append(len(steps))
        steps.append(Step(old_text))
    step = steps[positions[0]]
    if status == "deleted":
        del steps[positions[0]]
    else:
        steps[positions[0]] = replace(
            step, content=text or old_text, status=status if status in _STATUSES else step.status
        )
    write_todos(request, Todos(steps[-_MAX_STEPS:]))


def _redact_step(step: Step) -> Step:
    """Take credentials out of a step, since an event cannot be refused. That may lengthen it, so it is cut again."""
    return Step(clip(redact(step.content), MAX_STEP_CHARS), step.status)


def record_file_access(
    request: Request, path: str, *, written: bool, lines: tuple[int, int | None] = _WHOLE_FILE
) -> None:
    """Record that the caller has read or written a file of its project.

    A read goes to the caller's own margin. The file and its symbols go to the task of the top-level session.
    """
    with session_state(request) as state:
        if not written:
            state.record_file_read(path)
            state.work.record_read(path, lines)
    session_id = request.top_session
    if not session_id:
        return
    with session_state(request, session_id) as state:
        if written:
            state.record_work()
        if request.settings.learning.enabled:
            from postil.memory.features.sessions.recording import record_access

            record_access(request, state, path, written=written)
        if not request.settings.agent.tasks:
            return
        state.set_pending_files(_merge_files(state.pending_files, [Touched(path, written)]))
        try_flush(request, state)
    if request.mode.one_shot:
        request.project.hook_queue.put(QueuedFile(path, session_id, request.snapshot.digest(path), written, lines))
    else:
        background = request.for_background()
        request.project.tracking.start(
            lambda: record_seen_symbols(background, session_id, path, written, lines), _TIMEOUT_SECONDS
        )


def try_flush(request: Request, state: SessionState) -> None:
    """Write the pending steps and files to the task, or leave them pending if the notes stay locked.

    The wait is short, because prompts and queries queue behind it.
    """
    try:
        with lock_timeout(_SHORT_TIMEOUT_SECONDS if state.flush_failed else _TIMEOUT_SECONDS):
            _flush(request, state)
    except Busy:
        if not (state.flush_failed or request.mode.one_shot):
            request.project.tracking.start(lambda: retry_failed_flush(request.for_background(), state.id))
        state.record_failed_flush()


def retry_failed_flush(request: Request, session_id: str | None = None) -> None:
    """If the session's last flush failed, wait until the notes are free and flush again.

    The session's state is not locked during that long wait, since its prompts need it.
    """
    with session_state(request, session_id) as state:
        if not state.flush_failed:
            return
    with request.notebook.open_or_create().notes.writing():
        pass
    with session_state(request, session_id) as state, lock_timeout(_TIMEOUT_SECONDS):
        _flush(request, state)


def _flush(request: Request, state: SessionState) -> None:
    """Write the pending steps and files to the session's task. If it has none, steps create one."""
    steps, files = state.pending_steps, state.pending_files[::-1]

    def add_pending(task: Task) -> Task:
        return replace(task, steps=task.steps if steps is None else steps, files=_merge_files(task.files, files))

    task = find_active_task(request, state)
    if task:
        change_task(request, task.id, add_pending)
    elif steps:
        title = one_line(steps[0].content, _TITLE_CHARS) or one_line(state.first_message, _TITLE_CHARS)
        task = create_task(request, title or "Untitled task", steps=steps, files=_merge_files([], files))
        bind_task(request, state, task.id)
    state.record_flush(has_task=task is not None)


def find_active_task(request: Request, state: SessionState) -> Task | None:
    """Return the session's task, unless it has none or that one is archived."""
    task = request.notebook.tasks().get(state.task) if state.task else None
    return task if task and not task.archived else None


def list_tasks_newest_first(request: Request) -> list[Task]:
    """Return the project's tasks, the most recently changed first and the archived ones last."""
    tasks = sort_newest_first(list(request.notebook.tasks().values()), lambda task: task.updated_at, request.now)
    return sorted(tasks, key=lambda task: task.archived)


def create_task(request: Request, title: str, **fields: Any) -> Task:
    """Save and return a new task, without binding it to a session."""
    from postil.memory.features.notes.fields import new_id  # This loads all the declarations of notes, which is slow.

    task = Task(id=new_id("t"), title=title, created_at=request.now, updated_at=request.now, **fields)
    with request.notebook.open_or_create().notes.writing() as writer:
        writer.put("tasks", task)
    return task


def change_task(request: Request, task_id: str, change: Callable[[Task], Task]) -> Task:
    """Apply `change` to a task, and return the result. If it loses a title or a step, the history keeps the old text.

    `change` is called twice: to see whether a write is needed, and then under the lock, on the task as it is by then.
    """
    notebook = request.notebook
    task = notebook.task(task_id)
    if change(task) == task:
        return task
    with notebook.open_or_create().notes.writing() as writer:
        before = notebook.task(task_id)
        task = replace(change(before), updated_at=request.now)
        writer.put("tasks", task)
        dropped_steps = {step.content for step in before.steps} - {step.content for step in task.steps}
        if dropped_steps or before.title != task.title:
            old_text = "\n".join([before.title, *(step.content for step in before.steps)])
            writer.record([request.event("edit", task_id, before=old_text)])
    return task


def bind_task(request: Request, state: SessionState, task_id: str) -> None:
    """Give a session a task, and hand the task the symbols that the session read while it had none."""
    state.bind_task(task_id)
    if activity := request.notebook.sessions.open_activity_store():
        for path, anchors in activity.take_seen(f"session:{state.id}").items():
            earlier = activity.seen(task_id, path).get(path, [])
            activity.save_seen(task_id, path, _merge_anchors(anchors, earlier))


def record_seen_symbols(
    request: Request, session_id: str, path: str, written: bool, lines: tuple[int, int | None]
) -> None:
    """Save the baselines of the symbols that a session has just seen in a file, for its task if it has one.

    A write renews the baselines of all that was read in the file before, so a task's own edit is never told to it.
    """
    anchors = request.anchors.light_anchors_in(path) if written else request.anchors.light_anchors_in(path, *lines)

    def combine(earlier: list[Anchor]) -> list[Anchor]:
        if written and earlier:
            earlier_symbols = {anchor.symbol for anchor in earlier}
            return [anchor for anchor in anchors if anchor.symbol in earlier_symbols]
        return anchors if lines == _WHOLE_FILE else _merge_anchors(anchors, earlier)

    _save_seen(request, session_id, path, request.snapshot.digest(path), combine)


def record_seen_content(request: Request, session_id: str, path: str, digest: int | None) -> None:
    """Save only the digest of what a session saw, for a file that has changed or moved before it could be parsed."""
    _save_seen(request, session_id, path, digest, lambda earlier: earlier)


def _save_seen(
    request: Request, session_id: str, path: str, digest: int | None, combine: Callable[[list[Anchor]], list[Anchor]]
) -> None:
    """Save what `combine` makes of the symbols seen earlier. With none, save the digest, which finds a moved file."""
    if activity := request.notebook.sessions.open_activity_store():
        with session_state(request, session_id, save=False) as state:
            task = find_active_task(request, state)
            reader = task.id if task else f"session:{state.id}"
            earlier = [anchor for anchor in activity.seen(reader, path).get(path, []) if anchor.symbol]
            anchors = combine(earlier)[:_MAX_SYMBOLS_IN_FILE]
            activity.save_seen(reader, path, anchors or [Anchor(path, None, Baseline(file_digest=digest or 0))])


def _merge_anchors(newer: list[Anchor], older: list[Anchor]) -> list[Anchor]:
    """Combine two readings of a file. A symbol that was not read again keeps its earlier baseline."""
    read_again = {anchor.symbol for anchor in newer}
    return [*newer, *(anchor for anchor in older if anchor.symbol not in read_again)][:_MAX_SYMBOLS_IN_FILE]


def _merge_files(files: list[Touched], accesses: Iterable[Touched]) -> list[Touched]:
    """Add accesses, given oldest first, to a list that has written files first and then the most recent.

    Reading a file that was written changes nothing.
    """
    for access in accesses:
        old = next((file for file in files if file.path == access.path), None)
        if old and old.written and not access.written:
            continue
        others = [file for file in files if file is not old]
        files = sorted([access, *others], key=lambda file: not file.written)
    return files[:_MAX_FILES]
