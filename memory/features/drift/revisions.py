"""Choosing the commit that a check starts from."""

from postil.memory.workspace.git import Git
from postil.protocol.drift import PreCommitRun
from postil.protocol.errors import BadParams
from postil.protocol.text import one_line

_DEEPEN = "This clone is shallow: fetch more of it."


def resolve_revision(git: Git, revision: str) -> str:
    """Return the id of the commit that a user named, or raise `BadParams`."""
    if commit := git.resolve_commit(revision):
        return commit
    advice = _DEEPEN if git.is_shallow() else "Name a branch, a tag or a commit."
    raise BadParams(f"git knows no commit {one_line(revision, 80)!r}. {advice}")


def choose_revision(git: Git, run: PreCommitRun) -> str | None:
    """Return where the changes that pre-commit is looking at begin, or None if it is looking at all files."""
    if not run.from_ref:
        return "HEAD" if run.is_committing or git.has_staged_changes() else None
    # As pre-commit does, leave out what the other branch has gained since the two parted.
    commit = resolve_revision(git, run.from_ref)
    return git.merge_base(commit, "HEAD") or commit
