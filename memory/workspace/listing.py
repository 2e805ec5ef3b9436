"""Which files and folders a project holds, by git's ignore rules."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from postil.memory.workspace.file_filter import SECRET_FILE_REASON, has_valid_name, is_secret
from postil.memory.workspace.files import WorkTree
from postil.memory.workspace.git import Git
from postil.memory.workspace.ignore_rules import IgnoreRules
from postil.memory.workspace.letter_case import Speller
from postil.memory.workspace.roots import is_git_root, relative_to
from postil.protocol.errors import NoProject
from postil.protocol.text import well_formed
from postil.store.files import is_link

_MAX_PATHSPEC_CHARS = 6000
# Outside git there is seldom an ignore file to name these.
_TOOL_FOLDERS = {
    "node_modules", "__pycache__", "venv", "site-packages", "dist", "build", "target", "obj", "coverage", "vendor",
}  # fmt: skip


def list_files(root: str, targets: Collection[str]) -> list[str]:
    """List the files that are not ignored, among these files and under these folders."""
    if not targets:
        return []
    if is_git_root(root):
        fits_command_line = "" not in targets and sum(map(len, targets)) + len(targets) < _MAX_PATHSPEC_CHARS
        listed = Git(root).list_files(targets if fits_command_line else ())
        if listed is not None:
            speller = Speller(root)  # git keeps, and goes by, the letter case that a file had when it was added.
            if fits_command_line and speller.ignores_case and _leaves_out_any(root, listed, targets):
                listed, fits_command_line = Git(root).list_files() or listed, False
            listed = list(map(speller.spell, listed))
            return listed if fits_command_line else list(filter(PathSet(targets).covers, listed))
    if not has_valid_name(root):
        raise NoProject(
            f"{well_formed(root)} is not valid UTF-8, so only git can list it. Rename it, or run `git init`."
        )
    wanted, files = PathSet(targets), []
    for path, is_folder in _walk(root, wanted):
        if not is_folder:
            files.append(path)
        elif wanted.covers(path):
            files += _files_with_invalid_names(root, path)
    return sorted(files)


def list_folders(root: str, targets: Collection[str]) -> Iterator[str]:
    """Yield the folders that are not ignored, on the way to these and under them. Some come twice."""
    covered = PathSet(targets)
    listed = Git(root).list_files(fold_untracked=True) if targets else None
    if listed is not None:
        # git is much quicker than a walk, but names only the topmost of the folders that hold no tracked file.
        for folder in {path.rpartition("/")[0] for path in listed if not path.endswith("/")}:
            yield from filter(covered.leads_to, (folder, *ancestors(folder)))
        untracked = [path[:-1] for path in listed if path.endswith("/")]
        targets = [*filter(covered.covers, untracked), *filter(PathSet(untracked).covers, targets)]
    if targets:
        yield from (path for path, is_folder in _walk(root, PathSet(targets)) if is_folder)


def explain_unlisted(work_tree: WorkTree, path: str) -> str | None:
    """Say why a scan of this file or folder found nothing to read. Return None if it is gone or empty."""
    absolute = os.path.join(work_tree.root, path)
    in_git = is_git_root(work_tree.root)
    ignored = "ignored by git" if in_git else "in a .gitignore, or in a hidden, build or dependency folder"
    if os.path.isdir(absolute):
        return ignored if any(files for _, _, files in os.walk(absolute)) else None
    if not os.path.lexists(absolute):
        return None
    if is_secret(path):
        return SECRET_FILE_REASON
    if not work_tree.supports(path):
        return "not a supported language or document format"
    return ignored if os.path.isfile(absolute) else "not a regular file"


def find_by_ending(paths: Collection[str], ending: str) -> list[str]:
    """Return the paths that end with these whole names: `app/config.py` for `config.py`, but not `myconfig.py`."""
    return [path for path in paths if path == ending or path.endswith(f"/{ending}")]


def ancestors(path: str) -> Iterator[str]:
    """Yield the folders above a path, nearest first, ending with the root as the empty string."""
    while path:
        yield (path := path.rpartition("/")[0])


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


def _leaves_out_any(root: str, listed: list[str], targets: Collection[str]) -> bool:
    """Whether any of these files and folders exists, and yet has nothing in the listing."""
    found = PathSet(listed)
    return any(not found.leads_to(target) and os.path.lexists(os.path.join(root, target)) for target in targets)


def _files_with_invalid_names(root: str, folder: str) -> list[str]:
    """List a folder's names that are not UTF-8. rignore drops them, and users should hear of them."""
    with suppress(OSError):
        names = os.listdir(os.path.join(root, folder))
        return [f"{folder}/{name}".lstrip("/") for name in names if not has_valid_name(name)]
    return []


def _walk(root: str, targets: PathSet) -> Iterator[tuple[str, bool]]:
    """Walk the disk by the ignore files, without git. Yield each path, and whether it is a folder."""
    import rignore

    in_git, rules = is_git_root(root), IgnoreRules(root)

    def excluded(entry: Path) -> bool:
        path = relative_to(root, str(entry))
        if not path:
            return False
        if not targets.leads_to(path):
            return True
        name = entry.name
        if name == ".git" or is_git_root(str(entry)):
            return True
        is_folder = entry.is_dir()
        if not in_git and is_folder and (name in _TOOL_FOLDERS or name.startswith(".")):
            return True
        return rules.ignores(path, is_folder=is_folder)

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
