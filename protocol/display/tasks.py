"""Formatting tasks as text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from postil.protocol.stored.tasks import Task
from postil.protocol.text import one_line

if TYPE_CHECKING:  # Hooks load this module, and do not search.
    from postil.protocol.methods.search import TaskHit
_CHECKBOXES = {"pending": "[ ]", "in_progress": "[>]", "completed": "[x]"}
_STEP_CHARS = 160


def task_lines(task: Task, file_count: int) -> Iterator[str]:
    """Yield a task's headline, up to `file_count` each of the files that it wrote and read, and its steps."""
    yield task_headline(task)
    for label, written in (("Written", True), ("Read", False)):
        if paths := [file.path for file in task.files if file.written == written]:
            more = f" and {len(paths) - file_count} more" if len(paths) > file_count else ""
            yield one_line(f"{label}: {', '.join(paths[:file_count])}{more}")
    for step in task.steps:
        yield f"{_CHECKBOXES[step.status]} {one_line(step.content, _STEP_CHARS)}"


def task_headline(task: Task | TaskHit) -> str:
    """Format a task as one line: its id, its title and its progress."""
    done = sum(step.status == "completed" for step in task.steps)
    archived = ", archived" if task.archived else ""
    return f"{task.id} {one_line(task.title)} ({done}/{len(task.steps)} steps{archived})"
