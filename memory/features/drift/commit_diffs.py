"""What the project lost in one step of its history: a commit, or all that lies between a commit and the work tree."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from postil.extractors.code.languages import language_of
from postil.memory.features.drift.words import words_in
from postil.memory.workspace.git import Git, PathChange
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.protocol.extracted.records import Role
from postil.ranking.index.roles import role_of

_MAX_COMMITS = 1000
_BATCH = 25
"""The patches of so many commits are in memory at once."""
_MAX_DIFF_BYTES = 96 << 20
_MAX_UNTRACKED = 500
_SIMILAR = 0.5
_OLD_NAME = re.compile(rb"^--- a/([^\t\n]+)", re.MULTILINE)
_UNLESS_COMMENT = rb'(?![ \t]*+(?:# (?!define)|//|/\*.*\*/\s*\n|\* |"""))(.*)'
_DROPPED = re.compile(rb"\n-" + _UNLESS_COMMENT)
_ADDED = re.compile(rb"\n\+" + _UNLESS_COMMENT)


class Move(NamedTuple):
    to: str | None
    """None for a file that was deleted."""
    likeness: float = 0


@dataclass(eq=False)
class CommitDiff:
    before: str
    after: str | None
    """None for the work tree."""
    changed: list[str] = field(default_factory=list)
    moves: dict[str, Move] = field(default_factory=dict)
    dropped: dict[str, set[bytes]] = field(default_factory=dict)
    """By source file, words that it may have lost."""
    size: int = 0


def step_to_work_tree(snapshot: Snapshot, commit: str) -> CommitDiff:
    step = CommitDiff(commit, None)
    for change in snapshot.history.git.work_tree_changes(commit) or ():
        _add_change(step, change)
    step.changed = snapshot.history.changed_since(commit)
    code = [path for path in step.changed if language_of(path)]
    for path, source in snapshot.history.sources_at(commit, code).items():
        step.dropped[path] = words_in(source.data)
    _find_unstaged_moves(snapshot, step)
    return step


def committed_steps(snapshot: Snapshot, head: str, since: str | None) -> tuple[list[CommitDiff], bool]:
    """Newest first, along first parents, so that a merged branch is one step; and whether older ones were left out."""
    git, cache = snapshot.history.git, snapshot.cache.commit_diffs
    if (pairs := git.first_parents(head, since, _MAX_COMMITS + 1)) is None:
        return [], True
    wanted = pairs[:_MAX_COMMITS]
    steps: list[CommitDiff] = []
    for start in range(0, len(wanted), _BATCH):
        batch = {pair: cache.get(pair) for pair in wanted[start : start + _BATCH]}
        for step in _read_commits(git, [pair for pair, known in batch.items() if known is None]):
            pair = step.before, step.after or ""
            batch[pair] = cache.put(pair, step, 1 + len(step.changed) + sum(map(len, step.dropped.values())))
        if not all(batch.values()):
            break
        steps += filter(None, batch.values())
        if sum(step.size for step in steps) > _MAX_DIFF_BYTES:
            break
    return steps, len(steps) < len(pairs)


def _read_commits(git: Git, pairs: list[tuple[str, str]]) -> list[CommitDiff]:
    """Empty if git fails, as it does in a partial clone that cannot fetch."""
    steps = {after: CommitDiff(before, after) for before, after in pairs}
    if not steps or (changes := git.commit_changes(pairs)) is None:
        return []
    for commit, change in changes:
        _add_change(steps[commit], change)
    code = {path for step in steps.values() for path in step.changed if language_of(path)}
    # Lock files and bundles would be most of the patch.
    own = (path for path in code if role_of(path, document=False) is not Role.FOREIGN)
    if patterns := {f"*{extension}" for path in own if (extension := os.path.splitext(path)[1])}:
        skipped = (":!*.min.js", ":!dist/", ":!vendor/", ":!*node_modules/*")
        if (patches := git.commit_patches(pairs, [*patterns, *skipped])) is None:
            return []
        for commit, patch in patches:
            _add_patch(steps[commit], patch)
    return list(steps.values())


def _add_change(step: CommitDiff, change: PathChange) -> None:
    step.changed.append(change.path)
    if change.is_deleted:
        step.moves[change.path] = Move(None)
    elif change.renamed_to:
        step.changed.append(change.renamed_to)
        step.moves[change.path] = Move(change.renamed_to, change.similarity)


def _add_patch(step: CommitDiff, patch: bytes) -> None:
    header, _, hunks = patch.partition(b"\n@@")
    if name := _OLD_NAME.search(header):
        step.size += len(patch)
        dropped, added = (words_in(b" ".join(sign.findall(hunks))) for sign in (_DROPPED, _ADDED))
        if lost := dropped - added:
            step.dropped[os.fsdecode(name[1])] = lost


def _find_unstaged_moves(snapshot: Snapshot, step: CommitDiff) -> None:
    """To git, a file moved without `git mv` is one deleted and another untracked."""
    deleted = [path for path, move in step.moves.items() if not move.to]
    if not (deleted and snapshot.history.status):
        return
    extensions = {os.path.splitext(path)[1] for path in deleted}
    untracked = [path for path in snapshot.history.status.untracked if os.path.splitext(path)[1] in extensions]
    if not (new := list(snapshot.scan(untracked[:_MAX_UNTRACKED]))):
        return
    for path, old in snapshot.history.sources_at(step.before, deleted, lambda source: bool(source.data)).items():
        ranked = sorted(_likely_moves(old, new), reverse=True)
        if len(ranked) == 1 or (ranked and ranked[0][0] - ranked[1][0] >= 0.1):
            step.moves[path] = ranked[0][1]


def _likely_moves(old: Source, new: list[Source]) -> Iterator[tuple[float, Move]]:
    for source in new:
        likeness = 1 if source.digest == old.digest else source.likeness(old.line_sample)
        if likeness >= _SIMILAR:
            keeps_name = os.path.basename(source.path) == os.path.basename(old.path)
            yield likeness + 0.2 * keeps_name, Move(source.path, likeness)
