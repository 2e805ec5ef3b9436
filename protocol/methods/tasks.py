"""The operation on tasks, `manage_task`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from postil.protocol.calls import Operation, Params, Result
from postil.protocol.stored.tasks import Step, Task


class ManageTask(Params):
    """The parameters of `manage_task`."""

    action: Annotated[
        Literal["list", "select", "rename", "archive", "show", "unbind"],
        Meta(
            description="select resumes a task by `id` or exact `title`, or starts one with a new title. "
            "show opens the user's panel."
        ),
    ]
    id: Annotated[str | None, Meta(description="The session's own task by default.")] = None
    title: Annotated[str, Meta(max_length=200, description="With `id`, the task's new title.")] | None = None


class CodeChange(Struct):
    """A symbol or file that the task has read, and that is no longer as it was."""

    symbol: str | None
    was: str
    state: Literal["changed", "moved", "gone"]
    path: str | None
    line: int | None
    change: str | None


class TaskResult(Result):
    """The result of `manage_task`."""

    task: Task | None = None
    tasks: list[Task] = []
    changes: list[CodeChange] = []
    doubtful: list[str] = []
    """Ids of the task's notes whose code has changed or gone."""
    todos: list[Step] | None = None
    """If not null, the host replaces its todo list with this."""


MANAGE_TASK = Operation(
    "manage_task",
    ManageTask,
    TaskResult,
    "agent",
    "Manage the tasks that outlive sessions. Your todo list and the files you touch flow into the selected one. "
    "Resuming one tells you what has changed in its code.",
    saves_text=True,
)
