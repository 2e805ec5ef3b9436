"""Reading from git what a commit removed or moved, and likewise the changes between a commit and the work tree."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from postil.extractors.code.languages import language_of
from postil.extractors.file_types import has_symbols
from postil.memory.features.drift.environment import declares_variables, is_template
from postil.memory.features.drift.words import is_notebook, split_words, to_ascii_compatible
from postil.memory.workspace.file_filter import is_secret
from postil.memory.workspace.git import Git, PathChange
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.protocol.errors import Unreadable
from postil.protocol.extracted.records import PRODUCTION_ROLES, Role
from postil.ranking.index.roles import role_of

_MAX_COMMITS = 1000
_BATCH_COMMITS = 25
"""How many commits have their patches in memory at once."""
_MAX_DIFF_BYTES = 96 << 20
_MAX_SETTINGS_BYTES = 48 << 20
"""A separate budget for the patches of settings, schemas and notebooks, so that they cost code none of its history."""
_MAX_SETTINGS_FILE_BYTES = 256 << 10
"""A larger file is taken for a dump."""
_MAX_PATHS_PER_COMMAND = 200
_MAX_UNTRACKED = 500
_MIN_MOVE_SIMILARITY = 0.5
_MIN_MOVE_LEAD = 0.1
"""How far the best candidate for an unstaged move must score above the next."""
_SAME_NAME_BONUS = 0.2
_OLD_NAME = re.compile(rb"^--- a/([^\t\n]+)", re.MULTILINE)
_UNLESS_COMMENT = rb'(?![ \t]*+(?:# (?!define)|//|/\*.*\*/\s*\n|\* |"""))(.*)'
_REMOVED_LINE = re.compile(rb"\n-" + _UNLESS_COMMENT)
_ADDED_LINE = re.compile(rb"\n\+" + _UNLESS_COMMENT)
_NOTEBOOK_DEFINITION = re.compile(rb'\n([-+]) {1,4}"[ \t]*+(?:async )?(?:def|class|function) (\w++)')
"""A cell's source is indented less than its outputs are."""
_DATA_FILE = re.compile(r"(?i)\.(json[5cl]?|xml|[xs]?html?|s?css|less|[ct]sv)$")
_SETTINGS_NAME = re.compile(r"(?i)config|settings|application|mapper")


class FileMove(NamedTuple):
    """Where a file went, and how similar its content stayed, from 0 to 1."""

    to: str | None
    """None for a file that was deleted."""
    similarity: float = 0


@dataclass(eq=False)
class CommitDiff:
    """What changed from the commit `before` to the commit `after`."""

    before: str
    after: str | None
    """None for the work tree."""
    changed: list[str] = field(default_factory=list)
    moves: dict[str, FileMove] = field(default_factory=dict)
    """The files that were moved or deleted, by their old paths."""
    removed_words: dict[str, set[bytes]] = field(default_factory=dict)
    """By source file, the words that it may have lost. For the work tree, these are all the words that it had."""
    patch_bytes: int = 0
    settings_bytes: int = 0
    """The size of the patches of settings, schemas and notebooks, which `patch_bytes` leaves out."""
    lacks_settings: bool = False
    """Whether those were not read, as newer commits had used up their budget."""
    lacks_patch: bool = False
    """Whether git could tell only which files changed, as in a partial clone."""


def diff_work_tree(snapshot: Snapshot, commit: str) -> CommitDiff:
    """Compare a commit with the work tree."""
    diff = CommitDiff(commit, None)
    for change in snapshot.history.git.work_tree_changes(commit) or ():
        _add_change(diff, change)
    diff.changed = snapshot.history.changed_since(commit)
    code = [path for path in diff.changed if language_of(path) or _is_settings(snapshot, path)]
    for path, source in snapshot.history.sources_at(commit, code).items():
        diff.removed_words[path] = split_words(to_ascii_compatible(path, source.data, source.encodings))
    _find_unstaged_moves(snapshot, diff)
    return diff


