"""What has become of a symbol or a path that the project no longer has."""

import posixpath
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from postil.extractors.code.languages import language_of
from postil.memory.anchors.matching.prefilter import clues_of, prefiltered
from postil.memory.anchors.matching.successor import successor
from postil.memory.features.drift.commit_diffs import CommitDiff
from postil.memory.features.drift.repo_facts import Removals, RepoFacts
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.memory.workspace.symbols import ParsedSymbol, name_of, similarity
from postil.protocol.errors import Unreadable
from postil.protocol.extracted.records import Role
from postil.ranking.index.roles import role_of

_MAX_PLACES = 8
_MAX_FILES_PARSED = 8
_MAX_RENAMES = 8
_SURE_SYMBOL = 0.75
_SURE_FILE = 0.7


class RemovedDefinition(NamedTuple):
    """A definition, just before the step that took it away."""

    step: CommitDiff
    source: Source
    parsed: ParsedSymbol


class Successor(NamedTuple):
    name: str
    is_certain: bool


def former_definitions(
    facts: RepoFacts, name: str, removals: list[Removals], owner: str = ""
) -> list[RemovedDefinition]:
    """Those of the latest step that removed any. What only tests defined was never the project's to document."""
    places = [
        (step, path)
        for lost in removals
        for step, path in lost.words.get(name.encode(), ())
        if role_of(path, document=False) <= Role.EXAMPLE
    ]
    snapshot, found = facts.snapshot, []
    for step in list(dict.fromkeys(step for step, _ in places))[:_MAX_PLACES]:
        paths = [path for other, path in places if other is step]
        sources = snapshot.history.sources_at(step.before, paths, lambda source: owner.encode() in source.data).values()
        for source in sorted(sources, key=lambda source: -source.data.count(name.encode()))[: 4 * _MAX_PLACES]:
            found += [
                RemovedDefinition(step, source, parsed)
                for parsed in _shapes(snapshot, source)
                if parsed.symbol.name == name
            ]
        found = [former for former in found if not owner or owner_of(former) == owner]
        if found := [former for former in found if former.parsed.symbol.kind != "constructor"]:
            break
    return found


def lost_definitions(facts: RepoFacts, name: str) -> list[RemovedDefinition]:
    """Those that may be reported."""
    return facts.remembered(("formers", name), lambda: former_definitions(facts, name, facts.removals))


def owner_of(former: RemovedDefinition) -> str:
    return _owner(former.parsed.symbol.qualified_name).rpartition(".")[2]


def symbol_heir(facts: RepoFacts, formers: list[RemovedDefinition]) -> Successor | None:
    """The name that these definitions go by now."""
    if (heir := _follow_symbol(facts, formers)) or not facts.since:
        return heir
    symbols = {former.parsed.symbol.qualified_name for former in formers}
    again = former_definitions(facts, formers[0].parsed.symbol.name, facts.history)
    return _follow_symbol(facts, [former for former in again if former.parsed.symbol.qualified_name in symbols])


def step_that_took(facts: RepoFacts, path: str) -> CommitDiff | None:
    """None if the path is there, never was, or is now something that a build makes."""
    steps = next((lost.paths[path] for lost in facts.removals if path in lost.paths), None)
    if not steps or (facts.snapshot.exists(path) and _is_listed_or_alone(facts, path)):
        return None
    return (
        None if facts.remembered(("ignored", path), lambda: facts.snapshot.history.git.is_ignored(path)) else steps[0]
    )


def path_heir(facts: RepoFacts, path: str) -> Successor | None:
    heir = _follow_path(facts, path, facts.removals)
    return heir or (_follow_path(facts, path, facts.history) if facts.since else None)


def _is_listed_or_alone(facts: RepoFacts, path: str) -> bool:
    """False where only caches keep a moved folder there, or the disk takes another case for the same name."""
    if path in facts.paths_by_name.get(posixpath.basename(path), ()):
        return True
    return not _follow_path(facts, path, facts.removals)


def _follow_symbol(facts: RepoFacts, formers: list[RemovedDefinition]) -> Successor | None:
    is_certain = True
    for _ in range(_MAX_RENAMES):
        defined = [former for former in formers if not former.parsed.symbol.declared_only] or formers
        heirs = [_successor(facts.snapshot, former) for former in defined[:_MAX_PLACES]]
        if len(names := {heir.name for heir in heirs if heir}) != 1:
            return None
        name = names.pop()
        is_certain &= all(heir and heir.is_certain for heir in heirs)
        if facts.is_used(name):
            return Successor(name, is_certain)
        formers = former_definitions(facts, name, facts.history)
    return None


def _successor(snapshot: Snapshot, former: RemovedDefinition) -> Successor | None:
    step, source, (symbol, own) = former
    code = [path for path in step.changed if language_of(path)]
    old = snapshot.history.sources_at(step.before, code)
    new = snapshot.history.sources_at(step.after, code) if step.after else {s.path: s for s in snapshot.scan(code)}
    clues = clues_of(own, source.text_of(symbol))
    paths = {own.path}
    for side in (old, new):
        paths.update(prefiltered(side.values(), own, clues)[:_MAX_FILES_PARSED])
    paths.update(move.to for path, move in step.moves.items() if move.to and path == own.path)
    paths.update([path for path, move in step.moves.items() if move.to in paths])
    before, now = (
        [parsed.fingerprint for path in sorted(paths) if path in side for parsed in _shapes(snapshot, side[path])]
        for side in (old, new)
    )
    found = successor(own, [other for other in before if other != own], now)
    if not found or name_of(found) == symbol.name:
        return None
    # A member that went to another class needs more than its name changed.
    stays = own.symbol.count(".") == found.symbol.count(".") and (
        _owner(own.symbol) == _owner(found.symbol) or all(other.symbol != _owner(own.symbol) for other in now)
    )
    return Successor(name_of(found), stays and similarity(own, found) >= _SURE_SYMBOL)


def _owner(symbol: str) -> str:
    return symbol.rpartition(".")[0]


def _shapes(snapshot: Snapshot, source: Source) -> list[ParsedSymbol]:
    with suppress(Unreadable):
        return snapshot.parse(source)
    return []


def _follow_path(facts: RepoFacts, path: str, removals: list[Removals]) -> Successor | None:
    is_certain = True
    for _ in range(_MAX_RENAMES):
        steps = next((lost.paths[path] for lost in removals if path in lost.paths), None)
        if not steps or not (heir := _moved_file(steps[0], path) or _moved_folder(steps[0], path)):
            return None
        path, is_certain = heir.name, is_certain and heir.is_certain
        if path in facts.paths_by_name.get(posixpath.basename(path), ()):
            return Successor(path, is_certain)
    return None


def _moved_file(step: CommitDiff, path: str) -> Successor | None:
    if not (move := step.moves.get(path)) or not move.to:
        return None
    keeps_name = posixpath.basename(path).partition(".")[0] == posixpath.basename(move.to).partition(".")[0]
    return Successor(move.to, keeps_name or move.likeness >= _SURE_FILE)


def _moved_folder(step: CommitDiff, folder: str) -> Successor | None:
    held = {path.removeprefix(folder): move.to for path, move in step.moves.items() if path.startswith(f"{folder}/")}
    homes = Counter(to.removesuffix(rest) for rest, to in held.items() if to and to.endswith(rest))
    for home, count in homes.most_common(1):
        if 2 * count >= len(held):
            return Successor(home, len(homes) == 1)
    return None
