"""`postil tasks`: the pieces of work that agents have started."""

from argparse import Namespace

from postil.protocol.display.tasks import task_headline
from postil.protocol.methods.tasks import MANAGE_TASK, TaskResult
from postil.protocol.text import format_count
from postil.server.cli.context import CliContext
from postil.server.cli.terminal import print_result


def tasks(arguments: Namespace) -> None:
    """Print one task with its steps and files or, with no id, a line for each task."""
    with CliContext(arguments) as context:
        if arguments.id and arguments.id != "list":  # People type it, since the other groups have it.
            result = context.perform(MANAGE_TASK, action="show", id=arguments.id)
        else:
            result = _filter_by_status(context.perform(MANAGE_TASK, action="list"), arguments.status)
    print_result(result, arguments.json, has_advice=True)


def _filter_by_status(listing: TaskResult, status: str) -> TaskResult:
    """Keep the tasks of one status. The text is written anew, since the one for a model is cut to a length."""
    if not listing.tasks:
        return TaskResult(text="This project has no tasks yet. An agent's todo list becomes one.")
    kept = [task for task in listing.tasks if status == "all" or task.archived == (status == "archived")]
    lines = [f"{task_headline(task)}, {task.updated_at:%Y-%m-%d}" for task in kept] or [f"No {status} tasks."]
    if status == "active" and (archived := len(listing.tasks) - len(kept)):
        lines.append(f"({format_count(archived, 'archived task')} left out; add --status all.)")
    return TaskResult(tasks=kept, text="\n".join(lines))
