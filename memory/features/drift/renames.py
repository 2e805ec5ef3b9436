"""Finding when a symbol or a path was removed, and following its renames to what it is called now."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from postil.extractors.code.languages import language_of
from postil.memory.anchors.matching.prefilter import choose_clues, prefilter_paths
from postil.memory.anchors.matching.successor import find_successor
from postil.memory.features.drift.commit_diffs import CommitDiff
from postil.memory.features.drift.repo_facts import Removals, RepoFacts
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.memory.workspace.symbols import ParsedSymbol, name_of, similarity
from postil.protocol.errors import Unreadable
from postil.protocol.extracted.entries import SECONDARY_KINDS, Symbol
from postil.protocol.extracted.records import PRODUCTION_ROLES, Role
from postil.ranking.index.roles import role_of
from postil.ranking.mentions import OWNED_KINDS, owner_name
from postil.ranking.words import split_identifier

_MAX_DIFFS = 8
_MAX_FILES_PER_DIFF = 32
_MAX_DEFINITIONS_FOLLOWED = 8
_MAX_CANDIDATE_FILES = 8
MAX_RENAMES = 8
_CERTAIN_SYMBOL_SIMILARITY = 0.75
_CERTAIN_FILE_SIMILARITY = 0.7
_DOCUMENTED_ROLES = PRODUCTION_ROLES | {Role.EXAMPLE}
"""What only tests or vendored code defined was never the project's to document."""


class RemovedDefinition(NamedTuple):
    """A definition and its file, as they were just before the diff that removed it."""

    diff: CommitDiff
    source: Source
    parsed: ParsedSymbol

    @property
    def symbol(self) -> Symbol:
        """The symbol that was removed."""
        return self.parsed.symbol


class Successor(NamedTuple):
    """The present name of a symbol or a path. Only a certain one is written into a document."""

    name: str
    is_certain: bool


def find_removed_definitions(
    facts: RepoFacts, name: str, history: list[Removals], owner: str = ""
) -> list[RemovedDefinition]:
    """Find the definitions of a name in the latest diff that removed any. `owner` limits them to one class.

    Fields, keys and the like count only if no diff removed a function or a type of that name.
    """
    secondary: list[RemovedDefinition] = []
    for diff, sources in read_losing_files(facts, name, history):
        definitions = [
            RemovedDefinition(diff, source, parsed)
            for source in [source for source in sources if owner.encode() in source.data][:_MAX_FILES_PER_DIFF]
            for parsed in parse_if_possible(facts.snapshot, source)
            if parsed.symbol.name == name and parsed.symbol.kind != "constructor"
            if not owner or owner_name(parsed.symbol) == owner
        ]
        if primary := [each for each in definitions if each.symbol.kind not in SECONDARY_KINDS]:
            return primary
        secondary = secondary or definitions
    return secondary


def read_losing_files(
    facts: RepoFacts, word: str, history: list[Removals], is_wanted: Callable[[str], bool] = lambda path: True
) -> Iterator[tuple[CommitDiff, list[Source]]]:
    """Yield the latest diffs that removed a word, each with its files as they were. Those with most uses come first."""
    paths_by_diff: dict[CommitDiff, list[str]] = {}
    for removals in history:
        for diff, path in removals.words.get(word.encode(), ()):
            if is_wanted(path) and role_of(path, document=False) in _DOCUMENTED_ROLES:
                paths_by_diff.setdefault(diff, []).append(path)
    # Settings that drop a name do not use up the diffs in which code may have defined it.
    in_code = [diff for diff, paths in paths_by_diff.items() if any(map(language_of, paths))]
    chosen = {*in_code[:_MAX_DIFFS], *list(paths_by_diff)[:_MAX_DIFFS]}
    for diff, paths in paths_by_diff.items():
        if diff in chosen:
            sources = facts.snapshot.history.sources_at(diff.before, paths).values()
            yield diff, sorted(sources, key=lambda source: -source.data.count(word.encode()))


def read_sources_after(snapshot: Snapshot, diff: CommitDiff, paths: list[str]) -> list[Source]:
    """Read what a diff made of these files. One that it moved is read at its new path."""
    new_paths = [move.to if (move := diff.moves.get(path)) and move.to else path for path in paths]
    if diff.after:
        return list(snapshot.history.sources_at(diff.after, new_paths).values())
    return list(snapshot.scan(new_paths))


def find_reportable_definitions(facts: RepoFacts, name: str) -> list[RemovedDefinition]:
    """Find the removed definitions of a name, in the part of history that is reported on."""
    return facts.cached(("removed", name), lambda: find_removed_definitions(facts, name, facts.removals))


def find_symbol_successor(facts: RepoFacts, definitions: list[RemovedDefinition]) -> Successor | None:
    """Find the name that these definitions of one name have now."""
    if (found := _follow_symbol(facts, definitions)) or not facts.since:
        return found
    # One diff over many commits may hide a rename that the single commits show.
    qualified_names = {definition.symbol.qualified_name for definition in definitions}
    by_commit = find_removed_definitions(facts, definitions[0].symbol.name, facts.history)
    return _follow_symbol(facts, [each for each in by_commit if each.symbol.qualified_name in qualified_names])


