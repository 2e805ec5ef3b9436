"""Finding a document's commands whose package script, make target or recipe was removed.

A *manifest* is a file that defines such targets: a `package.json`, a Makefile or a justfile. A project may have many.
A command means the one in the folder that it names, or else the one nearest to the document. Old versions of manifests
are read only for a target that seems to be missing.
"""

import fnmatch
import json
import posixpath
import re
from collections.abc import Iterator
from functools import partial

from postil.memory.features.drift.commands import MAKE, Runner, TargetMention, find_invocations
from postil.memory.features.drift.commit_diffs import CommitDiff
from postil.memory.features.drift.mentions.exemptions import Document
from postil.memory.features.drift.mentions.findings import build_finding
from postil.memory.features.drift.mentions.other_meanings import is_for_contributors, was_written_later
from postil.memory.features.drift.renames import (
    MAX_RENAMES,
    RemovedDefinition,
    Successor,
    parse_if_possible,
    read_sources_after,
)
from postil.memory.features.drift.repo_facts import Removals, RepoFacts
from postil.memory.workspace.history import HistoryStep
from postil.memory.workspace.roots import is_under
from postil.memory.workspace.source import Source
from postil.memory.workspace.symbols import ParsedSymbol, similarity
from postil.protocol.drift import Drift
from postil.protocol.extracted.records import PRODUCTION_ROLES
from postil.ranking.index.roles import role_of

_COMMON_TARGET = re.compile(r"all|build|check|clean|deploy|dev|format|install|lint|preview|run|serve|start|test|watch")
_NAMES_READERS_PROJECT = re.compile(r"(?i)\byour (own )?(\w+ )?(project|app|application|package\.json|makefile)\b")
_CONTRIBUTORS_FOLDER = re.compile(r"(?i)^\.|(^|[/_-])(contribut(ing|ors?)|develop(ment|ers?))[^/]*/")
_PACKAGE_NAME = re.compile(r'"name"\s*+:\s*+"([^"]++)"')
_PATTERN_RULE = re.compile(r"(?m)^([^\s:#=]*%[^\s:#=]*+)[ \t]*+:(?!=)")
_MIN_LIKELY_SIMILARITY = 0.5
_MIN_CERTAIN_SIMILARITY = 0.75
_CONTEXT_LINES = 30


def find_stale_targets(facts: RepoFacts, document: Document) -> Iterator[Drift]:
    """Yield a finding for each command that runs a target that is gone."""
    for invocation in find_invocations(document):
        runner, name, line, column, _ = invocation
        if not (removed := _find_meant_removal(facts, document, invocation)) or document.is_exempt(line, column):
            continue
        if _is_program_too(facts, runner, removed) or was_written_later(facts, document, removed.diff, name):
            continue
        successor = _follow_target(facts, runner, removed)
        if successor and f" {successor.name}`" in document.sentence_at(line, column):
            continue  # With both names, the sentence is about the change.
        was_in = removed.source.path
        yield build_finding("symbol", document.path, line, column, name, removed.diff, successor, was_in=was_in)


def _find_meant_removal(facts: RepoFacts, document: Document, invocation: TargetMention) -> RemovedDefinition | None:
    """Find the removal of the target that a command meant, unless a manifest that it could mean still has it."""
    runner, name = invocation.runner, invocation.name
    manifests = facts.cached(("manifests", runner), lambda: list(filter(runner.manifest.search, facts.files)))
    with_target = facts.cached(
        ("manifests with target", runner, name), partial(_find_manifests_with, facts, runner, name, manifests)
    )
    named = _find_named_folder(facts, document, invocation.place, manifests)
    if invocation.place and named is None:
        return None  # It is a folder of the reader's.
    start = posixpath.dirname(document.path) if named is None else named
    folders = [folder for folder in map(posixpath.dirname, manifests) if is_under(start, folder)]
    nearest = max(folders, key=len, default=None)
    # A document in a package's folder may give commands that are run from the root.
    meant = folders if named is None else [nearest]
    if any(posixpath.dirname(path) in meant or _may_be_included(facts, path, manifests) for path in with_target):
        return None
    if named is None and any(_is_folder_named(document, invocation.line, path) for path in with_target):
        return None
    removals = facts.cached(
        ("removed target", runner, name), partial(_find_removals, facts, runner, name, facts.removals)
    )
    for removed in removals:
        folder = posixpath.dirname(removed.source.path)
        if folder == nearest or (named is None and not with_target and _is_production(removed.source.path)):
            is_beside = named is not None or folder == start
            return None if _is_readers_target(document, invocation, is_beside=is_beside) else removed
    return None


