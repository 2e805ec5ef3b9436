"""Follows an anchored symbol along the route from its baseline to the work tree.

It skips to the last version of the symbol's file that plainly holds the symbol, searches the next step that changes the
file, and goes on from what it finds there. So a long history costs little, and a deletion that was reverted is passed
over.
"""

from postil.memory.anchors.matching.gathering import SymbolVersion, build_version, fingerprints_in, search_step
from postil.memory.anchors.matching.prefilter import prefilter_score
from postil.memory.anchors.matching.scoring import parent_name, peers_of
from postil.memory.anchors.matching.steps import (
    Diff,
    HistoryLacking,
    Route,
    changes_along,
    plan_route,
    require_history,
    steps_through_merged_branch,
    whole_span,
)
from postil.memory.anchors.matching.successor import find_in_place
from postil.memory.workspace.history import HistoryStep
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.symbols import ParsedSymbol, is_same_code, name_of, similarity
from postil.protocol.stored.anchors import Baseline, Fingerprint
from postil.ranking import anchor_thresholds as thresholds


class _NotOnRoute(Exception):
    """No commit that leads to `HEAD` holds the symbol: it was never committed, or only on another branch."""


def follow_symbol(snapshot: Snapshot, baseline: Baseline, original: Fingerprint) -> ParsedSymbol | None:
    """Return what a symbol has become, or None.

    Raise `Unreadable` if its original file cannot be read or parsed, and `HistoryLacking` if this clone cannot tell.
    """
    source = snapshot.source(original.path)
    parsed_symbols = snapshot.parse(source) if source else []
    if source and source.digest == baseline.file_digest:
        position = baseline.line, original.symbol, original.is_secondary
        for parsed in parsed_symbols:
            if (parsed.symbol.line, parsed.fingerprint.symbol, parsed.fingerprint.is_secondary) == position:
                return parsed
    start = SymbolVersion(original, baseline.clues.split(), list(baseline.lookalikes), is_baseline=True)
    if not (match := _find_in_work_tree(snapshot, start) or _search_history(snapshot, baseline, start)):
        return None
    return next((parsed for parsed in snapshot.symbols_in(match.path) if parsed.fingerprint == match), None)


def _find_in_work_tree(snapshot: Snapshot, last: SymbolVersion) -> Fingerprint | None:
    now = [parsed.fingerprint for parsed in snapshot.symbols_in(last.fingerprint.path)]
    return find_in_place(last.fingerprint, last.others, now)


def _search_history(snapshot: Snapshot, baseline: Baseline, start: SymbolVersion) -> Fingerprint | None:
    """Follow the route or, where that cannot be done, accept only what needs no history to be believed."""
    route = plan_route(snapshot, baseline)
    try:
        try:
            return _walk(snapshot, baseline, start, route)
        except _NotOnRoute:
            require_history(snapshot, baseline, route)
            found = search_step(Diff(snapshot, whole_span(snapshot, baseline)), baseline, start)
            return found.fingerprint if found and _is_plain_change(start.fingerprint, found.fingerprint) else None
    except HistoryLacking:
        found = search_step(Diff(snapshot, HistoryStep(None), only=start.fingerprint.path), baseline, start)
        if found and _is_plain_change(start.fingerprint, found.fingerprint):
            return found.fingerprint
        raise


def _is_plain_change(original: Fingerprint, new: Fingerprint) -> bool:
    """Whether the symbol was only edited, only renamed, or only moved, which a twin could hardly pass for."""
    if original.path == new.path:
        return original.symbol == new.symbol or is_same_code(original, new)
    has_same_name = (name_of(original), parent_name(original)) == (name_of(new), parent_name(new))
    return has_same_name and similarity(original, new) >= thresholds.INCOMPLETE_HISTORY_SIMILARITY


