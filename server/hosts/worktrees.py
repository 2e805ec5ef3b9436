"""Recognising git's worktrees from their files. A hook does this before it loads `memory`, and without running git."""

import os


def find_worktree(folder: str, project: str) -> str | None:
    """Return the work tree around `folder`, if it is another one of the repository that `project` is in."""
    own, other = find_repository(project), find_repository(folder)
    # The folder may be in a submodule of that work tree.
    while own and other and own[1] != other[1] and (above := os.path.dirname(other[0])) != other[0]:
        other = find_repository(above)
    if own and other and own[0] != other[0] and own[1] == other[1]:
        return other[0]
    return None


def find_in_main_checkout(folder: str) -> str | None:
    """Return the same folder in the repository's main checkout, if this one is in a linked worktree."""
    if not (repository := find_repository(folder)):
        return None
    work_tree, git_folder = repository
    main, name = os.path.split(git_folder)
    if name != ".git" or main == work_tree:  # A submodule and a bare repository have other names.
        return None
    return os.path.normpath(os.path.join(main, os.path.relpath(os.path.realpath(folder), work_tree)))


def list_work_trees(git_folder: str) -> list[str]:
    """Return the main checkout and the linked worktrees that share a git folder. Some may no longer exist."""
    main, name = os.path.split(git_folder)
    work_trees = [main] if name == ".git" else []
    if os.path.isdir(records := os.path.join(git_folder, "worktrees")):
        for record in os.listdir(records):
            if os.path.isfile(pointer := os.path.join(records, record, "gitdir")):
                git_file = os.path.join(records, record, _read_line(pointer))
                work_trees.append(os.path.realpath(os.path.dirname(git_file)))
    return work_trees


def find_repository(folder: str) -> tuple[str, str] | None:
    """Return the nearest work tree at or above a folder, and the git folder that all its repository's trees share."""
    try:
        return _read_repository(os.path.realpath(folder))
    except (OSError, ValueError):
        return None


def _read_repository(folder: str) -> tuple[str, str] | None:
    while not _is_git_entry(git_folder := os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    if os.path.isfile(git_folder):
        git_folder = os.path.join(folder, _read_line(git_folder).removeprefix("gitdir: "))
    if os.path.isfile(pointer := os.path.join(git_folder, "commondir")):
        git_folder = os.path.join(git_folder, _read_line(pointer))
    return folder, os.path.realpath(git_folder)


def _is_git_entry(path: str) -> bool:
    """Tell whether a `.git` is a repository or points to one. git passes over an empty folder of that name."""
    return os.path.isfile(path) or os.path.isfile(os.path.join(path, "HEAD"))


def _read_line(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.readline(8192).rstrip(b"\r\n"))
