"""Finding the file, folder or namespace that an import names, by paths alone."""

import posixpath
import re
import sys
from contextlib import suppress

from postil.extractors.references.rules import Rules
from postil.memory.references.codebase import Codebase, nearest
from postil.memory.references.layouts import Layouts
from postil.memory.references.values import Module, Namespace, Outside, SourceFile, Value
from postil.protocol.errors import Unreadable

_GO_MODULE = re.compile(rb"""(?m)^module\s+"?([^\s"]+)""")
_NAME_PART = re.compile(r"[\w$]+")


class Modules:
    """The importable parts of a codebase."""

    def __init__(self, codebase: Codebase) -> None:
        self.layouts = Layouts(codebase)
        self._codebase = codebase
        self._by_last_part: dict[str, dict[str, set[str]]] = {}
        self._import_paths: dict[str, str | None] = {}
        self._found: dict[tuple[str, str, Rules], Value | None] = {}

    def find(self, source: SourceFile, spelling: str) -> Value | None:
        """Return what an import in this file names, or None if that should be in the project and is not."""
        if source.rules.layout:
            return self.layouts.find(source, spelling)
        key = source.folder, spelling, source.rules
        if key not in self._found:
            if source.rules.imports == "namespace":
                self._found[key] = Namespace(".".join(_NAME_PART.findall(spelling)), source.rules, source.path)
            elif source.rules.imports == "folder":
                self._found[key] = self._find_folder(source, spelling)
            else:
                self._found[key] = self._find_file(source, spelling)
        return self._found[key]

    def source_of(self, module: Module) -> SourceFile | None:
        """Return the file that stands for a module. A folder may have none."""
        path = self._file_at(module.path, module.rules)
        return self._codebase.source(path) if path else None

    def package_of(self, module: Module) -> str | None:
        """Return the name of the package in a folder."""
        paths = [path for path in self._codebase.folders.get(module.path, ()) if path.endswith(module.rules.extensions)]
        source = self._codebase.source(min(paths, key=lambda path: ("_test." in path, path))) if paths else None
        return source.facts.package if source else None

    def inside(self, module: Module, name: str) -> Module | None:
        """Return the module of this name in a package."""
        path = posixpath.join(module.path, name)
        return Module(path, module.rules) if self._exists(path, module.rules) else None

    def _find_file(self, source: SourceFile, spelling: str) -> Value | None:
        rules = source.rules
        is_dotted = rules.separator != "/"
        if spelling.startswith("."):
            if is_dotted:
                name = spelling.lstrip(".")
                spelling = "../" * (len(spelling) - len(name) - 1) + name.replace(rules.separator, "/")
            path = _without_extension(_join(source.folder, spelling), rules)
            return Module(path, rules) if self._exists(path, rules) else Outside("", is_guess=True)
        ending = _without_extension(spelling, rules) if not is_dotted else spelling.replace(rules.separator, "/")
        for candidate in _endings(ending, rules):
            paths = [path for path in self._ending_with(candidate, rules) if self._is_rooted(path, candidate, rules)]
            if paths := nearest(paths, source.path):
                return Module(min(paths, key=lambda path: (len(path), path)), rules)
        is_certain = rules.binds_first_part and not self._ending_with(ending.partition("/")[0], rules)
        return Outside(spelling, is_guess=not is_certain and not spelling.startswith("node:"))

    def _is_rooted(self, path: str, ending: str, rules: Rules) -> bool:
        """Tell whether an absolute import can start where `ending` does. In Python, it cannot inside a package."""
        if not rules.binds_first_part:
            return self._file_at(path, rules) is not None
        root = path.removesuffix(ending)
        if ending.partition("/")[0] in sys.stdlib_module_names and not self._file_at(path, rules):
            return False
        return not root or not any(
            f"{root}{index}{rules.extensions[0]}" in self._codebase.files for index in rules.index_files
        )

    def _find_folder(self, source: SourceFile, spelling: str) -> Value:
        folders = [*self._by_part(source.rules).get(spelling.rpartition("/")[2], ())]
        own_root = source.folder
        while own_root and self._import_path(own_root) not in (spelling, None):
            own_root = own_root.rpartition("/")[0]
        named = [folder for folder in {*folders, own_root} if self._import_path(folder) == spelling]
        if not named and "." in spelling.partition("/")[0]:
            unplaced = [path for path in folders if self._import_path(path) is None and spelling.endswith(f"/{path}")]
            named = sorted(unplaced, key=len)[-1:]
        if named:
            return Module(min(nearest(named, source.path)), source.rules)
        return Outside(
            spelling, is_guess="." in spelling.partition("/")[0] and self._import_path(source.folder) is None
        )

    def _import_path(self, folder: str) -> str | None:
        """Return the path by which a folder is imported, going by the nearest `go.mod`."""
        if folder not in self._import_paths:
            work_tree, manifest, path = self._codebase.budget.work_tree, posixpath.join(folder, "go.mod"), None
            with suppress(Unreadable):
                if work_tree.admit(manifest) and (declared := _GO_MODULE.search(work_tree.read(manifest))):
                    path = declared[1].decode(errors="replace")
            above, _, name = folder.rpartition("/")
            if path is None and folder and (outer := self._import_path(above)):
                path = f"{outer}/{name}"
            self._import_paths[folder] = path
        return self._import_paths[folder]

    def _file_at(self, path: str, rules: Rules) -> str | None:
        stems = (path, *(posixpath.join(path, index) for index in rules.index_files))
        paths = (stem + extension for stem in stems for extension in (*rules.extensions, ""))
        return next((candidate for candidate in paths if candidate in self._codebase.files), None)

    def _exists(self, path: str, rules: Rules) -> bool:
        if self._file_at(path, rules):
            return True
        return rules.binds_first_part and (not path or path in self._by_part(rules).get(path.rpartition("/")[2], ()))

    def _ending_with(self, ending: str, rules: Rules) -> list[str]:
        paths = self._by_part(rules).get(ending.rpartition("/")[2], ())
        return [path for path in paths if f"/{path}".endswith(f"/{ending}")]

    def _by_part(self, rules: Rules) -> dict[str, set[str]]:
        """Group a family's modules, and the folders above them, by the last part of their paths."""
        if rules.family not in self._by_last_part:
            groups: dict[str, set[str]] = {}
            for file in self._codebase.files:
                if not file.endswith(rules.extensions):
                    continue
                path = _without_extension(file, rules) if rules.imports == "file" else file.rpartition("/")[0]
                while path and path not in (group := groups.setdefault(path.rpartition("/")[2], set())):
                    group.add(path)
                    path = path.rpartition("/")[0]
            self._by_last_part[rules.family] = groups
        return self._by_last_part[rules.family]


def _endings(path: str, rules: Rules) -> list[str]:
    """List the endings of a project's path that an absolute import may stand for, the likeliest first."""
    for prefix in rules.root_prefixes:
        if path.startswith(prefix):
            return [f"src/{path.removeprefix(prefix)}", path.removeprefix(prefix)]
    if not rules.root_prefixes:
        return [path]
    if not path.startswith("@"):
        return [path] if "/" in path else []  # One word is a package, whatever file has its name.
    package, _, rest = path.partition("/")[2].partition("/")
    return [path[1:], f"{package}/src/{rest}".rstrip("/"), *([f"{package}/{rest}"] if rest else [])]


def _without_extension(path: str, rules: Rules) -> str:
    """Drop a known extension. TypeScript is imported by the name of the JavaScript that it will become."""
    for extension in sorted(rules.extensions, key=len, reverse=True):
        if path.endswith(extension):
            return path.removesuffix(extension)
    return path


def _join(folder: str, relative: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, relative))
    return "" if path == "." else path
