"""The repositories inside a project, as far as the disk tells without git: submodules, clones and worktrees.

Each is known by its *folder*, which is relative to the project's root. The project's own is the empty string.
"""

import os
from collections.abc import Iterable, Iterator

from postil.memory.cache import Cache
from postil.memory.workspace import git_folder
from postil.memory.workspace.git_folder import HeadStamp
from postil.memory.workspace.roots import is_git_root, relative_to
from postil.store.files import is_link

_MAX_PROJECTS = 64

_first_stamps: Cache[str, dict[str, HeadStamp]] = Cache(_MAX_PROJECTS)
"""By root: the nested repositories that this process has listed, each with its stamp when it was first listed."""


def repositories_on(root: str, path: str) -> list[str]:
    """List the nested repositories that a path is or lies in, outermost first."""
    found = []
    for folder in _folders_down_to(path):
        if is_link(absolute := os.path.join(root, folder)):
            break
        if is_git_root(absolute):
            found.append(folder)
    return found


def repository_of(root: str, path: str) -> str:
    """Return the folder of the innermost repository that a path is or lies in."""
    return max(repositories_on(root, path), key=len, default="")


def is_submodule(root: str, folder: str) -> bool:
    """Whether a nested repository's git folder is kept among the submodules of the repository around it."""
    outer = os.path.join(root, repository_of(root, folder.rpartition("/")[0]))
    modules = os.path.realpath(f"{git_folder.git_folder(outer)}/modules")
    return bool(relative_to(modules, os.path.realpath(git_folder.git_folder(os.path.join(root, folder)))))


def is_duplicate(root: str, folder: str) -> bool:
    """Whether a nested work tree is one more checkout of a repository that the project already has.

    Of a repository's work trees in the project, the root counts, else the main one, else the first by name.
    """
    work_tree, own = os.path.join(root, folder), _real_common_folder(root)
    common = _real_common_folder(work_tree)
    if own and own == common:
        return True
    if os.path.basename(os.path.dirname(git_folder.git_folder(work_tree))) != "worktrees":
        return False
    # In a project that was moved or copied, both ends of a worktree's link still name the old place.
    if own and any(path.replace(os.sep, "/").endswith(f"/{folder}") for path in git_folder.linked_work_trees(own)):
        return True
    if not common:
        return False
    checkouts = filter(None, (git_folder.main_work_tree(common), *git_folder.linked_work_trees(common)))
    inside = (relative_to(root, checkout) for checkout in checkouts if is_git_root(checkout))
    return next((other for other in inside if other is not None), folder) != folder


def find_moved_submodule(root: str, path: str) -> tuple[str, str] | None:
    """Return the old and the new folder of a submodule that held this path, and that `git mv` has moved.

    A submodule's git folder stays under its first name. Nothing tells a moved clone from another clone.
    """
    outer = repository_of(root, path)
    modules = f"{git_folder.git_folder(os.path.join(root, outer))}/modules"
    for old in _folders_down_to(path):
        name = old[len(outer) :].lstrip("/")
        if name and not os.path.lexists(os.path.join(root, old)):
            work_tree = git_folder.main_work_tree(f"{modules}/{name}")
            if work_tree and is_git_root(work_tree) and (new := relative_to(root, work_tree)):
                return old, new
    return None


def empty_folder_on(root: str, path: str) -> str | None:
    """Return the empty folder above a missing path, if there is one. A submodule that is not checked out is one."""
    return next((folder for folder in _folders_down_to(path) if is_empty_folder(root, folder)), None)


def is_empty_folder(root: str, folder: str) -> bool:
    """Whether there is a folder here with nothing in it."""
    try:
        with os.scandir(os.path.join(root, folder)) as entries:
            return next(entries, None) is None
    except (OSError, ValueError):
        return False


def record_listed(root: str, folders: Iterable[str]) -> None:
    """Have `checkout_stamp` look at these repositories from now on. Finding them takes git, which it may not run."""
    known = _first_stamps.get(root) or {}
    if new := {folder: git_folder.head_stamp(os.path.join(root, folder)) for folder in folders if folder not in known}:
        _first_stamps.put(root, known | new)


def checkout_stamp(root: str) -> list[tuple[str, HeadStamp]]:
    """Return a value that changes when a listed repository goes to another commit, but not when one is first listed."""
    first = _first_stamps.get(root) or {}
    stamps = ((folder, git_folder.head_stamp(os.path.join(root, folder))) for folder in first)
    return [(folder, stamp) for folder, stamp in stamps if stamp != first[folder]]


def _real_common_folder(work_tree: str) -> str | None:
    common = git_folder.common_folder(work_tree)
    return os.path.realpath(common) if common else None


def _folders_down_to(path: str) -> Iterator[str]:
    """Yield `a`, `a/b` and `a/b/c` for `a/b/c`. A path that is not plainly below the root gives nothing."""
    names = path.split("/")
    if "\0" not in path and {"", ".", ".."}.isdisjoint(names):
        for count in range(1, len(names) + 1):
            yield "/".join(names[:count])
