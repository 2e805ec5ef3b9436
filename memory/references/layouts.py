"""Finding modules where a package manager lays them out: Cargo's crates and Pub's packages."""

import posixpath
import tomllib
from contextlib import suppress
from functools import cached_property

from postil.memory.references.codebase import Codebase, nearest
from postil.memory.references.values import Module, Outside, SourceFile, Value
from postil.protocol.errors import Unreadable

_CRATE_ROOTS = ("lib.rs", "main.rs")


class Layouts:
    """The modules of Rust and Dart. Each is the file that holds it."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase

    def find(self, source: SourceFile, spelling: str) -> Value | None:
        """Return the file that a `mod` item or an import names."""
        if source.rules.layout == "cargo":
            folders = (source.path.removesuffix(".rs"), source.folder)
            endings = (f"{spelling}.rs", f"{spelling}/mod.rs")
            return self._first(source, [posixpath.join(folder, ending) for folder in folders for ending in endings])
        scheme, _, path = spelling.rpartition(":")
        if not scheme:
            return self._first(source, [posixpath.normpath(posixpath.join(source.folder, path))])
        package, _, rest = path.partition("/")
        holders = [root for root, name in self._pub_packages.items() if scheme == "package" and name == package]
        paths = [posixpath.join(root, "lib", rest) for root in sorted(nearest(holders, source.path))]
        return self._first(source, paths) or Outside(package)

    def start_of_path(self, source: SourceFile, name: str, inline_depth: int) -> Module | None:
        """Return the module that a Rust path starts with, from inside this many of the file's own modules."""
        if name == "crate":
            return self._crate_root(source)
        if name not in ("self", "super"):
            roots = [root for root, crate in self._crates.items() if crate == name]
            return self._first(source, sorted(nearest(roots, source.path)))
        steps_out = (name == "super") - inline_depth
        if steps_out <= 0:
            return self._first(source, [source.path]) if steps_out == 0 else None
        folder = posixpath.dirname(source.folder) if source.path.endswith("/mod.rs") else source.folder
        inside = [posixpath.join(folder, file) for file in ("mod.rs", *_CRATE_ROOTS)]
        return self._first(source, [f"{folder}.rs", *inside])

    def _crate_root(self, source: SourceFile) -> Module | None:
        if posixpath.basename(source.path) in _CRATE_ROOTS:
            return self._first(source, [source.path])
        folder = source.folder
        while not (root := self._first(source, [posixpath.join(folder, file) for file in _CRATE_ROOTS])):
            if not folder or posixpath.basename(folder) == "bin":  # Each file in `bin` is a crate.
                break
            folder = posixpath.dirname(folder)
        return root

    def _first(self, source: SourceFile, paths: list[str]) -> Module | None:
        found = (path for path in paths if path in self._codebase.files)
        return next((Module(posixpath.splitext(path)[0], source.rules) for path in found), None)

    @cached_property
    def _crates(self) -> dict[str, str]:
        """The name of each library, by the path of its root."""
        crates = {}
        for path in self._codebase.files:
            if f"/{path}".endswith("/src/lib.rs"):
                with suppress(tomllib.TOMLDecodeError, KeyError, TypeError):
                    manifest = tomllib.loads(self._read(path.removesuffix("src/lib.rs") + "Cargo.toml"))
                    table = manifest["lib"] if "name" in manifest.get("lib", ()) else manifest["package"]
                    crates[path] = str(table["name"]).replace("-", "_")
        return crates

    @cached_property
    def _pub_packages(self) -> dict[str, str]:
        """The name of each package, by its folder."""
        libraries = (f"/{path}".rpartition("/lib/") for path in self._codebase.files if path.endswith(".dart"))
        packages = {}
        for root in {root[1:] for root, separator, _ in libraries if separator}:
            for line in self._read(posixpath.join(root, "pubspec.yaml")).splitlines():
                if line.startswith("name:"):
                    packages[root] = line.removeprefix("name:").partition("#")[0].strip(" \t'\"")
        return packages

    def _read(self, path: str) -> str:
        """Return a manifest's text, which is empty if it cannot be read."""
        work_tree = self._codebase.budget.work_tree
        with suppress(Unreadable):
            if work_tree.admit(path):
                return work_tree.read(path).decode(errors="replace")
        return ""
