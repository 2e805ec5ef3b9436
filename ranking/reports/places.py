"""Find the files and modules that a report names, and match them with a project's paths.

A reporter's path starts elsewhere, in `site-packages` or a build folder, so paths are compared from their ends.
"""

from collections.abc import Iterable, Sequence

from postil.protocol.patterns import lazy_pattern
from postil.ranking.words import words_of

_MAX_PLACES = 100
_MAX_MODULE_PARTS = 12

_PATH = lazy_pattern(r"(?<![\w./\\@~+-])[\w./\\@~+-]++")
_FILE_NAME = lazy_pattern(r"\w\.[A-Za-z]{1,6}$")
_MODULE = lazy_pattern(r"(?<![\w./\\-])[A-Za-z_][\w-]*+(?:(?:\.|::|[/#\\])[A-Za-z_][\w-]*+)++")
_PART = lazy_pattern(r"[\w-]++")
_FOLDER_MODULES = ("__init__", "index", "mod", "lib")
"""A file of one of these names is the module of its folder's name."""
_BUILT_EXTENSIONS = ("js", "mjs", "cjs")
_SOURCE_EXTENSIONS = ("ts", "tsx", "mts", "cts", "js", "jsx")
_BUILD_FOLDERS = ("src", "dist", "lib", "build", "out", "esm", "cjs")


def find_paths(text: str) -> list[str]:
    """Return what looks like a file's name or path in a text, with `/` between its parts."""
    words = (word.rstrip(".") for word in dict.fromkeys(_PATH.findall(text)) if "." in word)
    return [word.replace("\\", "/") for word in words if is_file_name(word)][:_MAX_PLACES]


def is_file_name(word: str) -> bool:
    """Tell whether a word ends with an extension."""
    return bool(_FILE_NAME.search(word))


def find_modules(text: str) -> list[list[str]]:
    """Return the parts of each name such as `shop.rates.tariff` or `Shop::Rates`, in the form of `module_of`."""
    references = list(dict.fromkeys(_MODULE.findall(text)))[:_MAX_PLACES]
    return [[_fold(part) for part in _PART.findall(reference)[:_MAX_MODULE_PARTS]] for reference in references]


def module_of(path: str) -> list[str]:
    """Return the parts of the name by which a file is imported, without case or separators."""
    *folders, name = path.split("/")
    name = name.partition(".")[0]
    parts = folders if name in _FOLDER_MODULES and folders else [*folders, name]
    return [_fold(part) for part in parts if part != "src"]


class Places:
    """Some of a project's paths, to be looked up by what a report calls them."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[list[str]]] = {}
        self._by_module: dict[str, list[tuple[list[str], str]]] = {}
        for path in paths:
            parts = path.split("/")
            self._by_name.setdefault(parts[-1], []).append(parts)
            if module := module_of(path):
                self._by_module.setdefault(module[-1], []).append((module, path))

    def at_path(self, written: str) -> list[str]:
        """Return the paths that agree best with this one. Where both have a folder, that must agree too.

        So a library's `utils.py` in a traceback is not taken for the project's.
        """
        parts = [part for part in written.split("/") if part not in ("", ".", "..")]
        shared = {
            "/".join(path): count
            for path in self._by_name.get(parts[-1], ())
            if (count := _count_shared_end(parts, path)) >= min(2, len(parts), len(path))
        }
        return _select_best(shared) or self._find_compiled(parts)

    def in_module(self, parts: list[str]) -> list[str]:
        """Return the files of the longest module that a name starts with. It needs two parts to be told from words."""
        for end in range(len(parts), 1, -1):
            modules = self._by_module.get(parts[end - 1], ())
            shared = {path: count for module, path in modules if (count := _count_shared_end(parts[:end], module)) > 1}
            if shared:
                return _select_best(shared)
        return []

    def _find_compiled(self, parts: list[str]) -> list[str]:
        """Return the sources of a script that was built, as `src/cart.ts` is of `dist/cart.js`."""
        stem, _, extension = parts[-1].rpartition(".")
        if extension not in _BUILT_EXTENSIONS or stem in _FOLDER_MODULES:
            return []
        folders = [part for part in parts[:-1] if part not in _BUILD_FOLDERS]
        shared = {}
        for path in (path for source in _SOURCE_EXTENSIONS for path in self._by_name.get(f"{stem}.{source}", ())):
            own_folders = [part for part in path[:-1] if part not in _BUILD_FOLDERS]
            if (count := _count_shared_end(folders, own_folders)) >= min(1, len(folders), len(own_folders)):
                shared["/".join(path)] = count
        return _select_best(shared)


def _fold(name: str) -> str:
    return "".join(words_of(name))


def _count_shared_end(first: Sequence[str], second: Sequence[str]) -> int:
    pairs = zip(reversed(first), reversed(second), strict=False)
    return next((count for count, (one, other) in enumerate(pairs) if one != other), min(len(first), len(second)))


def _select_best(counts: dict[str, int]) -> list[str]:
    most = max(counts.values(), default=0)
    return [path for path, count in counts.items() if count == most]
