"""Whether a file's inferred types still hold. They depend on the file and on all that it imports."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from postil.memory.workspace.files import WorkTree
from postil.protocol.errors import Unreadable
from postil.protocol.extracted.inferred import TypedFile

_CHECKED_IMPORTS = 200
"""An answer checks so many of the nearest. The background finds changes in the rest."""


class Digests:
    """Of files as they are on the disk, in the form that the worker gives."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[int, str]] = {}

    def of(self, work_tree: WorkTree, path: str) -> str:
        try:
            if (status := work_tree.admit(path)) is None:
                return ""
            stamp, known = work_tree.stamp(status), self._known.get(path)
            if not (stamp and known and known[0] == stamp):
                known = self._known[path] = stamp, hashlib.sha256(work_tree.read(path)).hexdigest()[:16]
        except Unreadable:
            return ""
        return known[1]


def holds(path: str, files: Mapping[str, TypedFile], is_unchanged: Callable[[str], bool]) -> bool:
    nearest, seen = [path], {path}
    for each in nearest:
        if each not in files or not is_unchanged(each):
            return False
        if len(nearest) < _CHECKED_IMPORTS:
            nearest += [other for other in files[each].imports if other not in seen]
            seen.update(files[each].imports)
    return True


def without_outdated(files: Mapping[str, TypedFile], digests: Mapping[str, str]) -> dict[str, TypedFile | None]:
    """What to save, given some files' digests of today: those that differ go, and their dependants lose their types."""
    changed = [path for path, digest in digests.items() if path in files and files[path].digest != digest]
    plain = {path: TypedFile(files[path].digest, files[path].imports) for path in _dependants(changed, files)}
    return {**plain, **dict.fromkeys(changed)}


def _dependants(changed: Iterable[str], files: Mapping[str, TypedFile]) -> set[str]:
    """These files, and all that import them, however indirectly."""
    found = set(changed)
    importers = defaultdict(list)
    for path, file in files.items() if found else ():
        for imported in file.imports:
            importers[imported].append(path)
    waiting = list(found)
    while waiting:
        fresh = set(importers[waiting.pop()]) - found
        found |= fresh
        waiting += fresh
    return found
