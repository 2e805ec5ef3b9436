"""Spelling paths as the disk has them, so that a file has one name where letter case is ignored.

That is the default on macOS and Windows, and holds for some mounts on Linux. It is therefore asked of the disk.
"""

import os
from contextlib import suppress
from functools import cached_property


def real_path(path: str) -> str:
    """Return an absolute path with links followed and in the disk's case. Only Windows' `realpath` does both."""
    real = os.path.realpath(path)
    return real if os.name == "nt" else spell_as_on_disk(real)


def spell_as_on_disk(path: str) -> str:
    """Return an absolute path in the disk's case. A part that does not exist stays as it is."""
    drive, rest = os.path.splitdrive(path)
    spelled = drive + os.sep
    for name in filter(None, rest.split(os.sep)):
        on_disk = _choose_name(name, _list_names(spelled)) if _has_other_case(spelled, name) else name
        spelled = os.path.join(spelled, on_disk)
    return spelled


class Speller:
    """Spells many paths in one project, for one request or scan. It costs nothing where case counts."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._listings: dict[str, frozenset[str]] = {}

    def spell(self, path: str) -> str:
        """Return a path from the root in the disk's case. A part that does not exist stays as it is."""
        if not self.ignores_case:
            return path
        spelled = ""
        for name in path.split("/"):
            folder = f"{self._root}/{spelled}"
            if name not in self._listings.get(spelled, ()) and os.path.lexists(folder + name):
                self._listings[spelled] = _list_names(folder)
                spelled += _choose_name(name, self._listings[spelled]) + "/"
            else:
                spelled += name + "/"
        return spelled[:-1]

    @cached_property
    def ignores_case(self) -> bool:
        """Whether the project's disk ignores letter case."""
        if os.path.lexists(f"{self._root}/.git"):  # Every query asks, and this spares it a listing.
            return _has_other_case(self._root, ".git")
        with suppress(OSError), os.scandir(self._root) as entries:
            names = (entry.name for entry in entries if entry.name.isascii() and entry.name.swapcase() != entry.name)
            return _has_other_case(self._root, next(names, ""))
        return False


def _has_other_case(folder: str, name: str) -> bool:
    """Whether a name is also found in another case, as it is where case is ignored."""
    other = name.upper() if name.islower() else name.lower()
    return other != name and os.path.lexists(os.path.join(folder, other))


def _choose_name(name: str, names: frozenset[str]) -> str:
    if name in names:
        return name
    return next((other for other in names if other.lower() == name.lower()), name)


def _list_names(folder: str) -> frozenset[str]:
    try:
        return frozenset(os.listdir(folder))
    except OSError:
        return frozenset()
