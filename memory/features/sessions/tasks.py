"""The `manage_task` operation, and searching among tasks."""

from collections.abc import Callable

from msgspec.structs import replace

from postil.memory.features.sessions.resuming import find_changes_since_read
from postil.memory.features.sessions.state import require_session_id, session_state
from postil.memory.features.sessions.tracking import (
    bind_task,
    change_task,
    create_task,
    list_tasks_newest_first,
    retry_failed_flush,
    try_flush,
)
from postil.memory.request import Request
from postil.protocol.display.tasks import task_headline, task_lines
from postil.protocol.errors import BadParams, Conflict, Forbidden
from postil.protocol.methods.search import TaskHit
from postil.protocol.methods.tasks import ManageTask, TaskResult
from postil.protocol.stored.tasks import Task
from postil.protocol.text import fit_lines, one_line
from postil.ranking.query import Query
from postil.ranking.texts import TextIndex, scale_scores, weigh_terms

_TITLE_WEIGHT = 2
_DETAILS_WEIGHT = 1
_FILES_IN_LIST = 3
_FILES_IN_DESCRIPTION = 15
_TASKS_IN_ERROR = 8


def manage_task(request: Request, params: ManageTask) -> TaskResult:
    """List, show, select, rename, archive or leave a task. A subagent may only list and show."""
    is_change = params.action not in ("list", "show")
    if is_change and request.author == "subagent":
        raise Forbidden(
            "Subagents cannot change tasks. Your files count toward the task of the agent that started you."
        )
    request.project.tracking.wait()
    if is_change and request.caller.session:
        retry_failed_flush(request)  # What is pending belongs to the task that may now be left.
    previous_id = request.bound_task
    result = _ACTIONS[params.action](request, params)
    if request.settings.host_model.reflection and request.caller.session:
        _queue_reflection(request, params.action, previous_id, result.task.id if result.task else None)
    return result


def search_tasks(request: Request, query: Query | None, count: int) -> list[TaskHit]:
    """Return the `count` tasks whose titles, steps and files best match a query. With no query, return them all."""
    tasks = {task.id: task for task in list_tasks_newest_first(request)}
    scores = dict.fromkeys(tasks, 1.0)
    if query:
        index = TextIndex()
        for task in tasks.values():
            details = " ".join([*(step.content for step in task.steps), *(file.path for file in task.files)])
            index.put(task.id, weigh_terms([(_TITLE_WEIGHT, task.title), (_DETAILS_WEIGHT, details)]))
        scores = scale_scores(index.search(query.terms, count, lambda task_id: True))
    return [_build_hit(tasks[task_id], score) for task_id, score in scores.items()]


def _build_hit(task: Task, score: float) -> TaskHit:
    return TaskHit(
        id=task.id,
        title=task.title,
        steps=task.steps,
        files=task.files,
        archived=task.archived,
        updated_at=task.updated_at,
        score=max(1, round(100 * score)),
    )


def _queue_reflection(request: Request, action: str, previous_id: str | None, target_id: str | None) -> None:
    """Remember a task that the action has left or archived. The host asks next what its model should reflect on."""
    left_id = None
    if action == "archive":
        left_id = target_id
    elif action == "unbind" or (action == "select" and target_id != previous_id):
        left_id = previous_id
    if left_id:
        left_tasks, session_id = request.project.pending_prompts.left_tasks, request.caller.session or ""
        earlier = left_tasks.get(session_id) or {}
        left_tasks.put(session_id, {**earlier, left_id: left_id == previous_id})


def _list(request: Request, params: ManageTask) -> TaskResult:
    tasks = list_tasks_newest_first(request)
    lines = []
    for task in tasks:
        selected = ", selected" if task.id == request.bound_task else ""
        files = f": {', '.join(file.path for file in task.files[:_FILES_IN_LIST])}" if task.files else ""
        lines.append(one_line(f"{task_headline(task)}, {task.updated_at:%Y-%m-%d}{selected}{files}"))
    return TaskResult(tasks=tasks, text=_pack_lines(request, lines) or "This project has no tasks yet.")


