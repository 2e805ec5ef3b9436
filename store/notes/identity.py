"""Which folder of notes is a project's.

A repository keeps a random id in git's common folder, so its worktrees share notes and a move keeps them. Any other
folder's id is kept in Postil's home, under its path.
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
    return home.path / "projects" / id


def find_id(home: Home, root: str, common: str | None) -> str | None:
    """Return the project's id, if it has one. `common` is git's common folder, or None outside git."""
    if common and (id := _read_id(os.path.join(common, "postil-id"))):
        return id
    by_path = _path_file(home, root)
    if (id := _read_id(by_path)) and common:
        # The notes were written before `git init`. The repository takes them over.
        with suppress(StorageFailed, OSError):
            _claim(Path(common, "postil-id"), id)
            os.unlink(by_path)
    elif common and not id:
        return _read_id(os.path.join(common, "postil-id"))  # Another process may just have moved it there.
    return id


def make_id(home: Home, root: str, common: str | None) -> str:
    id = find_id(home, root, common) or _keep(home, root, common, os.urandom(8).hex(), replace=False)
    folder = project_folder(home, id)
    home.make_folder(folder)
    if last_root(folder) != root:
        replace_file(folder / "root", os.fsencode(root))
    return id


def relink(home: Home, root: str, common: str | None, id: str | None) -> str:
    """Give this project the notes kept under `id`, or new and empty ones. Its former notes stay where they are."""
    _keep(home, root, common, id or os.urandom(8).hex(), replace=True)
    return make_id(home, root, common)


def known_projects(home: Home) -> dict[str, str]:
    """Each id, with the root where its notes were last written."""
    folders = sorted((home.path / "projects").glob("*"))
    return {folder.name: last_root(folder) for folder in folders if _ID.fullmatch(folder.name)}


def last_root(folder: Path) -> str:
    try:
        return os.fsdecode((folder / "root").read_bytes())
    except OSError:
        return ""


def _keep(home: Home, root: str, common: str | None, id: str, *, replace: bool) -> str:
    def write(file: Path) -> str:
        if replace:
            replace_file(file, id.encode())
        return _claim(file, id)

    if common:
        try:
            return write(Path(common, "postil-id"))
        except StorageFailed:
            if os.path.exists(os.path.join(common, "postil-id")):
                raise
    file = Path(_path_file(home, root))
    home.make_folder(file.parent)
    return write(file)


def _claim(file: Path, id: str) -> str:
    """Of processes that race, the first one's id stands."""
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
def _path_file(home: Home, root: str) -> str:
    return os.path.join(home.path, "paths", xxh3_128_hexdigest(os.fsencode(os.path.normcase(root))))