def find_removing_diff(facts: RepoFacts, path: str) -> CommitDiff | None:
    """Find the diff that removed a path. Return None if it is there, never was, or is now ignored as build output."""
    diff = _latest_removal(facts.removals, path)
    if not diff or _is_still_there(facts, path):
        return None
    is_ignored = facts.cached(("ignored", path), lambda: facts.snapshot.history.git.is_ignored(path))
    return None if is_ignored else diff


def find_path_successor(facts: RepoFacts, path: str) -> Successor | None:
    """Find where a file or a folder has moved to."""
    if (found := _follow_path(facts, path, facts.removals)) or not facts.since:
        return found
    return _follow_path(facts, path, facts.history)


def _follow_symbol(facts: RepoFacts, definitions: list[RemovedDefinition]) -> Successor | None:
    """Follow one rename after another to a name that the code uses. The definitions must agree at each."""
    is_certain = True
    for _ in range(MAX_RENAMES):
        bodies = [definition for definition in definitions if not definition.symbol.declared_only] or definitions
        renames = [find_rename(facts.snapshot, definition) for definition in bodies[:_MAX_DEFINITIONS_FOLLOWED]]
        names = {rename.name for rename in renames if rename}
        if len(names) != 1:
            return None
        name = names.pop()
        is_certain = is_certain and all(rename and rename.is_certain for rename in renames)
        if facts.occurs_in_code(name):
            return Successor(name, is_certain)
        definitions = find_removed_definitions(facts, name, facts.history)
    return None


def find_rename(snapshot: Snapshot, definition: RemovedDefinition) -> Successor | None:
    """Find the new name that a definition got in the diff that removed it, by the matching that anchors use."""
    diff, source, (symbol, old) = definition
    code = [path for path in diff.changed if language_of(path)] if language_of(source.path) else [source.path]
    old_sources = snapshot.history.sources_at(diff.before, code)
    new_sources = {each.path: each for each in read_sources_after(snapshot, diff, code)}
    clues = choose_clues(old, source.text_of(symbol))
    paths = {old.path}
    for sources in (old_sources, new_sources):
        paths.update(prefilter_paths(sources.values(), old, clues)[:_MAX_CANDIDATE_FILES])
    if (own_move := diff.moves.get(old.path)) and own_move.to:
        paths.add(own_move.to)
    paths.update([path for path, move in diff.moves.items() if move.to in paths])
    before, after = (
        [
            parsed.fingerprint
            for path in sorted(paths & sources.keys())
            for parsed in parse_if_possible(snapshot, sources[path])
        ]
        for sources in (old_sources, new_sources)
    )
    new = find_successor(old, [other for other in before if other != old], after)
    if not new or name_of(new) == symbol.name:
        return None
    # A member that went to another class needs more than its name changed. Its class may have been renamed, though.
    old_scope, new_scope = old.symbol.rpartition(".")[0], new.symbol.rpartition(".")[0]
    is_same_scope = old.symbol.count(".") == new.symbol.count(".") and (
        old_scope == new_scope or all(other.symbol != old_scope for other in after)
    )
    is_certain = is_same_scope and similarity(old, new) >= _CERTAIN_SYMBOL_SIMILARITY
    if symbol.kind in OWNED_KINDS and set(split_identifier(symbol.name)).isdisjoint(split_identifier(name_of(new))):
        is_certain = False  # A field's type or a key's value is too little to go by.
    return Successor(name_of(new), is_certain)


def parse_if_possible(snapshot: Snapshot, source: Source) -> list[ParsedSymbol]:
    """Return the symbols of a version of a file, or none if the parser fails on it."""
    try:
        return snapshot.parse(source)
    except Unreadable:
        return []


def _latest_removal(history: list[Removals], path: str) -> CommitDiff | None:
    return next((removals.paths[path][0] for removals in history if path in removals.paths), None)


def _is_still_there(facts: RepoFacts, path: str) -> bool:
    """Tell whether a path exists and has not moved.

    A moved folder may stay on the disk for the caches in it, and a disk may take another case for the same name.
    """
    return facts.snapshot.exists(path) and (facts.has_path(path) or not _follow_path(facts, path, facts.removals))


def _follow_path(facts: RepoFacts, path: str, history: list[Removals]) -> Successor | None:
    """Follow one move after another to a path that the project has."""
    is_certain = True
    for _ in range(MAX_RENAMES):
        diff = _latest_removal(history, path)
        if not diff or not (moved := _find_file_move(diff, path) or _find_folder_move(diff, path)):
            return None
        path, is_certain = moved.name, is_certain and moved.is_certain
        if facts.has_path(path):
            return Successor(path, is_certain)
    return None


def _find_file_move(diff: CommitDiff, path: str) -> Successor | None:
    if not (move := diff.moves.get(path)) or not move.to:
        return None
    keeps_name = posixpath.basename(path).partition(".")[0] == posixpath.basename(move.to).partition(".")[0]
    return Successor(move.to, keeps_name or move.similarity >= _CERTAIN_FILE_SIMILARITY)


def _find_folder_move(diff: CommitDiff, folder: str) -> Successor | None:
    """Find the folder that took at least half of the files that left this one. It is certain if no other took any."""
    moves = {path.removeprefix(folder): move.to for path, move in diff.moves.items() if path.startswith(f"{folder}/")}
    destinations = Counter(to.removesuffix(suffix) for suffix, to in moves.items() if to and to.endswith(suffix))
    if not destinations:
        return None
    destination, count = destinations.most_common(1)[0]
    return Successor(destination, len(destinations) == 1) if 2 * count >= len(moves) else None
