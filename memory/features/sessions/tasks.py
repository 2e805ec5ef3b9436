"""`manage_task`, and tasks as search hits."""

from collections.abc import Callable

from msgspec.structs import replace

from postil.memory.features.sessions.lifecycle import session_of, session_state
from postil.memory.features.sessions.resuming import changes_since_read
from postil.memory.features.sessions.tracking import bind, catch_up, catch_up_when_free, change_task, create_task
from postil.memory.request import Request
from postil.protocol.display.tasks import headline, task_lines
from postil.protocol.errors import BadParams, Conflict, Forbidden
from postil.protocol.methods.search import TaskHit
from postil.protocol.methods.tasks import ManageTask, TaskResult
from postil.protocol.stored.tasks import Task
from postil.protocol.text import one_line, pack
from postil.ranking.query import Query
from postil.ranking.texts import TextIndex, scores_of, weigh


def manage_task(request: Request, params: ManageTask) -> TaskResult:
    if request.author == "subagent" and params.action not in ("list", "show"):
        raise Forbidden(
            "Subagents cannot change tasks. Your files count toward the task of the agent that started you."
        )
    request.project.tracking.wait()
    if request.caller.session and params.action not in ("list", "show"):
        catch_up_when_free(request)  # What is due belongs to the task that may now be left.
    before = request.bound_task
    result = _ACTIONS[params.action](request, params)
    if request.settings.host_model.reflection and request.caller.session:
        _note_left(request, params.action, before, result.task.id if result.task else None)
    return result


def newest_first(request: Request) -> list[Task]:
    tasks = request.notebook.tasks().values()
    return sorted(tasks, key=lambda task: (not task.archived, task.updated_at), reverse=True)


def task_hits(request: Request, query: Query | None, count: int) -> list[TaskHit]:
    """With no query, all of them."""
    tasks = {task.id: task for task in newest_first(request)}
    scores = dict.fromkeys(tasks, 1.0)
    if query:
        index = TextIndex()
        for task in tasks.values():
            details = " ".join([*(step.content for step in task.steps), *(file.path for file in task.files)])
            index.put(task.id, weigh([(2, task.title), (1, details)]))
        matches = index.search(query.terms, count, lambda id: True)
        scores = scores_of(matches)
    shared = ("id", "title", "steps", "files", "archived", "updated_at")
    return [
        TaskHit(**{name: getattr(tasks[id], name) for name in shared}, score=max(1, round(100 * score)))
        for id, score in scores.items()
    ]


def _note_left(request: Request, action: str, before: str | None, named: str | None) -> None:
    """The host asks next for what its model should reflect on."""
    is_left = action == "unbind" or (action == "select" and named != before)
    if left := named if action == "archive" else before if is_left else None:
        waiting, session = request.project.pending_prompts.left_tasks, request.caller.session or ""
        waiting.put(session, {**(waiting.get(session) or {}), left: left == before})


def _list(request: Request, params: ManageTask) -> TaskResult:
    tasks = newest_first(request)
    lines = []
    for task in tasks:
        selected = ", selected" if task.id == request.bound_task else ""
        files = f": {', '.join(file.path for file in task.files[:3])}" if task.files else ""
        lines.append(one_line(f"{headline(task)}, {task.updated_at:%Y-%m-%d}{selected}{files}"))
    return TaskResult(tasks=tasks, text=_packed(request, lines) or "This project has no tasks yet.")


def _show(request: Request, params: ManageTask) -> TaskResult:
    if not (params.id or params.title or request.bound_task):
        return _list(request, params)
    return _described(request, _named(request, params), "")


def _select(request: Request, params: ManageTask) -> TaskResult:
    title = one_line(params.title or "")
    if not (params.id or title):
        raise BadParams("Name the task by `id`, or by `title`. The action list shows them.")
    session_of(request)  # Without one, no task is to be made.
    if params.id or any(task.title == title for task in newest_first(request)):
        id = _named(request, params).id
        change_task(request, id, lambda task: replace(task, title=title or task.title, archived=False))
    else:
        id = create_task(request, title).id
    with session_state(request) as state:
        bind(request, state, id)
        catch_up(request, state)
        # The user's command is not shown to the model, so then the card has to tell it.
        state.resumed, state.own_todos = request.by_user, not request.by_user
    task = request.notebook.task(id)
    result = _described(request, task, "Selected ")
    result.todos = task.steps if request.settings.agent.push_todos else None
    return result


def _rename(request: Request, params: ManageTask) -> TaskResult:
    if not (title := one_line(params.title or "")):
        raise BadParams("Give the new `title`.")
    task = change_task(
        request, _named(request, replace(params, title=None)).id, lambda task: replace(task, title=title)
    )
    return TaskResult(task=task, text=f"Renamed {headline(task)}")


def _archive(request: Request, params: ManageTask) -> TaskResult:
    task = change_task(request, _named(request, params).id, lambda task: replace(task, archived=True))
    if task.id == request.bound_task:
        with session_state(request) as state:
            state.task = None
    return TaskResult(task=task, text=f"Archived {headline(task)}. Selecting it brings it back.")


def _unbind(request: Request, params: ManageTask) -> TaskResult:
    with session_state(request) as state:
        state.task = None
    return TaskResult(todos=[] if request.settings.agent.push_todos else None, text="This session has no task now.")


def _named(request: Request, params: ManageTask) -> Task:
    if params.title and not params.id:
        titled = [task for task in newest_first(request) if task.title == one_line(params.title)]
        if len(titled) > 1:
            raise Conflict(f"Several tasks have that title. Name one by `id`: {'; '.join(map(headline, titled[:8]))}")
        return titled[0] if titled else request.notebook.task(params.title)
    if not (id := params.id or request.bound_task):
        raise BadParams("No task is selected. Name one by `id`; the action list shows them.")
    return request.notebook.task(id)


def _described(request: Request, task: Task, verb: str) -> TaskResult:
    news = changes_since_read(request, task)
    first, *rest = task_lines(task, 15)
    text = _packed(request, [verb + first, *news.lines(), *rest])
    return TaskResult(task=task, changes=news.changes, doubtful=[note.id for note, _ in news.doubtful], text=text)


def _packed(request: Request, lines: list[str]) -> str:
    return pack(lines, request.settings.search.max_text_chars, lambda count: f"({count} more lines left out.)")[0]


_ACTIONS: dict[str, Callable[[Request, ManageTask], TaskResult]] = {
    "list": _list,
    "show": _show,
    "select": _select,
    "rename": _rename,
    "archive": _archive,
    "unbind": _unbind,
}
