"""Which files and folders a project holds, by git's ignore rules.

Each repository in the project is listed by itself, with its own rules: by git or, where git refuses or there is no
repository, by a walk that reads the ignore files. Either names the repositories that it meets, which are listed next.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from postil.memory.workspace import nested
from postil.memory.workspace.file_filter import has_valid_name, is_postils_own, is_secret
from postil.memory.workspace.files import WorkTree
from postil.memory.workspace.git import Git
from postil.memory.workspace.ignore_rules import IgnoreRules
from postil.memory.workspace.letter_case import Speller
from postil.memory.workspace.roots import is_git_root, is_under, relative_to
from postil.protocol.errors import NoProject
from postil.protocol.extracted import unread
from postil.protocol.text import well_formed
from postil.store.files import is_link

_MAX_PATHSPEC_CHARS = 6000
# Outside git there is seldom an ignore file to name these.
_TOOL_FOLDERS = {
    "node_modules", "__pycache__", "venv", "site-packages", "dist", "build", "target", "obj", "coverage", "vendor",
}  # fmt: skip
NOT_CHECKED_OUT = "a submodule that is not checked out; run `git submodule update --init`"


class _Listing(NamedTuple):
    """What one repository, or a folder in none, holds by itself."""

    files: list[str]
    repositories: list[str]
    """The folders of those directly inside it, with the submodules that are not checked out."""


def list_files(root: str, targets: Collection[str]) -> list[str]:
    """List the files that are not ignored, among these files and under these folders."""
    return [path for listing in _list_each(root, "", targets) for path in listing.files]


def list_folders(root: str, targets: Collection[str]) -> Iterator[str]:
    """Yield the folders that are not ignored, on the way to these and under them. Some come twice."""
    return _list_folders(root, "", targets)


def list_unread_repositories(root: str, target: str = "") -> dict[str, str]:
    """Return the nested repositories at, above or under a path of which no file is listed, each with the reason.

    Those that are ignored are not among them.
    """
    reasons = {}
    for listing in _list_each(root, "", [target]):
        for folder in listing.repositories:
            if nested.is_empty_folder(root, folder):
                reasons[folder] = NOT_CHECKED_OUT
            elif nested.is_duplicate(root, folder):
                reasons[folder] = "another worktree of a repository that is searched already"
            elif os.path.isdir(absolute := os.path.join(root, folder)) and not os.access(absolute, os.R_OK | os.X_OK):
                reasons[folder] = "a repository that this user may not read"
    return reasons


def is_searched(root: str, repositories: list[str]) -> bool:
    """Whether the project takes in the last of these nested repositories, each of which lies in the one before."""
    for outer, folder in zip(["", *repositories], repositories, strict=False):
        if nested.is_duplicate(root, folder):
            return False
        # A hook asks this, so git is spared where the disk tells.
        if not nested.is_submodule(root, folder) and not any(
            _list_own(root, outer, [folder[len(outer) :].lstrip("/")])
        ):
            return False
    return True


def explain_unlisted(work_tree: WorkTree, path: str) -> str | None:
    """Say why a scan of this file or folder found nothing to read. Return None if it is gone or empty."""
    absolute = os.path.join(work_tree.root, path)
    in_git = is_git_root(work_tree.root)
    ignored = "ignored by git" if in_git else "in a .gitignore, or in a hidden, build or dependency folder"
    for folder, reason in list_unread_repositories(work_tree.root, path).items():
        if is_under(path, folder):
            return reason
    if os.path.isdir(absolute):
        return ignored if any(files for _, _, files in os.walk(absolute)) else None
    if not os.path.lexists(absolute):
        return None
    if is_secret(path):
        return unread.SECRET
    if is_postils_own(path):
        return "one of Postil's own files"
    return ignored if os.path.isfile(absolute) else "not a regular file"


def find_by_ending(paths: Collection[str], ending: str) -> list[str]:
    """Return the paths that end with these whole names: `app/config.py` for `config.py`, but not `myconfig.py`."""
    return [path for path in paths if path == ending or path.endswith(f"/{ending}")]


def ancestors(path: str) -> Iterator[str]:
    """Yield the folders above a path, nearest first, ending with the root as the empty string."""
    while path:
        path = path.rpartition("/")[0]
        yield path


class PathSet:
    """Some files and folders, where a folder stands for all that it holds."""

    def __init__(self, paths: Collection[str]) -> None:
        self._paths = frozenset(paths)
        self._above = {folder for path in paths for folder in ancestors(path)}

    def covers(self, path: str) -> bool:
        """Whether the path is one of these, or lies under one."""
        return "" in self._paths or path in self._paths or not self._paths.isdisjoint(ancestors(path))

    def leads_to(self, path: str) -> bool:
        """Whether the path is covered, or is a folder on the way to what is."""
        return path in self._above or self.covers(path)


def _list_each(root: str, folder: str, targets: Collection[str]) -> Iterator[_Listing]:
    """List the repository in a folder and then those inside it. `targets` start there, and the results at the root."""
    if not targets:
        return
    files, repositories = _list_own(root, folder, targets)
    prefix = f"{folder}/" if folder else ""
    if folder:
        files = [prefix + path for path in files]
    yield _Listing(files, [prefix + path for path in repositories])
    for inner, inner_targets in _descend(root, folder, repositories, targets):
        yield from _list_each(root, inner, inner_targets)


def _descend(
    root: str, folder: str, repositories: list[str], targets: Collection[str]
) -> Iterator[tuple[str, list[str]]]:
    """Yield those of a folder's repositories that are to be listed, each with the targets as it would name them."""
    if not repositories:
        return
    wanted, prefix = PathSet(targets), f"{folder}/" if folder else ""
    nested.record_listed(root, (prefix + path for path in repositories))
    for path in filter(wanted.leads_to, repositories):
        absolute = os.path.join(root, inner := prefix + path)
        if not os.path.isdir(absolute) or is_link(absolute) or nested.is_duplicate(root, inner):
            continue
        if wanted.covers(path):
            yield inner, [""]
        else:
            yield inner, [target[len(path) + 1 :] for target in targets if is_under(target, path)]


