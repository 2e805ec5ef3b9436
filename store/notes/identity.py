"""The id that ties a project to its folder of notes.

A repository keeps a random id in git's common folder, so its worktrees share notes and a move keeps them. Any other
folder's id is kept in Postil's home, under a hash of its path.
"""

import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from postil.protocol.errors import StorageFailed, StoreDamaged
from postil.store.files import create_file, replace_file
from postil.store.home import Home

_ID = re.compile(r"[0-9a-f]{16}")


def project_folder(home: Home, id: str) -> Path:
    """Return the folder that holds the notes and pages of the project with this id."""
    return home.path / "projects" / id


def find_id(home: Home, root: str, git_folder: str | None) -> str | None:
    """Return the project's id, if it has one. `git_folder` is git's common folder, or None outside git."""
    # A `.git` folder that git no longer accepts, such as a half-copied one, may still hold the id.
    if id := _read_id(os.path.join(git_folder or f"{root}/.git", "postil-id")):
        return id
    path_file = _id_file_for_path(home, root)
    id = _read_id(path_file)
    if id and git_folder:
        # The notes were written before `git init`. The repository takes them over.
        with suppress(StorageFailed, OSError):
            _claim_id(Path(git_folder, "postil-id"), id)
            os.unlink(path_file)
    elif git_folder and not id:
        return _read_id(os.path.join(git_folder, "postil-id"))  # Another process may just have moved it there.
    return id


def make_id(home: Home, root: str, git_folder: str | None) -> str:
    """Return the project's id, creating it and its folder if needed, and record `root` as where it was last used."""
    id = find_id(home, root, git_folder) or _store_id(home, root, git_folder, os.urandom(8).hex(), replace=False)
    folder = project_folder(home, id)
    home.make_folder(folder)
    if last_root(folder) != root:
        replace_file(folder / "root", os.fsencode(root))
    return id


def relink(home: Home, root: str, git_folder: str | None, id: str | None) -> str:
    """Give this project the notes kept under `id`, or new and empty ones. Its former notes stay where they are."""
    _store_id(home, root, git_folder, id or os.urandom(8).hex(), replace=True)
    return make_id(home, root, git_folder)


def known_projects(home: Home) -> dict[str, str]:
    """Return the id of every project that has a folder, with the root where its notes were last written."""
    folders = sorted((home.path / "projects").glob("*"))
    return {folder.name: last_root(folder) for folder in folders if _ID.fullmatch(folder.name)}


def last_root(folder: Path) -> str:
    """Return the root where the notes in a project's folder were last written, or the empty string if unknown."""
    try:
        return os.fsdecode((folder / "root").read_bytes())
    except OSError:
        return ""


def _store_id(home: Home, root: str, git_folder: str | None, id: str, *, replace: bool) -> str:
    """Write an id into git's folder, or into Postil's home if there is none or it is read-only.

    Return the id that is then in force. Without `replace`, that is the earlier one if there was one.
    """

    def write(file: Path) -> str:
        if replace:
            replace_file(file, id.encode())
        return _claim_id(file, id)

    if git_folder:
        try:
            return write(Path(git_folder, "postil-id"))
        except StorageFailed:
            if os.path.exists(os.path.join(git_folder, "postil-id")):
                raise
    file = Path(_id_file_for_path(home, root))
    home.make_folder(file.parent)
    return write(file)


def _claim_id(file: Path, id: str) -> str:
    """Write an id unless the file exists, and return the one that it holds. Of processes that race, the first wins."""
    create_file(file, lambda scratch: scratch.write_text(id))
    return _read_id(str(file)) or id


def _read_id(file: str) -> str | None:
    try:
        with open(file, "rb", buffering=0) as stream:
            id = stream.read(100).decode(errors="replace").strip()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise StorageFailed(f"{file} cannot be read: {error.strerror}. Mend its permissions.") from None
    if not _ID.fullmatch(id):
        raise StoreDamaged(f"{file} does not hold a project's id. `postil relink` mends it.")
    return id


@lru_cache(maxsize=64)
def _id_file_for_path(home: Home, root: str) -> str:
    return os.path.join(home.path, "paths", xxh3_128_hexdigest(os.fsencode(os.path.normcase(root))))
