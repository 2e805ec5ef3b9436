"""Decides whether a file's inferred types are still current. They depend on the file and on all that it imports."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping

from postil.memory.workspace.files import WorkTree
from postil.protocol.errors import Unreadable
from postil.protocol.extracted.inferred import TypedFile

_MAX_CHECKED_IMPORTS = 200
"""A request checks about this many of the nearest imports. The background thread finds changes in the rest."""


class FileDigests:
    """The digests of files on the disk, computed as the compiler's worker computes them, and cached by stamp."""

    def __init__(self) -> None:
        self._by_path: dict[str, tuple[int, str]] = {}

    def get(self, work_tree: WorkTree, path: str) -> str:
        """Return a file's digest, which is empty if it is missing or may not be read."""
        try:
            if (status := work_tree.admit(path)) is None:
                return ""
            stamp, cached = work_tree.stamp(status), self._by_path.get(path)
            if stamp and cached and cached[0] == stamp:
                return cached[1]
            digest = hashlib.sha256(work_tree.read(path)).hexdigest()[:16]
        except Unreadable:
            return ""
        self._by_path[path] = stamp, digest
        return digest


def are_types_current(path: str, files: Mapping[str, TypedFile], is_unchanged: Callable[[str], bool]) -> bool:
    """Whether a file and its nearest imports are all as they were when its types were inferred."""
    queue, seen = [path], {path}
    for queued in queue:  # The queue grows during the loop, which makes this a breadth-first search.
        if queued not in files or not is_unchanged(queued):
            return False
        if len(queue) < _MAX_CHECKED_IMPORTS:
            queue += [imported for imported in files[queued].imports if imported not in seen]
            seen.update(files[queued].imports)
    return True


def plan_invalidation(files: Mapping[str, TypedFile], digests: Mapping[str, str]) -> dict[str, TypedFile | None]:
    """Return the updates that the cache needs, given the present digests of some files.

    A file that has changed is deleted, which None stands for. The files that depend on it lose their types.
    """
    changed = [path for path, digest in digests.items() if path in files and files[path].digest != digest]
    if not changed:
        return {}
    untyped = {path: TypedFile(files[path].digest, files[path].imports) for path in _find_dependants(changed, files)}
    return {**untyped, **dict.fromkeys(changed)}


def _find_dependants(paths: Collection[str], files: Mapping[str, TypedFile]) -> set[str]:
    """Return these files and all that import them, however indirectly."""
    importers = defaultdict(list)
    for path, file in files.items():
        for imported in file.imports:
            importers[imported].append(path)
    dependants, unvisited = set(paths), list(paths)
    while unvisited:
        new = set(importers[unvisited.pop()]) - dependants
        dependants |= new
        unvisited += new
    return dependants