def _walk(snapshot: Snapshot, baseline: Baseline, last: SymbolVersion, route: Route) -> Fingerprint | None:
    """Take the symbol from step to step, until it is lost or is found in the work tree."""
    if not (steps := route.steps):
        raise _NotOnRoute
    while True:
        last, steps = _skip_ahead(snapshot, last, steps)
        if last.is_baseline and not _is_committed_before(snapshot, last.fingerprint, steps[0]):
            steps = _start_from_uncommitted(snapshot, last.fingerprint, route)
        elif detour := _find_detour(snapshot, last, steps[0]):
            last, steps = detour[0], [*detour[1], *steps[1:]]
            continue
        step, *steps = steps
        if not (found := search_step(Diff(snapshot, step), baseline, last)):
            if step.is_backward:
                raise _NotOnRoute
            return None
        if not steps:
            return found.fingerprint
        if match := _find_in_work_tree(snapshot, found):
            return match
        last = found


def _skip_ahead(
    snapshot: Snapshot, last: SymbolVersion, steps: list[HistoryStep]
) -> tuple[SymbolVersion, list[HistoryStep]]:
    """Return the last version that plainly matches in its file, and the steps from the next change to that file."""
    path = last.fingerprint.path
    changes = [(number, change) for number, change in changes_along(snapshot, steps, path) if change.path == path]
    passed = 0
    if held := _find_last_holding(snapshot, last, [change.new_blob for _, change in changes]):
        passed, last = held[0] + 1, held[1]
    return last, steps[changes[passed][0] :] if passed < len(changes) else steps[-1:]


def _find_last_holding(snapshot: Snapshot, last: SymbolVersion, blobs: list[str]) -> tuple[int, SymbolVersion] | None:
    """Find the last of these versions of its file that plainly holds the symbol. Of many, samples are tried first."""
    stride = len(blobs) // thresholds.SAMPLED_VERSIONS + 1
    samples = [(last.fingerprint.path, blob) for blob in blobs[::stride] if blob]
    list(snapshot.history.read_blobs(samples))  # One git process reads them all into the cache.
    for number in reversed(range(0, len(blobs), stride)):
        if found := _find_in_blob(snapshot, last, blobs[number]):
            later = _find_last_holding(snapshot, last, blobs[number + 1 : number + stride])
            return (number + 1 + later[0], later[1]) if later else (number, found)
    return None


def _find_in_blob(snapshot: Snapshot, last: SymbolVersion, blob: str) -> SymbolVersion | None:
    source = next(snapshot.history.read_blobs([(last.fingerprint.path, blob)]), None) if blob else None
    if not (source and prefilter_score(source, last.fingerprint, last.clues)):
        return None
    match = find_in_place(last.fingerprint, last.others, fingerprints_in(snapshot, source))
    return build_version(snapshot, source, match) if match else None


def _is_committed_before(snapshot: Snapshot, original: Fingerprint, step: HistoryStep) -> bool:
    """Whether the commit from which a step starts has a symbol of this name in this file, or may have."""
    diff = Diff(snapshot, step)
    source = diff.old_sources([original.path]).get(original.path)
    peers = peers_of(original, fingerprints_in(snapshot, source))
    return diff.lacks_content or any(other.symbol == original.symbol for other in peers)


def _start_from_uncommitted(snapshot: Snapshot, original: Fingerprint, route: Route) -> list[HistoryStep]:
    """Return the steps for a symbol that was changed before it was ever committed. Only the first can show how."""
    if not (step := route.first_step):
        raise _NotOnRoute
    if step.new and original.path not in Diff(snapshot, step).blobs:
        was_left_out = snapshot.exists(original.path) or changes_along(snapshot, route.steps, original.path)
        if was_left_out:
            raise _NotOnRoute
    return route.steps


def _find_detour(
    snapshot: Snapshot, last: SymbolVersion, step: HistoryStep
) -> tuple[SymbolVersion, list[HistoryStep]] | None:
    """If a merge brings in a branch on which the symbol left its place, return it as it was there, and those steps."""
    path, steps = last.fingerprint.path, steps_through_merged_branch(snapshot, step)
    changes = [change for _, change in changes_along(snapshot, steps[:-1], path) if change.path == path]
    if not changes or _find_in_blob(snapshot, last, changes[-1].new_blob):
        return None
    at_fork = _find_in_blob(snapshot, last, changes[0].old_blob)
    return (at_fork, steps) if at_fork else None
