"""Python's dotted names that lead nowhere: a module that is gone, or a name that has left its module."""

import re
from collections.abc import Iterator
from posixpath import basename

from postil.memory.features.drift.mentions.exemptions import Document
from postil.memory.features.drift.mentions.paths import is_everyones
from postil.memory.features.drift.mentions.wording import finding
from postil.memory.features.drift.renames import Successor, lost_definitions, path_heir, step_that_took
from postil.memory.features.drift.repo_facts import RepoFacts
from postil.memory.features.drift.words import code_of, word
from postil.protocol.drift import Drift

_DOTTED = re.compile(r"(?<![\w./@#-])(\w++(?:\.\w++)++)(?![/@-])(?: import \(?(\w++(?:, \w++)*+))?", re.ASCII)
_FORWARDS = re.compile(r"import \*|\b__getattr__\b|\bsys\.modules\b")
_ROOTS = ("", "src/")
_MAX_PARTS = 10


def stale_modules(facts: RepoFacts, document: Document) -> Iterator[Drift]:
    for number, line in document.checked_lines():
        for match in _DOTTED.finditer(line):
            parts = match[1].split(".")[:_MAX_PARTS]
            for root in _ROOTS if parts[0] in facts.paths_by_name or _was_folder(facts, parts[0]) else ():
                for drift in _stale(facts, document, number, match, root, parts):
                    if not document.is_exempt(number, drift.column):
                        yield drift


def _was_folder(facts: RepoFacts, name: str) -> bool:
    return any(name in lost.paths_by_name for lost in facts.removals)


def _stale(
    facts: RepoFacts, document: Document, line: int, match: re.Match[str], root: str, parts: list[str]
) -> Iterator[Drift]:
    for count in range(2, len(parts) + 1):
        stem, module = root + "/".join(parts[:count]), ".".join(parts[:count])
        if facts.snapshot.exists(path := f"{stem}.py"):
            names = [(name[0], match.start(2) + name.start()) for name in re.finditer(r"\w+", match[2] or "")]
            for name, column in [(parts[count], match.start() + len(module) + 1)] if parts[count:] else names:
                yield from _stale_name(facts, document, line, column, path, name)
            return
        if _is_importable(facts, parts[:count]) or not (step := step_that_took(facts, path)):
            continue
        # `app.config` is more likely an attribute of the reader's `app`.
        if is_everyones(parts[0]) and not match[2]:
            return
        if not _may_offer(facts, f"{stem.rpartition('/')[0]}/__init__.py", parts[count - 1]):
            heir = path_heir(facts, path)
            heir = heir and _as_module(heir, root)
            if not (heir and heir.name in document.sentence(line, match.start())):
                yield finding("path", document.path, line, match.start(), module, step, heir)
        return


def _is_importable(facts: RepoFacts, parts: list[str]) -> bool:
    """From any folder, as a package, or as a stub or a compiled module."""
    ends = (f"/{'/'.join(parts)}{extension}" for extension in ("", ".py", ".pyi", ".pyx"))
    return any(f"/{path}".endswith(end) for end in ends for path in facts.paths_by_name.get(basename(end), ()))


def _stale_name(facts: RepoFacts, document: Document, line: int, column: int, path: str, name: str) -> Iterator[Drift]:
    """A name that no code uses is reported as any other symbol is."""
    if not facts.is_used(name) or _may_offer(facts, path, name):
        return
    for former in lost_definitions(facts, name):
        if (former.source.path, former.parsed.symbol.qualified_name) == (path, name):
            homes = facts.remembered(("definers", name), lambda: facts.definers(name))
            heir = Successor(f"{homes[0]}:{name}", is_certain=False) if len(homes) == 1 else None
            yield finding("symbol", document.path, line, column, name, former.step, heir, was_in=path)
            return


def _may_offer(facts: RepoFacts, path: str, name: str) -> bool:
    def look() -> bool:
        source = facts.snapshot.readable(path)
        code = code_of(path, source.text.encode()).decode(errors="replace") if source else ""
        return bool(word(name).search(code) or _FORWARDS.search(code))

    return facts.remembered(("offers", path, name), look)


def _as_module(heir: Successor, root: str) -> Successor | None:
    parts = heir.name.removeprefix(root).removeprefix("src/").removesuffix(".py").removesuffix("/__init__").split("/")
    if not heir.name.endswith(".py") or not all(map(str.isidentifier, parts)):
        return None
    # Readers should not be sent to a private module unasked.
    return Successor(".".join(parts), heir.is_certain and not any(part.startswith("_") for part in parts))
