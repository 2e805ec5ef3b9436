"""How a project is run and built, from its manifests and from the names that programs start in."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import msgspec

from postil.memory.features.layout.heads import read_head
from postil.memory.features.layout.tree import Folder, is_source_file
from postil.memory.workspace.snapshot import Snapshot
from postil.protocol.patterns import lazy_pattern

_MAX_FILES = 40
_MAX_NAMES = 6
_MAX_READ_CHARS = 200_000
_PROGRAM_FILE = lazy_pattern(
    r"(?i:main|program|app|server|cli|manage|__main__|[aw]sgi)\.\w+|\w+(Application|Main)\.\w+"
)
_PROGRAM_START = lazy_pattern(
    r"(?m)^[ \t]*(?:(?:(?:pub|public|static|async|suspend) )*(?:func|fn|fun|def|void|int|Task|Future<void>) [mM]ain\("
    r"|if __name__ == .__main__.|(?:app|application) = \w+\(|(?:\w+\.)?(?:listen|createApp|createRoot)\(|new Vue\("
    r"|var builder = )"
)
_BUILD_FILE = lazy_pattern(
    r"Dockerfile|Containerfile|Procfile|(docker-)?compose\.ya?ml|pom\.xml|build\.(gradle(\.kts)?|sbt)|CMakeLists\.txt"
    r"|Rakefile|config\.ru|mix\.exs|Package\.swift|Cargo\.toml|dbt_project\.yml|Taskfile\.ya?ml|(tox\.ini|noxfile\.py)"
)
_MAKE_TARGET = lazy_pattern(r"(?m)^([A-Za-z][\w-]*) *:(?![:=])")
_JUST_RECIPE = lazy_pattern(r"(?m)^@?([A-Za-z][\w-]*)(?: [^:\n]*)?:(?!=)")
_SCRIPTS_TABLE = lazy_pattern(r"(?m)^\[(?:project\.(?:gui-)?scripts|tool\.poetry\.scripts)\].*\n((?:(?!\[).*\n?)*)")
_SCRIPT = lazy_pattern(r"""(?m)^["']?([\w.-]+)["']?\s*=\s*["']([\w.:]+)""")
_USUAL_TASKS = ("test", "build", "dev", "start", "serve", "run", "lint", "check")


class EntryPoint(NamedTuple):
    """A file that starts a program or names tasks. `detail` says which, and may be empty."""

    path: str
    line: int | None = None
    detail: str = ""

    def __str__(self) -> str:
        citation = f"{self.path}:{self.line}" if self.line else self.path
        return f"{citation} ({self.detail})" if self.detail else citation


class _Package(msgspec.Struct):
    """The fields of `package.json` that say what runs."""

    bin: str | dict[str, str] = ""
    main: str = ""
    scripts: dict[str, object] = {}


def find_entry_points(snapshot: Snapshot, top: Folder) -> list[EntryPoint]:
    """Find the entry points in a folder: its own first, then the programs below it, then the manifests below it."""
    own: list[EntryPoint] = []
    programs: list[EntryPoint] = []
    manifests: list[EntryPoint] = []
    for count, (folder, name) in enumerate(_list_candidates(top)):
        if count == _MAX_FILES:
            break
        path = folder.path_of(name)
        if (text := read_head(snapshot, path, _MAX_READ_CHARS)) is None:
            continue
        if read := _MANIFEST_READERS.get(name):
            (own if folder is top else manifests).extend(read(path, text))
        elif _BUILD_FILE.fullmatch(name):
            (own if folder is top else manifests).append(EntryPoint(path))
        elif start := _PROGRAM_START.search(text):
            programs.append(EntryPoint(path, _line_at(text, start.start())))
        elif name == "__main__.py":
            programs.append(EntryPoint(path))
    return [*own, *programs, *manifests]


def _list_candidates(top: Folder) -> Iterator[tuple[Folder, str]]:
    """Yield the files that may be entry points, level by level. Below the top, most build files would be noise."""
    level = [top]
    while level:
        for folder in level:
            for name in folder.file_names:
                is_build_file = _BUILD_FILE.fullmatch(name) if folder is top else name == "Dockerfile"
                is_program = _PROGRAM_FILE.fullmatch(name) and is_source_file(name)
                if name in _MANIFEST_READERS or is_build_file or is_program:
                    yield folder, name
        level = [child for folder in level for child in folder.subfolders() if top.is_minor or not child.is_minor]


def _read_package_json(path: str, text: str) -> Iterator[EntryPoint]:
    with suppress(msgspec.DecodeError, RecursionError):
        package = msgspec.json.decode(text, type=_Package)
        commands = package.bin if isinstance(package.bin, str) else _format_names(list(package.bin))
        fields = {"bin": commands, "main": package.main, "scripts": _format_names(list(package.scripts))}
        if detail := "; ".join(f"{field}: {value}" for field, value in fields.items() if value):
            yield EntryPoint(path, detail=detail)


def _read_pyproject(path: str, text: str) -> Iterator[EntryPoint]:
    for table in _SCRIPTS_TABLE.finditer(text):
        for script in list(_SCRIPT.finditer(text, *table.span(1)))[:_MAX_NAMES]:
            yield EntryPoint(path, _line_at(text, script.start()), f"{script[1]} = {script[2]}")


def _task_reader(program: str, pattern: re.Pattern[str]) -> Callable[[str, str], Iterator[EntryPoint]]:
    def read(path: str, text: str) -> Iterator[EntryPoint]:
        if names := list(dict.fromkeys(pattern.findall(text))):
            yield EntryPoint(path, detail=f"{program} {_format_names(names)}")

    return read


def _format_names(names: list[str]) -> str:
    """List the first few tasks, with those that a newcomer runs first."""
    names = sorted(names, key=lambda name: name not in _USUAL_TASKS)
    return ", ".join(names[:_MAX_NAMES]) + ("…" if len(names) > _MAX_NAMES else "")


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


_MANIFEST_READERS = {
    "package.json": _read_package_json,
    "pyproject.toml": _read_pyproject,
    **dict.fromkeys(("Makefile", "GNUmakefile", "makefile"), _task_reader("make", _MAKE_TARGET)),
    **dict.fromkeys(("justfile", "Justfile"), _task_reader("just", _JUST_RECIPE)),
}
