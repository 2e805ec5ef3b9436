"""A listing as a tree of folders, each with the size and the languages of all that it holds."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache

from postil.extractors.code.languages import language_of
from postil.extractors.declarative.formats import declarative_format_of
from postil.extractors.documents.formats import document_format_of
from postil.extractors.file_types import reason_never_read
from postil.protocol.extracted.records import Role
from postil.protocol.text import format_count
from postil.ranking.index.roles import role_of

_SOURCE_FORMATS = frozenset({"sql", "hcl", "proto", "graphql"})
"""The declarative formats that some projects are mostly written in."""
_MINOR_WEIGHT = 0.1
"""What a file that is no source code counts for, and what tests, examples and others' code are multiplied by."""
_MIN_LANGUAGE_SHARE = 0.15
_CORE_SHARE = 0.8
_MAX_LANGUAGES = 3
_MINOR_FOLDERS = frozenset({"static", "public", "assets", "migrations", "locales", "resources"})


class Folder:
    """A folder of the listing. Its totals are worked out on first use, so read them only once the tree is built."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.file_names: list[str] = []
        self.children: dict[str, Folder] = {}

    @property
    def name(self) -> str:
        """The last part of its path."""
        return self.path.rpartition("/")[2]

    def path_of(self, name: str) -> str:
        """Return the path of something directly in it."""
        return f"{self.path}/{name}" if self.path else name

    @cached_property
    def file_count(self) -> int:
        """How many files it holds, at any depth."""
        return len(self.file_names) + sum(child.file_count for child in self.children.values())

    @cached_property
    def is_minor(self) -> bool:
        """Whether it is hidden, or holds tests, examples, migrations, served files or others' code."""
        if self.name.startswith(".") or self.name in _MINOR_FOLDERS:
            return True
        return role_of(self.path_of("x"), document=False) != Role.SOURCE

    @cached_property
    def weight(self) -> float:
        """How much of the project's own code it holds, in files. It decides which parts a map has room for."""
        own = sum(count * (1 if is_source else _MINOR_WEIGHT) for (_, is_source), count in self._own_types.items())
        return own + sum(map(self.weigh, self.children.values()))

    def weigh(self, child: "Folder") -> float:
        """Return what a subfolder adds to this one's weight."""
        return child.weight * (_MINOR_WEIGHT if child.is_minor and not self.is_minor else 1)

    def subfolders(self) -> list["Folder"]:
        """Return the folders directly in it, the weightiest first."""
        return sorted(self.children.values(), key=lambda child: (-self.weigh(child), child.path))

    def collapsed(self) -> "Folder":
        """Return the end of the chain that starts here, such as `src/main/java/com/shop`."""
        folder = self
        while len(folder.children) == 1 and not folder.file_names:
            (folder,) = folder.children.values()
        return folder

    def core(self) -> "Folder":
        """Return the deepest folder that has nearly all of this one's code, which may be this one."""
        folder = self
        while folder.children:
            child = max(folder.children.values(), key=folder.weigh)
            if child.is_minor or child.weight < _CORE_SHARE * self.weight:
                break
            folder = child
        return folder

    def format_size(self) -> str:
        """Return its size and main languages, as in "120 files, Python, HTML"."""
        weights: Counter[str] = Counter()
        for (title, is_source), count in self._types.items():
            if title:
                weights[title] += count * (3 if is_source else 1)
        floor = _MIN_LANGUAGE_SHARE * max(weights.total(), self.file_count)
        titles = [title for title, weight in weights.most_common(_MAX_LANGUAGES) if weight >= floor]
        return ", ".join([format_count(self.file_count, "file"), *titles])

    @cached_property
    def _own_types(self) -> Counter[tuple[str, bool]]:
        return Counter(map(_classify, self.file_names))

    @cached_property
    def _types(self) -> Counter[tuple[str, bool]]:
        types = self._own_types.copy()
        for child in self.children.values():
            types.update(child._types)
        return types


def build_tree(top: str, paths: Iterable[str]) -> Folder:
    """Arrange these paths, which all lie under the folder `top`."""
    folders = {top: Folder(top)}

    def find_or_add(path: str) -> Folder:
        if path not in folders:
            above, _, name = path.rpartition("/")
            folders[path] = find_or_add(above).children[name] = Folder(path)
        return folders[path]

    for path in paths:
        folder, _, name = path.rpartition("/")
        find_or_add(folder).file_names.append(name)
    return folders[top]


def is_source_file(name: str) -> bool:
    """Tell whether a file of this name is source code, or a schema."""
    return _classify(name)[1]


@lru_cache(maxsize=4096)
def _classify(name: str) -> tuple[str, bool]:
    """Return the name of a file's language or format, which may be empty, and whether it is source code."""
    stem, _, extension = name.rpartition(".")
    if language := language_of(name):
        return _choose_title(language.title, extension), True
    if declarative := declarative_format_of(name):
        return _choose_title(declarative.title, extension), declarative.name in _SOURCE_FORMATS
    if document_format_of(name):
        return "documents", False
    return extension.upper() if stem and not reason_never_read(name) else "", False


def _choose_title(title: str, extension: str) -> str:
    """Return the file's own language where a row stands for several, as in "Vue, Svelte and Astro"."""
    titles = title.replace(" and ", ", ").split(", ")
    return next((each for each in titles if each.lower() == extension), titles[0])