def diff_commits(snapshot: Snapshot, head: str, since: str | None) -> tuple[list[CommitDiff], bool]:
    """Return the diffs from `head` back to `since`, newest first, and whether older ones were left out.

    Only first parents are followed, so a merged branch is one diff.
    """
    git, cache = snapshot.history.git, snapshot.cache.commit_diffs
    if (pairs := git.first_parents(head, since, _MAX_COMMITS + 1)) is None:
        return [], True
    wanted = pairs[:_MAX_COMMITS]
    diffs: list[CommitDiff] = []
    for start in range(0, len(wanted), _BATCH_COMMITS):
        batch = {pair: cache.get(pair) for pair in wanted[start : start + _BATCH_COMMITS]}
        unread = [pair for pair, cached in batch.items() if cached is None]
        fresh = _read_commits(git, unread, with_patches=not (diffs and diffs[-1].lacks_patch))
        if sum(diff.settings_bytes for diff in diffs) <= _MAX_SETTINGS_BYTES:
            _read_settings_patches(snapshot, [diff for diff in fresh if not diff.lacks_patch])
        else:
            for diff in fresh:
                diff.lacks_settings = True
        for diff in fresh:
            pair = diff.before, diff.after or ""
            batch[pair] = diff
            if not diff.lacks_patch:
                cache.put(pair, diff, 1 + len(diff.changed) + sum(map(len, diff.removed_words.values())))
        if not all(batch.values()):
            break
        diffs += filter(None, batch.values())
        if sum(diff.patch_bytes for diff in diffs) > _MAX_DIFF_BYTES:
            break
    return diffs, len(diffs) < len(pairs)


def _read_commits(git: Git, pairs: list[tuple[str, str]], *, with_patches: bool) -> list[CommitDiff]:
    """Diff these (parent, commit) pairs, newest first. Return nothing if git cannot even list their files."""
    diffs = {after: CommitDiff(before, after, lacks_patch=True) for before, after in pairs}
    if not diffs or (changes := git.commit_changes(pairs)) is None:
        return []
    for commit, change in changes:
        _add_change(diffs[commit], change)
    if with_patches and not _read_patches(git, diffs):
        # A partial clone still has the files of the commits that were made or checked out in it.
        for commit, diff in diffs.items():
            if not _read_patches(git, {commit: diff}):
                break
    return list(diffs.values())


def _read_patches(git: Git, diffs: dict[str, CommitDiff]) -> bool:
    """Add the words that they removed to the diffs of these commits, and tell whether git could give them."""
    code = {path for diff in diffs.values() for path in diff.changed if _is_code(path)}
    # Lock files and bundles would be most of the patch.
    own_code = (path for path in code if role_of(path, document=False) is not Role.FOREIGN)
    if patterns := {f"*{extension}" for path in own_code if (extension := os.path.splitext(path)[1])}:
        skipped = (":!*.min.js", ":!dist/", ":!vendor/", ":!*node_modules/*")
        pairs = [(diff.before, commit) for commit, diff in diffs.items()]
        if (patches := git.commit_patches(pairs, [*patterns, *skipped])) is None:
            return False
        for commit, patch in patches:
            diffs[commit].patch_bytes += _add_patch(diffs[commit], patch)
    for diff in diffs.values():
        diff.lacks_patch = False
    return True


def _read_settings_patches(snapshot: Snapshot, diffs: list[CommitDiff]) -> None:
    """Add the words that these commits removed from settings, schemas and notebooks.

    The files are asked for by name, since lock files, dumps and secret files have the same extensions.
    """
    changed = {path for diff in diffs for path in diff.changed}
    paths = sorted(path for path in changed if _is_settings(snapshot, path))
    by_commit = {diff.after: diff for diff in diffs}
    for start in range(0, len(paths), _MAX_PATHS_PER_COMMAND):
        chosen = set(paths[start : start + _MAX_PATHS_PER_COMMAND])
        pairs = [(diff.before, diff.after or "") for diff in diffs if not chosen.isdisjoint(diff.changed)]
        for commit, patch in snapshot.history.git.commit_patches(pairs, [f":(literal){path}" for path in chosen]) or ():
            by_commit[commit].settings_bytes += _add_patch(by_commit[commit], patch)


