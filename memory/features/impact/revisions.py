"""Reading a revision or a range as `git diff` does."""

from typing import NamedTuple

from postil.memory.features.drift.revisions import resolve_revision
from postil.memory.workspace.git import Git
from postil.memory.workspace.history import HistoryStep
from postil.memory.workspace.roots import is_git_root
from postil.memory.workspace.snapshot import Snapshot
from postil.protocol.errors import BadParams, NotFound, Unreadable
from postil.protocol.text import one_line

_ID_CHARS = 10


class RevisionPair(NamedTuple):
    """Two versions of the project, and how to name them to the user."""

    step: HistoryStep
    label: str


def choose_comparison(snapshot: Snapshot, revision: str | None) -> RevisionPair:
    """Resolve `REV`, `REV^!`, `A..B` or `A...B`. With none, the work tree is compared with `HEAD`."""
    history, git = snapshot.history, snapshot.history.git
    if not is_git_root(snapshot.root):
        raise NotFound("This project is not a git repository, so it has no earlier version to compare with.")
    if not (history.status and history.status.head):
        if history.status and git.is_on_branch():
            raise NotFound("This project has no commits yet, so it has no earlier version to compare with.")
        raise Unreadable(f"The project's history could not be read; {git.failure}")
    if revision is None:
        return RevisionPair(HistoryStep(history.status.head), "in the uncommitted changes")
    if revision.endswith("^!"):
        commit = resolve_revision(git, revision.removesuffix("^!"))
        return RevisionPair(HistoryStep(_find_parent(git, commit), commit), f"in commit {commit[:_ID_CHARS]}")
    dots = "..." if "..." in revision else ".."
    if dots not in revision:
        commit = resolve_revision(git, revision)
        return RevisionPair(HistoryStep(commit), f"between {commit[:_ID_CHARS]} and the work tree")
    old, new = (resolve_revision(git, side or "HEAD") for side in revision.split(dots, 1))
    if dots == "...":
        old = _find_merge_base(git, old, new, revision)
    return RevisionPair(HistoryStep(old, new), f"between {old[:_ID_CHARS]} and {new[:_ID_CHARS]}")


def _find_parent(git: Git, commit: str) -> str | None:
    """Return a commit's first parent, or None for the first commit."""
    parent = git.resolve_commit(f"{commit}^")
    if not parent and git.is_shallow():
        raise BadParams(f"This clone is shallow, and lacks the parent of {commit[:_ID_CHARS]}. Fetch more of it.")
    return parent


def _find_merge_base(git: Git, first: str, second: str, typed: str) -> str:
    if base := git.merge_base(first, second):
        return base
    if git.failure:
        raise Unreadable(f"The project's history could not be read; {git.failure}")
    advice = "This clone is shallow: fetch more of it." if git.is_shallow() else "Two dots compare them directly."
    raise BadParams(f"The two sides of {one_line(typed, 80)!r} have no commit in common. {advice}")
