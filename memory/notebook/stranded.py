"""Finding the stores that hold notes of this project, but that it no longer opens."""

from pathlib import Path

from postil.memory.workspace.git import Git
from postil.store.home import Home
from postil.store.notes import identity
from postil.store.notes.merging import has_content


def find_stranded_stores(home: Home, root: str) -> list[str]:
    """Return the ids of the other stores that were written at this path or in this repository, and are not empty.

    Those that the user has left by a relink do not count.
    """
    git_folder = Git(root).common_folder()
    current, place = identity.find_id(home, root, git_folder), identity.place_of(root, git_folder)
    stranded = []
    for id, last_root in identity.known_projects(home).items():
        folder = identity.project_folder(home, id)
        is_ours = id != current and (last_root == root or place in _places_of(folder, last_root))
        if is_ours and not identity.is_set_aside(folder, place) and has_content(home, folder):
            stranded.append(id)
    return stranded


def _places_of(folder: Path, last_root: str) -> tuple[str, ...]:
    """Return where a store was last written, and the repository that its work tree belongs to now."""
    place_now = identity.place_of(last_root, Git(last_root).common_folder()) if last_root else ""
    return identity.last_place(folder), place_now