def _list_own(root: str, folder: str, targets: Collection[str]) -> _Listing:
    """List what the repository in a folder holds by itself. All paths start at that folder."""
    top = os.path.join(root, folder) if folder else root
    if is_git_root(top) and (listed := _list_by_git(Git(root, folder), top, targets)) is not None:
        files = [path for path in listed if path[-1] != "/"]
        return _Listing(files, [path[:-1] for path in listed if path[-1] == "/"])
    if not has_valid_name(top):
        if folder:  # Its names are enough for users to hear that they cannot be cited.
            return _Listing(_names_in(top), [])
        raise NoProject(
            f"{well_formed(root)} is not valid UTF-8, so only git can list it. Rename it, or run `git init`."
        )
    wanted, files, repositories = PathSet(targets), [], list[str]()
    for path, is_folder in _walk(top, wanted, repositories):
        if not is_folder:
            files.append(path)
        elif wanted.covers(path):
            files += _files_with_invalid_names(top, path)
    return _Listing(sorted(files), sorted(repositories))


def _list_by_git(git: Git, top: str, targets: Collection[str]) -> list[str] | None:
    """List a repository's files, and the repositories in it with a final `/`. Return None if git refuses."""
    fits_command_line = "" not in targets and sum(map(len, targets)) + len(targets) < _MAX_PATHSPEC_CHARS
    # git says nothing of a path in another repository, so it is asked about that repository's folder.
    asked = {next(iter(nested.repositories_on(top, path)), path) for path in targets} if fits_command_line else set()
    if (listed := git.list_files(asked)) is None:
        return None
    speller = Speller(top)  # git keeps, and goes by, the letter case that a file had when it was added.
    is_exact = asked == set(targets)
    if asked and speller.ignores_case and _leaves_out_any(top, listed, asked):
        listed, is_exact = git.list_files() or listed, False
    listed = [f"{speller.spell(path[:-1])}/" if path[-1] == "/" else speller.spell(path) for path in listed]
    if is_exact:
        return listed
    wanted = PathSet(targets)
    return [path for path in listed if wanted.covers(path) or (path[-1] == "/" and wanted.leads_to(path[:-1]))]


