"""What has become of a symbol or a path that the project no longer has."""

import os
import posixpath
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from postil.extractors.code.languages import language_of
from postil.memory.anchors.matching.prefilter import clues_of, most_promising
from postil.memory.anchors.matching.successor import successor
from postil.memory.features.drift.commit_diffs import Step
from postil.memory.features.drift.repo_facts import Evidence, Losses
from postil.memory.workspace.git import git
from postil.memory.workspace.snapshot import Tree
from postil.memory.workspace.source import Source
from postil.memory.workspace.symbols import Shape, name_of, similarity
from postil.protocol.errors import Unreadable
from postil.protocol.extracted.records import Role
from postil.ranking.index.roles import role_of

_MAX_PLACES = 8
_MAX_FILES_PARSED = 8
_MAX_RENAMES = 8
_SURE_SYMBOL = 0.75
_SURE_FILE = 0.7


class Former(NamedTuple):
    """A definition, just before the step that took it away."""

    step: Step
    source: Source
    shape: Shape


class Heir(NamedTuple):
    name: str
    is_certain: bool


def former_definitions(evidence: Evidence, name: str, losses: list[Losses], owner: str = "") -> list[Former]:
    """Those of the latest step that removed any. What only tests defined was never the project's to document."""
    places = [
        (step, path)
        for lost in losses
        for step, path in lost.words.get(name.encode(), ())
        if role_of(path, document=False) <= Role.EXAMPLE
    ]
    tree, found = evidence.tree, []
    for step in list(dict.fromkeys(step for step, _ in places))[:_MAX_PLACES]:
        paths = [path for other, path in places if other is step]
        sources = tree.history.sources_at(step.before, paths, lambda source: owner.encode() in source.data).values()
        for source in sorted(sources, key=lambda source: -source.data.count(name.encode()))[: 4 * _MAX_PLACES]:
            found += [Former(step, source, shape) for shape in _shapes(tree, source) if shape.symbol.name == name]
        found = [former for former in found if not owner or owner_of(former) == owner]
        if found := [former for former in found if former.shape.symbol.kind != "constructor"]:
            break
    return found


def lost_definitions(evidence: Evidence, name: str) -> list[Former]:
    """Those that may be reported."""
    return evidence.remembered(("formers", name), lambda: former_definitions(evidence, name, evidence.losses))


def owner_of(former: Former) -> str:
    return _owner(former.shape.symbol.qualified_name).rpartition(".")[2]


def symbol_heir(evidence: Evidence, formers: list[Former]) -> Heir | None:
    """The name that these definitions go by now."""
    if (heir := _follow_symbol(evidence, formers)) or not evidence.since:
        return heir
    symbols = {former.shape.symbol.qualified_name for former in formers}
    again = former_definitions(evidence, formers[0].shape.symbol.name, evidence.history)
    return _follow_symbol(evidence, [former for former in again if former.shape.symbol.qualified_name in symbols])


def step_that_took(evidence: Evidence, path: str) -> Step | None:
    """None if the path is there, never was, or is now something that a build makes."""
    steps = next((lost.paths[path] for lost in evidence.losses if path in lost.paths), None)
    if not steps or (evidence.tree.exists(path) and _is_listed_or_alone(evidence, path)):
        return None
    return None if evidence.remembered(("ignored", path), lambda: _is_ignored(evidence.tree.root, path)) else steps[0]


def path_heir(evidence: Evidence, path: str) -> Heir | None:
    heir = _follow_path(evidence, path, evidence.losses)
    return heir or (_follow_path(evidence, path, evidence.history) if evidence.since else None)


def _is_listed_or_alone(evidence: Evidence, path: str) -> bool:
    """False where only caches keep a moved folder there, or the disk takes another case for the same name."""
    if path in evidence.paths_by_name.get(posixpath.basename(path), ()):
        return True
    return not _follow_path(evidence, path, evidence.losses)


def _is_ignored(root: str, path: str) -> bool:
    feed = os.fsencode(f"./{path}\0./{path}/\0")
    return bool(git(root, "--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin", feed=feed))


def _follow_symbol(evidence: Evidence, formers: list[Former]) -> Heir | None:
    is_certain = True
    for _ in range(_MAX_RENAMES):
        defined = [former for former in formers if not former.shape.symbol.declared_only] or formers
        heirs = [_successor(evidence.tree, former) for former in defined[:_MAX_PLACES]]
        if len(names := {heir.name for heir in heirs if heir}) != 1:
            return None
        name = names.pop()
        is_certain &= all(heir and heir.is_certain for heir in heirs)
        if evidence.is_used(name):
            return Heir(name, is_certain)
        formers = former_definitions(evidence, name, evidence.history)
    return None


def _successor(tree: Tree, former: Former) -> Heir | None:
    step, source, (symbol, own) = former
    code = [path for path in step.changed if language_of(path)]
    old = tree.history.sources_at(step.before, code, lambda _: True)
    new = (
        tree.history.sources_at(step.after, code, lambda _: True)
        if step.after
        else {s.path: s for s in tree.scan(code)}
    )
    clues = clues_of(own, source.text_of(symbol))
    paths = {own.path}
    for side in (old, new):
        paths.update(most_promising(side.values(), own, clues)[:_MAX_FILES_PARSED])
    paths.update(move.to for path, move in step.moves.items() if move.to and path == own.path)
    paths.update([path for path, move in step.moves.items() if move.to in paths])
    before, now = (
        [shape.fingerprint for path in sorted(paths) if path in side for shape in _shapes(tree, side[path])]
        for side in (old, new)
    )
    found = successor(own, [other for other in before if other != own], now)
    if not found or name_of(found) == symbol.name:
        return None
    # A member that went to another class needs more than its name changed.
    stays = own.symbol.count(".") == found.symbol.count(".") and (
        _owner(own.symbol) == _owner(found.symbol) or all(other.symbol != _owner(own.symbol) for other in now)
    )
    return Heir(name_of(found), stays and similarity(own, found) >= _SURE_SYMBOL)


def _owner(symbol: str) -> str:
    return symbol.rpartition(".")[0]


def _shapes(tree: Tree, source: Source) -> list[Shape]:
    with suppress(Unreadable):
        return tree.shapes(source)
    return []


def _follow_path(evidence: Evidence, path: str, losses: list[Losses]) -> Heir | None:
    is_certain = True
    for _ in range(_MAX_RENAMES):
        steps = next((lost.paths[path] for lost in losses if path in lost.paths), None)
        if not steps or not (heir := _moved_file(steps[0], path) or _moved_folder(steps[0], path)):
            return None
        path, is_certain = heir.name, is_certain and heir.is_certain
        if path in evidence.paths_by_name.get(posixpath.basename(path), ()):
            return Heir(path, is_certain)
    return None


def _moved_file(step: Step, path: str) -> Heir | None:
    if not (move := step.moves.get(path)) or not move.to:
        return None
    keeps_name = posixpath.basename(path).partition(".")[0] == posixpath.basename(move.to).partition(".")[0]
    return Heir(move.to, keeps_name or move.likeness >= _SURE_FILE)


def _moved_folder(step: Step, folder: str) -> Heir | None:
    held = {path.removeprefix(folder): move.to for path, move in step.moves.items() if path.startswith(f"{folder}/")}
    homes = Counter(to.removesuffix(rest) for rest, to in held.items() if to and to.endswith(rest))
    for home, count in homes.most_common(1):
        if 2 * count >= len(held):
            return Heir(home, len(homes) == 1)
    return None
