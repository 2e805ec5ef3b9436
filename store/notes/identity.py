"""The id that ties a project to its folder of notes.

A repository keeps a random id in git's common folder, so its worktrees share notes and a move keeps them. Any other
folder's id is kept in Postil's home, under a hash of its path. Each folder of notes also records its *place*, by which
it is found while the repository's id cannot be read.
"""

import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from postil.protocol.errors import StorageFailed, StoreDamaged
from postil.store.files import create_file, replace_file, writing
from postil.store.home import Home

_ID = re.compile(r"[0-9a-f]{16}")
_MAX_PATH_BYTES = 1 << 17


def project_folder(home: Home, id: str) -> Path:
    """Return the folder that holds the notes and pages of the project with this id."""
    return home.path / "projects" / id


def find_id(home: Home, root: str, git_folder: str | None) -> str | None:
    """Return the project's id, if it has one. `git_folder` is git's common folder, or None outside git."""
    path_file = _id_file_for_path(home, root)
    # A `.git` folder that git no longer accepts, such as a half-copied one, may still hold the id.
    id_file = os.path.join(git_folder or f"{root}/.git", "postil-id")
    if _is_another_accounts(id_file):
        return _find_by_place(home, place_of(root, git_folder), root) or _read_id(path_file)
    if id := _read_id(id_file):
        # An id that this home has never used must not hide what was written while that id could not be read.
        return id if os.path.isdir(f"{home.path}/projects/{id}") else _read_id(path_file) or id
    if not git_folder and (place := place_of(root, None)) != root and (id := _find_by_place(home, place)):
        return id
    id = _read_id(path_file)
    if id and git_folder:
        # The notes were written before `git init`. The repository takes them over.
        with suppress(StorageFailed, OSError):
            _claim_id(Path(git_folder, "postil-id"), id)
            os.unlink(path_file)
    elif git_folder and not id:
        return _read_id(id_file)  # Another process may just have moved it there.
    return id


def make_id(home: Home, root: str, git_folder: str | None) -> str:
    """Return the project's id, creating it and its folder if needed, and record where it was last used."""
    id = find_id(home, root, git_folder) or _store_id(home, root, git_folder, os.urandom(8).hex(), replace=False)
    folder, place = project_folder(home, id), place_of(root, git_folder)
    home.make_folder(folder)
    if last_root(folder) != root:
        replace_file(folder / "root", os.fsencode(root))
    if last_place(folder) != place:
        replace_file(folder / "place", os.fsencode(place))
        if git_folder:
            _match_mode(Path(git_folder, "postil-id"))  # The first release made it private.
    return id


def relink(home: Home, root: str, git_folder: str | None, id: str | None) -> str:
    """Give this project the notes kept under `id`, or new and empty ones. Its former notes stay where they are."""
    former, place = None, place_of(root, git_folder)
    with suppress(StoreDamaged):
        former = find_id(home, root, git_folder)
    id = id or os.urandom(8).hex()
    folder = project_folder(home, id)
    home.make_folder(folder)
    _store_id(home, root, git_folder, id, replace=True)
    replace_file(folder / "place", os.fsencode(place))
    with writing(folder):
        _set_aside_file(folder, place).unlink(missing_ok=True)
    if former and former != id:
        set_aside(project_folder(home, former), place)
    return make_id(home, root, git_folder)


def place_of(root: str, git_folder: str | None) -> str:
    """Return what a project's work trees have in common: git's common folder, even if unreadable, or else the root."""
    if git_folder:
        return os.path.realpath(git_folder)
    pointer = _read_text(Path(root, ".git"))
    if not pointer.startswith("gitdir:"):
        return root
    folder = Path(os.path.realpath(os.path.join(root, pointer.removeprefix("gitdir:").strip().replace("\0", ""))))
    return str(folder.parent.parent if folder.parent.name == "worktrees" else folder)


def set_aside(folder: Path, place: str) -> None:
    """Record that the user has left a store on purpose, so that it is no longer offered to the project at `place`."""
    with writing(folder), suppress(FileNotFoundError):
        _set_aside_file(folder, place).touch(0o600)


def is_set_aside(folder: Path, place: str) -> bool:
    """Tell whether the user of the project at `place` has left this store on purpose."""
    return _set_aside_file(folder, place).exists()


def known_projects(home: Home) -> dict[str, str]:
    """Return the id of every project that has a folder, with the root where its notes were last written."""
    folders = sorted((home.path / "projects").glob("*"))
    return {folder.name: last_root(folder) for folder in folders if _ID.fullmatch(folder.name)}


def last_root(folder: Path) -> str:
    """Return the root where the notes in a project's folder were last written, or the empty string if unknown."""
    return _read_text(folder / "root")


def last_place(folder: Path) -> str:
    """Return what `place_of` gave when a project's folder was last written, or the empty string if unknown."""
    return _read_text(folder / "place")


def _find_by_place(home: Home, place: str, root: str | None = None) -> str | None:
    """Return the id that was last taken up at a place. A store that is too old to name its place goes by `root`."""
    found = []
    for id, known_root in known_projects(home).items():
        folder = project_folder(home, id)
        if (known_place := last_place(folder)) == place or (not known_place and known_root == root):
            with suppress(OSError):
                if not is_set_aside(folder, place):
                    found.append(((folder / ("place" if known_place else "root")).stat().st_mtime_ns, id))
    return max(found)[1] if found else None


def _set_aside_file(folder: Path, place: str) -> Path:
    return folder / f"set-aside-{xxh3_128_hexdigest(os.fsencode(place))}"


def _read_text(file: Path) -> str:
    try:
        with open(file, "rb") as stream:
            return os.fsdecode(stream.read(_MAX_PATH_BYTES))
    except OSError:
        return ""


def _is_another_accounts(file: str) -> bool:
    return not os.access(file, os.R_OK) and os.path.exists(file)


def _match_mode(file: Path) -> None:
    """Let whoever can read the repository read its id."""
    with suppress(OSError):
        if not file.is_symlink():
            file.chmod((file.parent / "HEAD").stat().st_mode & 0o666)


def _store_id(home: Home, root: str, git_folder: str | None, id: str, *, replace: bool) -> str:
    """Write an id into git's folder, or into Postil's home if there is none or this account may not use it.

    Return the id that is then in force. Without `replace`, that is the earlier one if there was one.
    """

    def write(file: Path) -> str:
        if replace:
            replace_file(file, id.encode())
            _match_mode(file)
        return _claim_id(file, id)

    if git_folder and not _is_another_accounts(os.path.join(git_folder, "postil-id")):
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

    def build(scratch: Path) -> None:
        scratch.write_text(id)
        _match_mode(scratch)

    create_file(file, build)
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
        raise StoreDamaged(f"{file} does not contain a project's id. Run `postil relink` to fix it.")
    return id


@lru_cache(maxsize=64)
def _id_file_for_path(home: Home, root: str) -> str:
    return os.path.join(home.path, "paths", xxh3_128_hexdigest(os.fsencode(os.path.normcase(root))))