def _list_folders(root: str, folder: str, targets: Collection[str]) -> Iterator[str]:
    """Yield the folders of the repository in a folder, and of those inside it. `targets` start at that folder."""
    top, covered = os.path.join(root, folder) if folder else root, PathSet(targets)
    found, repositories, to_walk = set[str](), list[str](), targets
    listed = Git(root, folder).list_files(fold_untracked=True) if targets else None
    if listed is not None:
        # git is much quicker than a walk, but names only the topmost of the folders that hold no tracked file.
        for parent in {path.rpartition("/")[0] for path in listed if not path.endswith("/")}:
            found.update(filter(covered.leads_to, (parent, *ancestors(parent))))
        folded = [path[:-1] for path in listed if path.endswith("/")]
        repositories = [path for path in folded if is_git_root(os.path.join(top, path))]
        untracked = set(folded).difference(repositories)
        to_walk = [*filter(covered.covers, untracked), *filter(PathSet(untracked).covers, targets)]
    if to_walk and (not folder or has_valid_name(top)):
        found.update(path for path, is_folder in _walk(top, PathSet(to_walk), repositories) if is_folder)
    yield from (f"{folder}/{path}".strip("/") for path in found)
    for inner, inner_targets in _descend(root, folder, repositories, targets):
        yield from (inner, *ancestors(inner))
        yield from _list_folders(root, inner, inner_targets)


def _leaves_out_any(root: str, listed: list[str], targets: Collection[str]) -> bool:
    """Whether any of these files and folders exists, and yet has nothing in the listing."""
    found = PathSet(listed)
    return any(not found.leads_to(target) and os.path.lexists(os.path.join(root, target)) for target in targets)


def _files_with_invalid_names(root: str, folder: str) -> list[str]:
    """List a folder's names that are not UTF-8. rignore drops them, and users should hear of them."""
    names = _names_in(os.path.join(root, folder))
    return [f"{folder}/{name}".lstrip("/") for name in names if not has_valid_name(name)]


def _names_in(folder: str) -> list[str]:
    with suppress(OSError):
        return os.listdir(folder)
    return []


def _walk(root: str, targets: PathSet, repositories: list[str]) -> Iterator[tuple[str, bool]]:
    """Walk the disk by the ignore files, without git. Yield each path, and whether it is a folder.

    The repositories that it meets are added to `repositories`, and not entered.
    """
    import rignore

    in_git, rules = is_git_root(root), IgnoreRules(root)

    def excluded(entry: Path) -> bool:
        path = relative_to(root, str(entry))
        if not path:
            return False
        if not targets.leads_to(path):
            return True
        name = entry.name
        if name == ".git":
            return True
        is_folder = os.path.isdir(entry)
        if not in_git and is_folder and (name in _TOOL_FOLDERS or name.startswith(".")):
            return True
        if rules.ignores(path, is_folder=is_folder):
            return True
        if is_folder and is_git_root(str(entry)):
            repositories.append(path)
            return True
        return False

    entries = rignore.walk(
        Path(root),
        ignore_hidden=False,
        read_ignore_files=False,
        read_parents_ignores=False,
        read_git_ignore=False,
        require_git=False,
        should_exclude_entry=excluded,
    )
    while True:
        try:
            entry = next(entries)
        except StopIteration:
            return
        except (OSError, ValueError):
            continue  # One folder that cannot be read must not hide the rest.
        if entry is not None and (path := relative_to(root, str(entry))) is not None:
            yield path, os.path.isdir(entry) and not is_link(entry)
