"""Finding Python's dotted names that lead nowhere: a module that is gone, or a name that has left its module."""

import re
from collections.abc import Iterator
from posixpath import basename

from postil.memory.features.drift.mentions.exemptions import Document
from postil.memory.features.drift.mentions.findings import build_finding
from postil.memory.features.drift.mentions.paths import is_generic_path
from postil.memory.features.drift.renames import (
    Successor,
    find_path_successor,
    find_removing_diff,
    find_reportable_definitions,
)
from postil.memory.features.drift.repo_facts import RepoFacts
from postil.memory.features.drift.words import strip_prose, word_pattern
from postil.protocol.drift import Drift

_DOTTED_NAME = re.compile(
    r"(?<![\w./@#-])(?P<name>\w++(?:\.\w++)++)(?![/@-])(?: import \(?(?P<imports>\w++(?:, \w++)*+))?", re.ASCII
)
_EXPORTS_ANY_NAME = re.compile(r"import \*|\b__getattr__\b|\bsys\.modules\b")
_SOURCE_ROOTS = ("", "src/")
_MAX_PARTS = 10


def find_stale_modules(facts: RepoFacts, document: Document) -> Iterator[Drift]:
    """Yield a finding for each dotted name or import that goes through a removed module, or to a removed name."""
    for number, line in document.checked_lines():
        for match in _DOTTED_NAME.finditer(line):
            if not _is_or_was_path_name(facts, match["name"].partition(".")[0]):
                continue
            for root in _SOURCE_ROOTS:
                for drift in _check_dotted_name(facts, document, number, match, root):
                    if not document.is_exempt(number, drift.column):
                        yield drift


def _is_or_was_path_name(facts: RepoFacts, name: str) -> bool:
    return name in facts.paths_by_name or any(name in removals.paths_by_name for removals in facts.removals)


def _check_dotted_name(
    facts: RepoFacts, document: Document, line: int, match: re.Match[str], root: str
) -> Iterator[Drift]:
    """Follow a dotted name down from the folder `root`, to the first module that exists or was removed."""
    parts = match["name"].split(".")[:_MAX_PARTS]
    for count in range(2, len(parts) + 1):
        module, path = ".".join(parts[:count]), f"{root}{'/'.join(parts[:count])}.py"
        if facts.snapshot.exists(path):
            if count < len(parts):
                names = [(parts[count], match.start() + len(module) + 1)]
            else:
                imports = re.finditer(r"\w+", match["imports"] or "")
                names = [(name[0], match.start("imports") + name.start()) for name in imports]
            for name, column in names:
                yield from _check_module_member(facts, document, line, column, path, name)
            return
        if _is_importable(facts, parts[:count]) or not (diff := find_removing_diff(facts, path)):
            continue
        # `app.config` is more likely an attribute of the reader's `app`.
        if is_generic_path(parts[0]) and not match["imports"]:
            return
        if not _may_export(facts, f"{path.rpartition('/')[0]}/__init__.py", parts[count - 1]):
            moved = find_path_successor(facts, path)
            successor = _to_module_name(moved, root) if moved else None
            if not (successor and successor.name in document.sentence_at(line, match.start())):
                yield build_finding("path", document.path, line, match.start(), module, diff, successor)
        return


def _is_importable(facts: RepoFacts, parts: list[str]) -> bool:
    """Tell whether a module exists under any folder, be it as a package, a stub or a compiled module."""
    ends = (f"/{'/'.join(parts)}{extension}" for extension in ("", ".py", ".pyi", ".pyx"))
    return any(f"/{path}".endswith(end) for end in ends for path in facts.paths_by_name.get(basename(end), ()))


def _check_module_member(
    facts: RepoFacts, document: Document, line: int, column: int, path: str, name: str
) -> Iterator[Drift]:
    """Report a name that has left the module at `path`. One that no code uses is reported as any other symbol is."""
    if not facts.occurs_in_code(name) or _may_export(facts, path, name):
        return
    for definition in find_reportable_definitions(facts, name):
        if definition.source.path == path and definition.symbol.qualified_name == name:
            files = facts.cached(("files defining", name), lambda: facts.files_defining(name))
            successor = Successor(f"{files[0]}:{name}", is_certain=False) if len(files) == 1 else None
            yield build_finding("symbol", document.path, line, column, name, definition.diff, successor, was_in=path)
            return


def _may_export(facts: RepoFacts, path: str, name: str) -> bool:
    """Tell whether a module's code has the name, or could pass on any name."""

    def search_module() -> bool:
        source = facts.snapshot.source_if_readable(path)
        code = strip_prose(path, source.text.encode()).decode(errors="replace") if source else ""
        return bool(word_pattern(name).search(code) or _EXPORTS_ANY_NAME.search(code))

    return facts.cached(("exports", path, name), search_module)


def _to_module_name(moved: Successor, root: str) -> Successor | None:
    """Turn a file's new path into a dotted name. Return None if it cannot be imported."""
    parts = moved.name.removeprefix(root).removeprefix("src/").removesuffix(".py").removesuffix("/__init__").split("/")
    if not moved.name.endswith(".py") or not all(map(str.isidentifier, parts)):
        return None
    # A fix must not send readers to a private module.
    return Successor(".".join(parts), moved.is_certain and not any(part.startswith("_") for part in parts))
