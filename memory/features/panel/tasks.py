"""The handler of `panel/tasks`, with which the user lists and changes the tasks of an agent's session."""

from msgspec.structs import replace

from postil.memory.features.sessions.state import session_state
from postil.memory.features.sessions.tasks import manage_task
from postil.memory.features.sessions.tracking import change_task, list_tasks_newest_first
from postil.memory.request import Request
from postil.protocol.errors import Conflict
from postil.protocol.methods.panel import TaskBoard, TaskChange
from postil.protocol.methods.tasks import ManageTask
from postil.protocol.stored.tasks import Step, Task

_MAX_CARDS = 50


def task_board(request: Request, params: TaskChange) -> TaskBoard:
    """Apply the action, and return the tasks that are not archived: the session's own first, then the newest."""

    def session_request() -> Request:
        """Make a request by the user in that session. A request caches its task, so each stage needs a new one."""
        return replace(request, caller=replace(request.caller, session=params.session), by_user=True)

    todos = None
    if params.action in ("rename", "steps") and (params.id is None or params.id != session_request().bound_task):
        raise Conflict("That is no longer this session's task. Switch to it first.")
    if params.action == "steps":
        todos = _write_steps(session_request(), params)
    elif params.action != "list":
        todos = manage_task(session_request(), ManageTask(params.action, params.id, params.title)).todos
    bound_id = session_request().bound_task
    tasks = [task for task in list_tasks_newest_first(request) if not task.archived]
    tasks.sort(key=lambda task: task.id != bound_id)
    return TaskBoard(bound_id, tasks[:_MAX_CARDS], len(tasks[_MAX_CARDS:]), todos)


def _write_steps(request: Request, params: TaskChange) -> list[Step] | None:
    """Replace a task's steps, and return them if the host's todo list is to follow."""

    def replace_steps(task: Task) -> Task:
        if task.steps != params.was:
            raise Conflict("The steps have changed since you began. Look at them again first.")
        return replace(task, steps=params.steps)

    task = change_task(request, params.id or "", replace_steps)
    with session_state(request) as state:
        state.record_user_edited_steps()
    return task.steps if request.settings.agent.push_todos else None
