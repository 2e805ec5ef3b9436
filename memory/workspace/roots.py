"""Which project a path belongs to. Roots are real paths, with no links in them and in the disk's case."""

import os
from collections.abc import Iterator, Sequence
from functools import cache

from postil.memory.workspace.letter_case import real_path
from postil.protocol.errors import NoProject, OutsideProject

_SOURCE_FOLDERS = ("src", "lib", "app", "source", "pkg", "cmd", "include")
_READMES = ("README.md", "README", "README.rst", "README.txt", "readme.md")


def root_of(folder: str, markers: Sequence[str]) -> str:
    """Return the project around a folder: the nearest `.git`, else the nearest marker, else the folder itself."""
    if not os.path.isabs(folder):
        raise NoProject(f"The root {folder!r} is not an absolute path on this system. Give one that is.")
    real = real_path(folder)
    if not os.path.isdir(real):
        raise NoProject(f"The root {folder!r} is not an existing folder. Check the path.")
    return marked_root(real, markers) or real


def root_near(path: str, current_root: str, markers: Sequence[str]) -> str:
    """Return the project of a path that a user named while working in `current_root`.

    That is the current project if it takes the path in, else the path's repository, else the project around it.
    """
    real = real_path(path)
    if not os.path.exists(real):
        return current_root
    folder = real if os.path.isdir(real) else os.path.dirname(real)
    return current_root if takes_in(current_root, real) else root_of(folder, markers)


def root_for_file(file: str, workspace_folders: Sequence[str]) -> str:
    """Return an editor file's nearest repository, else its innermost workspace folder, else its own folder."""
    folder = file if os.path.isdir(file) else os.path.dirname(file)
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    reals = map(real_path, workspace_folders)
    holders = [real for real in reals if relative_to(real, folder) is not None and not is_too_wide(real)]
    return git_root(folder) or max(holders, key=len, default=folder)


def roots_above(root: str, workspace_folders: Sequence[str]) -> list[str]:
    """List the projects of an editor's workspace folders that hold this nested repository, innermost first.

    They may ignore it, which only git can tell. `takes_in` asks.
    """
    from postil.memory.workspace import nested

    holders = [real for real in map(real_path, workspace_folders) if relative_to(real, root) is not None]
    found = []
    for above in {git_root(real) or real for real in holders}:
        if (folder := relative_to(above, root)) and is_git_root(root) and not is_too_wide(above):
            repositories = nested.repositories_on(above, folder)
            if not any(nested.is_duplicate(above, repository) for repository in repositories):
                found.append(above)
    return sorted(found, key=len, reverse=True)


def takes_in(root: str, real: str) -> bool:
    """Whether a real path is part of a project: inside it, and in no nested repository that it leaves out."""
    if (relative := relative_to(root, real)) is None or is_too_wide(root):
        return False
    from postil.memory.workspace import listing, nested  # They import this module, and most hooks need neither.

    return listing.is_searched(root, nested.repositories_on(root, relative))


def marked_root(folder: str, markers: Sequence[str]) -> str | None:
    """Return the nearest repository or marked folder, or None if the folder is in no project."""
    return git_root(folder) or next((above for above in _upward(folder) if _is_marked(above, markers)), None)


def git_root(folder: str) -> str | None:
    """Return the work tree of the nearest repository at or above this folder."""
    return next(filter(is_git_root, _upward(folder)), None)


def is_git_root(folder: str) -> bool:
    """Whether this folder is the top of a work tree, a linked worktree or a submodule."""
    return os.path.isfile(f"{folder}/.git/HEAD") or os.path.isfile(f"{folder}/.git")


def is_too_wide(folder: str) -> bool:
    """Whether this is the home folder, the temp folder or a drive's root, which are never scanned."""
    return os.path.dirname(folder) == folder or os.path.normcase(folder) in _wide_folders()


def project_path(root: str, path: str) -> str:
    """Return a path relative to the root, with `/` and with links followed. The root is the empty string.

    Raise `OutsideProject` if it leads outside, or into a nested repository that the project leaves out.
    """
    real = real_path(os.path.join(root, path))
    relative = relative_to(root, real)
    if relative is None:
        raise OutsideProject(f"{path!r} leads outside the project {root}. Give a path inside it.")
    if (repository := nested_root(root, real)) and not takes_in(root, real):
        raise OutsideProject(
            f"{path!r} belongs to the repository {repository}, which this project leaves out because it is "
            "ignored or is a second worktree. Work from that repository."
        )
    return relative


def nested_root(root: str, real: str) -> str | None:
    """Return the work tree of the nearest repository around a real path, if that lies below the root."""
    nearest = git_root(real)
    return nearest if nearest and relative_to(root, nearest) else None


def resolve(root: str, path: str) -> str:
    """Follow the links in a path, and return it relative to the root. One that leads outside stays absolute."""
    real = real_path(os.path.join(root, path))
    relative = relative_to(root, real)
    return real if relative is None else relative


def relative_to(root: str, real: str) -> str | None:
    """Return a real path relative to the root, or None if it lies outside. It does not touch the disk."""
    prefix = os.path.join(root, "")
    if not os.path.normcase(os.path.join(real, "")).startswith(os.path.normcase(prefix)):
        return None
    return real[len(prefix) :].replace(os.sep, "/")


def is_under(path: str, folder: str) -> bool:
    """Whether a path is this folder or lies in it. Both are relative to the root."""
    return not folder or path == folder or path.startswith(folder + "/")


def _upward(folder: str) -> Iterator[str]:
    """Yield the folder and those above it, short of the home folder: dotfiles in git must not make that a project."""
    yield folder
    while not is_too_wide(folder) and not is_too_wide(folder := os.path.dirname(folder)):
        yield folder


def _is_marked(folder: str, markers: Sequence[str]) -> bool:
    def holds(names: Sequence[str]) -> bool:
        return any(os.path.exists(os.path.join(folder, name)) for name in names)

    return holds(markers) or (holds(_READMES) and holds(_SOURCE_FOLDERS))


@cache
def _wide_folders() -> frozenset[str]:
    home = os.path.expanduser("~")
    temporary = filter(None, map(os.environ.get, ("TMPDIR", "TEMP", "TMP")))  # As `tempfile` would, which loads slowly.
    folders = (home, os.path.dirname(home), *temporary, "/tmp", "/var/tmp")
    return frozenset(os.path.normcase(real_path(folder)) for folder in folders)
