"""Reading commits from git, into the form in which they are stored."""

from collections.abc import Sequence

from postil.memory.commits.messages import Message, parse_message
from postil.memory.workspace.git import Ancestor, Git, PathChange
from postil.memory.workspace.git_process import GitFailed
from postil.protocol.calls import Job
from postil.protocol.text import well_formed
from postil.ranking.commits import message_terms
from postil.store.layers.commits import StoredCommit

_MAX_MERGED_FILES = 100
"""A merge that brings more is a release or a long-lived branch. Its message is about none of them in particular."""
_CUT_OFF = "shallow"


def read_commits(git: Git, ancestors: Sequence[Ancestor], job: Job) -> list[tuple[StoredCommit, str]]:
    """Read these commits, each with its body, or raise `GitFailed`.

    A merge's files are those that it brings to its first parent, since its message often has a pull request's title.
    The oldest commit of a shallow clone has none, for it only seems to add them all.
    """
    logged = git.commit_messages([ancestor.id for ancestor in ancestors])
    if logged is None or len(logged) != len(ancestors):
        raise GitFailed(git.failure or "git left out some commits")
    messages = []
    for _, _, text in logged:
        job.stop_if_cancelled()
        messages.append(parse_message(text))
    compared = [
        ancestor
        for ancestor, message in zip(ancestors, messages, strict=True)
        if not (ancestor.is_cut_off or (ancestor.is_merge and message.is_routine_merge))
    ]
    changes = git.files_changed_by(compared)
    if changes is None and not git.is_partial():  # A clone without trees still has its messages.
        raise GitFailed(git.failure or "git gave no answer")
    commits = []
    for ancestor, (_, timestamp, _), message in zip(ancestors, logged, messages, strict=True):
        job.stop_if_cancelled()
        commits.append((_to_stored(ancestor, timestamp, message, (changes or {}).get(ancestor.id, [])), message.body))
    return commits


def base_of(ancestor: Ancestor) -> str:
    """Return what a commit's files are compared with. One that is stored with another base has to be read again."""
    return _CUT_OFF if ancestor.is_cut_off else ancestor.first_parent


def _to_stored(ancestor: Ancestor, timestamp: int, message: Message, changes: list[PathChange]) -> StoredCommit:
    kept = [] if ancestor.is_merge and len(changes) > _MAX_MERGED_FILES else changes
    return StoredCommit(
        id=ancestor.id,
        base=base_of(ancestor),
        timestamp=timestamp,
        subject=message.subject,
        terms=message_terms(message.subject, message.body),
        reverts=message.reverted_id,
        is_merge=ancestor.is_merge,
        file_count=len(changes),
        paths=[well_formed(change.renamed_to or change.path) for change in kept],
        added=[well_formed(change.path) for change in kept if change.is_added],
        renamed=[(well_formed(change.path), well_formed(change.renamed_to)) for change in kept if change.renamed_to],
    )