def _is_code(path: str) -> bool:
    return language_of(path) is not None and not is_notebook(path)


def _is_settings(snapshot: Snapshot, path: str) -> bool:
    """Tell whether a file other than code may define names that documents use: settings, a schema or a notebook."""
    if _is_code(path) or not (has_symbols(path) or declares_variables(path)) or is_secret(path):
        return False
    if is_notebook(path):
        return role_of(path, document=False) in PRODUCTION_ROLES | {Role.EXAMPLE}
    if _DATA_FILE.search(path) and not _SETTINGS_NAME.search(path):
        return False
    if role_of(path, document=False) not in PRODUCTION_ROLES and not is_template(path):
        return False
    try:
        status = snapshot.work_tree.admit(path)
    except Unreadable:
        return False
    return status is None or status.st_size <= _MAX_SETTINGS_FILE_BYTES


def _add_change(diff: CommitDiff, change: PathChange) -> None:
    diff.changed.append(change.path)
    if change.is_deleted:
        diff.moves[change.path] = FileMove(None)
    elif change.renamed_to:
        diff.changed.append(change.renamed_to)
        diff.moves[change.path] = FileMove(change.renamed_to, change.similarity)


def _add_patch(diff: CommitDiff, patch: bytes) -> int:
    """Record the words that one file's patch removes and does not add back, and return the size that was read.

    Comment lines do not count, except in a template for `.env`. Of a notebook, only the names that it defines do.
    """
    header, _, hunks = patch.partition(b"\n@@")
    if not (name := _OLD_NAME.search(header)):
        return 0
    path = os.fsdecode(name[1])
    if is_notebook(path):
        definitions = _NOTEBOOK_DEFINITION.findall(hunks)
        removed = {word for sign, word in definitions if sign == b"-"}
        removed -= {word for sign, word in definitions if sign == b"+"}
    else:
        hunks = hunks.replace(b"#", b"") if is_template(path) else hunks
        removed = split_words(b" ".join(_REMOVED_LINE.findall(hunks)))
        removed -= split_words(b" ".join(_ADDED_LINE.findall(hunks)))
    if removed:
        diff.removed_words[path] = removed
    return len(patch)


def _find_unstaged_moves(snapshot: Snapshot, diff: CommitDiff) -> None:
    """Pair deleted files with similar untracked ones, which is how git sees a move without `git mv`."""
    deleted = [path for path, move in diff.moves.items() if not move.to]
    if not (deleted and snapshot.history.status):
        return
    extensions = {os.path.splitext(path)[1] for path in deleted}
    untracked = [path for path in snapshot.history.status.untracked if os.path.splitext(path)[1] in extensions]
    if not (candidates := list(snapshot.scan(untracked[:_MAX_UNTRACKED]))):
        return
    for path, old in snapshot.history.sources_at(diff.before, deleted, lambda source: bool(source.data)).items():
        ranked = sorted(_score_moves(old, candidates), reverse=True)
        if len(ranked) == 1 or (ranked and ranked[0][0] - ranked[1][0] >= _MIN_MOVE_LEAD):
            diff.moves[path] = ranked[0][1]


def _score_moves(old: Source, candidates: list[Source]) -> Iterator[tuple[float, FileMove]]:
    for source in candidates:
        similarity = 1 if source.digest == old.digest else source.line_similarity(old.line_sample)
        if similarity >= _MIN_MOVE_SIMILARITY:
            bonus = _SAME_NAME_BONUS if os.path.basename(source.path) == os.path.basename(old.path) else 0
            yield similarity + bonus, FileMove(source.path, similarity)
