"""Deciding how long a request waits for the history, and saying what the history lacks."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from postil.memory.request import Request
from postil.memory.workspace.roots import is_git_root
from postil.protocol.text import format_count, one_line

if TYPE_CHECKING:  # It needs numpy, which a hook has no time to load.
    from postil.memory.commits.view import CommitView

WAIT_SECONDS = 4.0
"""How long a server's request for the history waits for it."""
TURNED_OFF = "History is turned off: `history.max_commits` is 0."
SHALLOW = "This clone is shallow, so older commits are missing."


def catch_up_history(request: Request, *, force: bool) -> str | None:
    """Bring the history up to `HEAD`, and return a remark if that fails.

    A server leaves the first reading for a lull, since queries are about to come.
    """
    if request.settings.history.max_commits and is_git_root(request.root):
        commits = request.project.commits
        if commits.exists or not request.mode.long_lived:
            _, is_whole = commits.wait(request.settings, request.job, force=force)
            return None if is_whole else _explain_partial(request)
    return None


def wait_for_history(request: Request) -> tuple[CommitView | None, str | None]:
    """Return the history, and a remark if it is partial. A command waits for all of it, since its process then ends."""
    commits = request.project.commits
    view, is_whole = commits.wait(request.settings, request.job, WAIT_SECONDS if request.mode.long_lived else math.inf)
    return view, None if is_whole else _explain_partial(request)


def explain_history_limit(request: Request, view: CommitView | None) -> str | None:
    """Say why a history that has been read whole may still lack a commit, if there is a reason."""
    if not request.settings.history.max_commits:
        return TURNED_OFF
    if view is None:
        return explain_no_history(request)
    if view.total == view.tip.max_commits:
        return f"History is indexed for the latest {format_count(view.total, 'commit')} only (`history.max_commits`)."
    return SHALLOW if request.snapshot.history.is_shallow else None


def explain_no_history(request: Request, repository: str = "") -> str:
    """Say why the project's repository, or one inside it, has no `HEAD`."""
    git = request.snapshot.history.of_repository(repository).git
    if git.is_usable():
        return "There is no history: this branch has no commits yet."
    return one_line(f"There is no history: {git.failure or 'the project is not a git repository'}.", 300)


def _explain_partial(request: Request) -> str:
    if failure := request.project.commits.failure:
        return one_line(f"The history could not be read: {failure}", 300)
    return "The history is partial: some commits are still being read. Ask again shortly."
