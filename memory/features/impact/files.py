"""The files that differ between two versions of a project, in its nested repositories too."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from postil.extractors.file_types import is_lock_file, reason_never_read
from postil.memory.workspace.file_filter import has_valid_name, is_postils_own, is_secret
from postil.memory.workspace.history import History, HistoryStep
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.protocol.errors import Unreadable
from postil.protocol.extracted.records import Role
from postil.protocol.text import format_count, well_formed
from postil.ranking.index.roles import role_of

_MAX_FILES_READ = 1000
_MAX_RENAME_PAIRS = 40_000
_MIN_RENAME_SIMILARITY = 0.5


@dataclass
class FileDiff:
    """One file before and after. A path is None on the side that lacks the file."""

    old_path: str | None
    new_path: str | None
    old: Source | None = None
    new: Source | None = None
    unread: str | None = None
    """Why its versions were not compared."""

    @property
    def path(self) -> str:
        """Its latest path."""
        return self.new_path or self.old_path or ""


@dataclass
class ProjectDiff:
    """The files that differ, and what could not be seen."""

    files: list[FileDiff] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    is_complete: bool = True


def diff_project(snapshot: Snapshot, step: HistoryStep) -> ProjectDiff:
    """Read the files that differ. Raise `Unreadable` if git cannot list them."""
    diff = ProjectDiff()
    _add_repository(snapshot, snapshot.history, step, diff)
    diff.files = _join_renames(diff.files)
    return diff


def _add_repository(snapshot: Snapshot, history: History, step: HistoryStep, diff: ProjectDiff) -> None:
    git = history.git
    if step.new is None:
        paths = history.changed_since(step.old or "")
    else:
        paths = (git.changed_between(step.old, step.new) if step.old else git.files_at(step.new)) or []
    old_files, new_files = (set(history.files_at(commit) if commit else ()) for commit in (step.old, step.new))
    if git.failure and not git.folder:
        raise Unreadable(_explain_failure(history))
    inner = {each.git.folder: each for each in history.inner}
    files = []
    for path in paths:
        if path in history.absent_submodules:
            diff.remarks.append(f"The submodule {path} has changed, but is not checked out.")
        elif not has_valid_name(path):
            diff.remarks.append(f"{well_formed(path)} is left out: its name is not valid UTF-8.")
        elif path not in inner and not is_postils_own(path):
            is_there = path in new_files if step.new else snapshot.exists(path) and not snapshot.is_folder(path)
            if is_there or path in old_files:
                files.append(FileDiff(path if path in old_files else None, path if is_there else None))
    diff.files += _read_versions(snapshot, history, step, files, _MAX_FILES_READ - len(diff.files), diff)
    if git.failure:
        diff.is_complete = False
        diff.remarks.append(_explain_failure(history))
    for each in inner.values():
        if inner_step := _choose_inner_step(history, each, step, diff):
            _add_repository(snapshot, each, inner_step, diff)


def _choose_inner_step(outer: History, inner: History, step: HistoryStep, diff: ProjectDiff) -> HistoryStep | None:
    """Compare a submodule at the commits that the outer repository recorded, and any other with its own `HEAD`."""
    folder = inner.git.folder
    old, new = (outer.git.submodule_commit(commit, folder) if commit else None for commit in (step.old, step.new))
    if not inner.status:
        diff.is_complete = False
        diff.remarks.append(_explain_failure(inner))
    elif not all(inner.git.has_commit(commit) for commit in (old, new) if commit):
        diff.is_complete = False
        diff.remarks.append(f"The submodule {folder} lacks a commit that is recorded for it. Fetch it there.")
    elif old and (new or not step.new):
        return HistoryStep(old, new)
    elif step.new or not inner.status.head:
        diff.remarks.append(f"{folder} is a repository of its own, and was not compared.")
    else:
        if outer.status and step.old != outer.status.head:
            diff.remarks.append(f"{folder} is a repository of its own: only its uncommitted changes count.")
        return HistoryStep(inner.status.head)
    return None


def _read_versions(
    snapshot: Snapshot, history: History, step: HistoryStep, files: list[FileDiff], room: int, diff: ProjectDiff
) -> Iterator[FileDiff]:
    """Read both versions of as many files as there is room for, source first, and leave out those that are equal."""
    for file in files:
        file.unread = _reason_not_read(snapshot, file.path)
    wanted = sorted((file for file in files if not file.unread), key=lambda file: _rank_path(file.path))
    room = max(room, 0)
    if beyond := wanted[room:]:
        diff.remarks.append(f"The diff is large: {format_count(len(beyond), 'file')} could only be listed.")
    for file in beyond:
        file.unread = "the diff is too large"
    paths = [file.path for file in wanted[:room]]
    old = history.sources_at(step.old, paths) if step.old else {}
    new = history.sources_at(step.new, paths) if step.new else {each.path: each for each in snapshot.scan(paths)}
    for file in files:
        file.old, file.new = old.get(file.path), new.get(file.path)
        if not file.unread and ((file.old_path and not file.old) or (file.new_path and not file.new)):
            file.unread = "git lacks a version" if history.git.failure else "too large, or not a regular file"
        if not (file.old and file.new and file.old.digest == file.new.digest):
            yield file


def _rank_path(path: str) -> tuple[bool, Role, str]:
    role = role_of(path, document=False)
    return role is Role.FOREIGN, role, path


def _reason_not_read(snapshot: Snapshot, path: str) -> str | None:
    if is_secret(path):
        return "may hold secrets"
    if snapshot.work_tree.is_excluded(path):
        return "excluded"
    return "a lock file" if is_lock_file(path) else reason_never_read(path)


def _join_renames(files: list[FileDiff]) -> list[FileDiff]:
    """Pair each deleted file with a new one that is much the same. git cannot, while the new one is untracked."""
    deleted = [(file, file.old) for file in files if file.old and not file.new_path and file.old.line_sample]
    added = [(file, file.new) for file in files if file.new and not file.old_path]
    is_few = len(deleted) * len(added) <= _MAX_RENAME_PAIRS
    pairs = [
        (new.line_similarity(old.line_sample), old.path.rpartition("/")[2] == new.path.rpartition("/")[2], gone, come)
        for gone, old in deleted
        for come, new in added
        if is_few or old.digest == new.digest
    ]
    renamed: set[str | None] = set()
    for similarity, _, gone, come in sorted(pairs, key=lambda pair: pair[:2], reverse=True):
        if similarity >= _MIN_RENAME_SIMILARITY and gone.old_path not in renamed and not come.old_path:
            come.old_path, come.old = gone.old_path, gone.old
            renamed.add(gone.old_path)
    return [file for file in files if file.new_path or file.old_path not in renamed]


def _explain_failure(history: History) -> str:
    git = history.git
    failure = git.failure
    if git.is_partial():
        return (
            f"The clone in {git.folder or '.'} is partial and lacks older versions of files, which Postil never "
            "fetches. Run `git fetch --refetch --no-filter`."
        )
    return f"The history of {git.folder or 'the project'} could not be read; {failure}"