def _find_named_folder(facts: RepoFacts, document: Document, place: str | None, manifests: list[str]) -> str | None:
    """Find the folder that a command names: by a path, by a package's name, or as the folder of a fresh clone."""
    if not place:
        return None
    for base in (posixpath.dirname(document.path), ""):
        path = posixpath.normpath(posixpath.join(base, place))
        if path == ".":
            return ""
        if facts.has_path(path):
            return posixpath.dirname(path) if path in manifests else path
    for source in facts.snapshot.scan(manifests):
        package = _PACKAGE_NAME.search(source.text)
        if package and place in (package[1], posixpath.basename(package[1])):
            return posixpath.dirname(source.path)
    clone, _, inside = place.partition("/")
    is_clone = re.search(rf"\bclone\b.*[/ ]{re.escape(clone)}\b", document.text)
    return inside if is_clone and (not inside or facts.has_path(inside)) else None


def _is_production(path: str) -> bool:
    return role_of(path, document=False) in PRODUCTION_ROLES


def _is_folder_named(document: Document, line: int, manifest: str) -> bool:
    """Tell whether the lines that lead up to a command name a manifest's folder, so that it may be run there."""
    name = posixpath.basename(posixpath.dirname(manifest)).lower()
    return bool(name) and name in " ".join(document.lines[max(line - _CONTEXT_LINES, 0) : line + 1]).lower()


def _may_be_included(facts: RepoFacts, path: str, manifests: list[str]) -> bool:
    """Tell whether another manifest may take in this one's targets."""
    if path.endswith((".mk", ".just")):
        return True
    including = re.compile(rf"(?m)^-?include .*{re.escape('/'.join(path.split('/')[-2:]))}")
    return any(including.search(facts.snapshot.text(other)) for other in manifests if not other.endswith(".json"))


def _is_readers_target(document: Document, invocation: TargetMention, *, is_beside: bool) -> bool:
    """Tell whether the command is for the reader's own project. `is_beside` says that its place is the manifest's."""
    name = re.escape(invocation.name)
    if re.search(rf'(?m)^\s*+"{name}"\s*+:\s*+"|^{name}:.*\n\t', document.text):
        return True
    if is_for_contributors(document) or _CONTRIBUTORS_FOLDER.search(document.path):
        return False
    if _NAMES_READERS_PROJECT.search(document.sentence_at(invocation.line, invocation.column)):
        return True
    return not is_beside and bool(_COMMON_TARGET.fullmatch(invocation.name))


def _is_program_too(facts: RepoFacts, runner: Runner, removed: RemovedDefinition) -> bool:
    """Tell whether the command still works without the script, as `yarn jest` does."""
    if not runner.runs_programs:
        return False
    name = re.escape(removed.symbol.name)
    is_dependency = re.search(rf'"{name}"\s*+:', facts.snapshot.text(removed.source.path))
    return bool(is_dependency or re.search(rf'"{name}"\s*+:\s*+"{name}[ "]', removed.source.text))


def _find_manifests_with(facts: RepoFacts, runner: Runner, name: str, manifests: list[str]) -> list[str]:
    """List the manifests that have a target now. When in doubt, one has it."""
    return [
        source.path
        for source in facts.snapshot.scan(manifests)
        if _find_target(facts, source, name) or _may_have_unlisted(facts, runner, source, name)
    ]


def _may_have_unlisted(facts: RepoFacts, runner: Runner, source: Source, name: str) -> bool:
    """Tell whether a manifest may give a target that is not among its symbols.

    It may be an alias, come from a pattern rule or a list in a variable, or be in a file that is half edited.
    """
    word = rf"(?<![\w./:-]){re.escape(name)}(?![\w./-])"
    if source.path.endswith(".json"):
        return f'"{name}"' in source.text and not _is_json(source.text)
    if runner is not MAKE:
        return bool(re.search(rf"(?m)^(?:alias|mod) {word}", source.text))
    if any(fnmatch.fnmatchcase(name, rule.replace("%", "?*")) for rule in _PATTERN_RULE.findall(source.text)):
        return True
    has_computed_rules = re.search(r"(?m)^\$[({][^=\n]*:(?!=)|\$\(eval ", source.text)
    return bool(has_computed_rules and re.search(rf"(?m)^\w++\s*+[:+?]?=(?:.*\\\n)*.*{word}", source.text))


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _find_targets(facts: RepoFacts, source: Source) -> list[ParsedSymbol]:
    return [parsed for parsed in parse_if_possible(facts.snapshot, source) if parsed.symbol.kind == "target"]