def _show(request: Request, params: ManageTask) -> TaskResult:
    """Describe the named task, or else the session's. With neither, list the tasks."""
    if not (params.id or params.title or request.bound_task):
        return _list(request, params)
    return _describe_task(request, _find_task(request, params))


def _select(request: Request, params: ManageTask) -> TaskResult:
    """Bind a task to the session, and bring it back if it was archived. A new title creates a task."""
    title = one_line(params.title or "")
    if not (params.id or title):
        raise BadParams("Name the task by `id`, or by `title`. The `list` action shows them.")
    require_session_id(request)  # This must fail before a task is created.
    if params.id or any(task.title == title for task in list_tasks_newest_first(request)):
        task_id = _find_task(request, params).id
        change_task(request, task_id, lambda task: replace(task, title=title or task.title, archived=False))
    else:
        task_id = create_task(request, title).id
    with session_state(request) as state:
        bind_task(request, state, task_id)
        try_flush(request, state)
        state.record_task_selection(by_user=request.by_user)
    task = request.notebook.task(task_id)
    result = _describe_task(request, task, prefix="Selected ")
    result.todos = task.steps if request.settings.agent.push_todos else None
    return result


def _rename(request: Request, params: ManageTask) -> TaskResult:
    title = one_line(params.title or "")
    if not title:
        raise BadParams("Give the new `title`.")
    task_id = _find_task(request, replace(params, title=None)).id
    task = change_task(request, task_id, lambda task: replace(task, title=title))
    return TaskResult(task=task, text=f"Renamed {task_headline(task)}")


def _archive(request: Request, params: ManageTask) -> TaskResult:
    task = change_task(request, _find_task(request, params).id, lambda task: replace(task, archived=True))
    if task.id == request.bound_task:
        with session_state(request) as state:
            state.unbind_task()
    return TaskResult(task=task, text=f"Archived {task_headline(task)}. Selecting it brings it back.")


def _unbind(request: Request, params: ManageTask) -> TaskResult:
    with session_state(request) as state:
        state.unbind_task()
    return TaskResult(todos=[] if request.settings.agent.push_todos else None, text="This session has no task now.")


def _find_task(request: Request, params: ManageTask) -> Task:
    """Return the task with the given id, or else the given title, or else the session's task."""
    if params.title and not params.id:
        matches = [task for task in list_tasks_newest_first(request) if task.title == one_line(params.title)]
        if len(matches) > 1:
            choices = "; ".join(map(task_headline, matches[:_TASKS_IN_ERROR]))
            raise Conflict(f"Several tasks have that title. Name one by `id`: {choices}")
        return matches[0] if matches else request.notebook.task(params.title)
    task_id = params.id or request.bound_task
    if not task_id:
        raise BadParams("No task is selected. Name one by `id`; the `list` action shows them.")
    return request.notebook.task(task_id)


def _describe_task(request: Request, task: Task, prefix: str = "") -> TaskResult:
    """Describe a task, with what has changed in the code since it last read it."""
    since_read = find_changes_since_read(request, task)
    first, *rest = task_lines(task, _FILES_IN_DESCRIPTION)
    text = _pack_lines(request, [prefix + first, *since_read.format_lines(), *rest])
    doubtful = [note.id for note, _ in since_read.doubtful]
    return TaskResult(task=task, changes=since_read.changes, doubtful=doubtful, text=text)


def _pack_lines(request: Request, lines: list[str]) -> str:
    return fit_lines(lines, request.settings.search.max_text_chars, lambda count: f"({count} more lines left out.)")[0]


_ACTIONS: dict[str, Callable[[Request, ManageTask], TaskResult]] = {
    "list": _list,
    "show": _show,
    "select": _select,
    "rename": _rename,
    "archive": _archive,
    "unbind": _unbind,
}
