"""What the project lost in one step of its history: a commit, or all that lies between a commit and the work tree."""

import os
import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from postil.extractors.code.languages import language_of
from postil.memory.cache import Cache
from postil.memory.features.drift.words import words_in
from postil.memory.workspace.git import git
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
_COMMIT = re.compile(r"[0-9a-f]{40,64}")
_PATCH_START = re.compile(rb"^(?:([0-9a-f]{40,64})|diff --git .*)$", re.MULTILINE)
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
    _read_statuses(git(snapshot.root, "diff-index", "-z", "-M", "--name-status", commit, "--") or b"", {}, step)
    step.changed = snapshot.history.changed_since(commit)
    code = [path for path in step.changed if language_of(path)]
    for path, source in snapshot.history.sources_at(commit, code, lambda _: True).items():
        step.dropped[path] = words_in(source.data)
    _find_unstaged_moves(snapshot, step)
    return step


def committed_steps(
    root: str, head: str, since: str | None, cache: Cache[Hashable, Any]
) -> tuple[list[CommitDiff], bool]:
    """Newest first, along first parents, so that a merged branch is one step; and whether older ones were left out."""
    span = f"{since}..{head}" if since else head
    listed = git(root, "rev-list", "--first-parent", "--parents", f"--max-count={_MAX_COMMITS + 1}", span, "--")
    if listed is None:
        return [], True
    pairs = [(names[1], names[0]) for names in map(str.split, listed.decode().splitlines()) if len(names) > 1]
    wanted = pairs[:_MAX_COMMITS]
    steps: list[CommitDiff] = []
    for start in range(0, len(wanted), _BATCH):
        batch = {pair: cache.get(pair) for pair in wanted[start : start + _BATCH]}
        for step in _read_commits(root, [pair for pair, known in batch.items() if known is None]):
            pair = step.before, step.after or ""
            batch[pair] = cache.put(pair, step, 1 + len(step.changed) + sum(map(len, step.dropped.values())))
        if not all(batch.values()):
            break
        steps += filter(None, batch.values())
        if sum(step.size for step in steps) > _MAX_DIFF_BYTES:
            break
    return steps, len(steps) < len(pairs)


def _read_commits(root: str, pairs: list[tuple[str, str]]) -> list[CommitDiff]:
    """Empty if git fails, as it does in a partial clone that cannot fetch."""
    steps = {after: CommitDiff(before, after) for before, after in pairs}
    feed = "".join(f"{after} {before}\n" for before, after in pairs).encode()
    diff = ("-c", "core.quotePath=false", "--no-literal-pathspecs", "diff-tree", "--stdin", "-r", "-M")
    if not steps or (statuses := git(root, *diff, "-z", "--name-status", feed=feed)) is None:
        return []
    _read_statuses(statuses, steps, CommitDiff("", None))
    code = {path for step in steps.values() for path in step.changed if language_of(path)}
    # Lock files and bundles would be most of the patch.
    own = (path for path in code if role_of(path, document=False) is not Role.FOREIGN)
    if patterns := {f"*{extension}" for path in own if (extension := os.path.splitext(path)[1])}:
        skipped = (":!*.min.js", ":!dist/", ":!vendor/", ":!*node_modules/*")
        if (patches := git(root, *diff, "-p", "-U0", "--", *patterns, *skipped, feed=feed)) is None:
            return []
        _read_patches(patches, steps)
    return list(steps.values())


def _read_statuses(output: bytes, steps: dict[str, CommitDiff], step: CommitDiff) -> None:
    fields = iter(os.fsdecode(output).split("\0")[:-1])
    for status in fields:
        if _COMMIT.fullmatch(status):
            step = steps[status]
            continue
        step.changed.append(path := next(fields))
        if status == "D":
            step.moves[path] = Move(None)
        elif status.startswith("R"):
            step.changed.append(to := next(fields))
            step.moves[path] = Move(to, int(status[1:]) / 100)


def _read_patches(output: bytes, steps: dict[str, CommitDiff]) -> None:
    step = None
    parts = _PATCH_START.split(output)
    for commit, patch in zip(parts[1::2], parts[2::2], strict=True):
        head, _, hunks = patch.partition(b"\n@@")
        if commit:
            step = steps.get(commit.decode())
        elif step and (name := _OLD_NAME.search(head)):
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