def _find_target(facts: RepoFacts, source: Source, name: str) -> ParsedSymbol | None:
    if name not in source.text:
        return None
    return next((parsed for parsed in _find_targets(facts, source) if parsed.symbol.name == name), None)


def _find_removals(facts: RepoFacts, runner: Runner, name: str, history: list[Removals]) -> list[RemovedDefinition]:
    """Find the last version of each manifest that had a target and then lost it, the latest first."""
    found: dict[str, RemovedDefinition | None] = {}
    for removals in history:
        versions = facts.cached(("old manifests", runner, removals), partial(_read_versions, facts, runner, removals))
        for diff, source in versions:
            defines = rf"""(?m)"{re.escape(name)}"\s*+:|^(?![.#\s])(?:[^:=\n]* |@)?{re.escape(name)}[ :]"""
            if source.path in found or name not in source.text or not re.search(defines, source.text):
                continue
            parsed = _find_target(facts, source, name)
            after = read_sources_after(facts.snapshot, diff, [source.path])
            is_lost = not any(_find_target(facts, new, name) for new in after)
            found[source.path] = RemovedDefinition(diff, source, parsed) if parsed and is_lost else None
    return [removed for removed in found.values() if removed]


def _read_versions(facts: RepoFacts, runner: Runner, removals: Removals) -> list[tuple[CommitDiff, Source]]:
    """Read each manifest as it was before each diff that changed it, the latest first."""
    history = facts.snapshot.history
    changed = {diff: list(filter(runner.manifest.search, diff.changed)) for diff in removals.diffs}
    versions = [
        (diff, source)
        for diff, paths in changed.items()
        if paths and not diff.after
        for source in history.sources_at(diff.before, paths).values()
    ]
    commits = {diff.after: diff for diff, paths in changed.items() if paths and diff.after and not diff.lacks_patch}
    steps = [HistoryStep(diff.before, diff.after) for diff in commits.values()]
    changes = [each for each in history.changes_in(steps) or () if each.old_blob and runner.manifest.search(each.path)]
    contents = history.git.read_blobs([change.old_blob for change in changes])
    encodings = facts.snapshot.work_tree.settings.encodings
    return versions + [
        (commits[change.commit], Source(change.path, contents[change.old_blob], encodings))
        for change in changes
        if change.old_blob in contents
    ]


def _follow_target(facts: RepoFacts, runner: Runner, removed: RemovedDefinition) -> Successor | None:
    """Follow one rename after another to a target that the manifest has."""
    is_certain, path = True, removed.source.path
    for _ in range(MAX_RENAMES):
        if not (rename := _find_rename(facts, removed)):
            return None
        is_certain = is_certain and rename.is_certain
        if (now := facts.snapshot.source_if_readable(path)) and _find_target(facts, now, rename.name):
            return Successor(rename.name, is_certain)
        later = [each for each in _find_removals(facts, runner, rename.name, facts.history) if each.source.path == path]
        if not later:
            return None
        removed = later[0]
    return None


def _find_rename(facts: RepoFacts, removed: RemovedDefinition) -> Successor | None:
    """Find the new target that runs what a removed one ran. It is certain if no other pair is as close."""
    old = _find_targets(facts, removed.source)
    new = [
        parsed
        for source in read_sources_after(facts.snapshot, removed.diff, [removed.source.path])
        for parsed in _find_targets(facts, source)
    ]
    kept = {parsed.symbol.name for parsed in old} & {parsed.symbol.name for parsed in new}
    original = removed.parsed.fingerprint
    scored = [(similarity(original, each.fingerprint), each) for each in new if each.symbol.name not in kept]
    best_score = max((score for score, _ in scored), default=0)
    best = [parsed for score, parsed in scored if score == best_score]
    if len(best) != 1 or best_score < _MIN_LIKELY_SIMILARITY:
        return None
    rivals = [each.fingerprint for each in old if each.symbol.name not in (*kept, removed.symbol.name)]
    rival_score = max((similarity(rival, best[0].fingerprint) for rival in rivals), default=0)
    if rival_score > best_score:
        return None
    return Successor(best[0].symbol.name, best_score >= _MIN_CERTAIN_SIMILARITY and rival_score < best_score)
