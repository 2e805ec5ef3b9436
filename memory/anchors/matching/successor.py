"""Decides what an old symbol has become in one step: its *successor*. When in doubt, it finds none.

The best-scoring symbol is often the wrong answer, since code is full of near copies. So the decision looks at all the
symbols of the files concerned, as they were *before* and as they are *now*:

1. **Pairing.** A symbol that has kept its file, name and signature is paired with itself. If the original is among
   these, the search is over, unless its name has passed to other code, as in a swap (`name_reuse.py`). Then the others
   that have kept their file and name are paired, unless they have a clearly better match. What is left has *vanished*
   from before, or has *appeared* now. Only what has appeared can be the successor, so an older copy is never taken.
2. **Credibility.** A symbol that has appeared is a *candidate* if its code is similar enough. How similar depends on
   its tier: the less that its name and scope agree with the original's, the more its code must. The same qualified name
   in the same file needs no similarity; the same name and parent need little; a new name in a new scope needs most.
   Common names and tiny bodies are weak evidence, and need more.
3. **Rivals.** The other vanished symbols compete for the candidates. One is *claimed*, and drops out, if a rival
   matches it about as well as the original does and has no clearly better match.
4. **Margin.** The best remaining candidate must lead the next by a margin of match score. A tie goes to the one that
   has kept the file and name, and otherwise to none.
5. **Copies.** A candidate in a copy of the original's file does not count. One in another file is doubtful if the
   original could also have been renamed where it stood, or if that file appeared twice.

A field or a key takes steps 1, 3 and 4, with the candidates that `secondary.py` finds. It never counts for a function.

These are pure functions of fingerprints. The numbers are in `ranking/anchor_thresholds.py`.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from postil.memory.anchors.matching.name_reuse import find_heirs, is_name_in_doubt, is_name_taken
from postil.memory.anchors.matching.scoring import (
    CandidateIndex,
    has_compatible_kind,
    has_same_name,
    is_tiny,
    match_score,
    name_overlap,
    parent_name,
    peers_of,
    position_overlap,
    scores_above,
    sibling_overlap,
)
from postil.memory.anchors.matching.secondary import find_secondary_candidates
from postil.memory.workspace.symbols import is_same_code, name_of, similarity
from postil.protocol.stored.anchors import Fingerprint
from postil.ranking import anchor_thresholds as thresholds

_NEVER = float("inf")
"""The similarity required of a symbol that cannot be the successor, whatever its code."""

_Pair = tuple[Fingerprint, Fingerprint]


class _MatchContext(NamedTuple):
    """The facts about the whole change that decide a candidate's credibility tier."""

    is_history_complete: bool
    """False if a symbol that seems to have appeared may have been there all along."""
    is_name_common: bool
    """Other scopes used the original's name too, as they do `close`, so it is weak evidence."""
    old_scope_remains: bool = False
    """The original's scope still exists, here or moved. Another with the same members is then only parallel to it."""


def find_successor(
    original: Fingerprint,
    before: Sequence[Fingerprint],
    now: Sequence[Fingerprint],
    *,
    is_history_complete: bool = True,
) -> Fingerprint | None:
    """Return the symbol in `now` that `original` has become, or None.

    `before` holds the other symbols that there were, in every file that `now` draws on.
    """
    if original.is_secondary:
        return _find_secondary_successor(original, before, now, is_history_complete=is_history_complete)
    before, now = peers_of(original, before), peers_of(original, now)
    vanished, appeared = [original, *before], list(now)
    pairs = _pair_by_signature(vanished, appeared, original)
    kept = next((new for old, new in pairs if old is original), None)
    namesakes = [kept] if kept else [new for new in now if _name_key(new) == _name_key(original)]
    if len(namesakes) == 1 and not is_same_code(original, namesake := namesakes[0]):
        if is_name_taken(original, namesake, before, now):
            heirs = find_heirs(original, namesake, before, now)
            return heirs[0] if len(heirs) == 1 else None
        if is_name_in_doubt(original, namesake, before, now):
            return None
    if kept:
        return kept
    vanished, appeared = _drop_paired(vanished, pairs), _drop_paired(appeared, pairs)

    context = _MatchContext(is_history_complete, _is_name_common(original, before))
    # Pairing by name is slow, and a missing symbol is looked for again after every change, so stop early if possible.
    if not _could_any_be_credible(original, appeared, context):
        return None
    pairs = _pair_by_name(vanished, appeared, original)
    vanished, appeared = _drop_paired(vanished, pairs), _drop_paired(appeared, pairs)

    rivals = vanished[1:]  # The original is still first.
    candidates = _find_candidates(original, rivals, appeared, now, context)
    candidates = [new for new in candidates if not _is_in_copied_file(original, new, appeared, now)]
    chosen = _choose_candidate(original, candidates, rivals, CandidateIndex(appeared))
    if chosen and chosen.path != original.path and _is_in_one_of_two_copies(chosen, candidates, appeared):
        return None
    return chosen


def find_in_place(
    original: Fingerprint, lookalikes: Sequence[Fingerprint], now: Sequence[Fingerprint]
) -> Fingerprint | None:
    """Return the symbol if its name, signature and code leave no doubt that it is still in its file.

    This shortcut needs no history. `lookalikes` are the baseline's, and show whether the symbol had overloads.
    """
    lookalikes, now = peers_of(original, lookalikes), peers_of(original, now)
    same_name = [other for other in now if _name_key(other) == _name_key(original)]
    old_overloads = [other for other in lookalikes if _name_key(other) == _name_key(original)]
    if original.is_secondary and len(same_name) == 1 and not old_overloads:
        return same_name[0]  # A key is what its name says, whatever its value has become.
    same_signature = [other for other in same_name if other.signature_hash == original.signature_hash]
    old_duplicates = [other for other in old_overloads if other.signature_hash == original.signature_hash]
    same_code = [other for other in same_signature if is_same_code(original, other)]
    if len(same_code) == 1 and not any(is_same_code(original, other) for other in old_duplicates):
        return same_code[0]

    if len(same_signature) == 1 and not old_duplicates:
        edited = same_signature[0]
    elif len(same_name) == 1 and not old_overloads:
        edited = same_name[0]
    else:
        return None
    if any(is_same_code(edited, other) for other in lookalikes):
        return None
    score = similarity(original, edited)
    is_closest = score >= thresholds.IN_PLACE_SIMILARITY and all(similarity(original, other) <= score for other in now)
    return edited if is_closest else None


def _find_secondary_successor(
    original: Fingerprint, before: Sequence[Fingerprint], now: Sequence[Fingerprint], *, is_history_complete: bool
) -> Fingerprint | None:
    if any(_name_key(new) == _name_key(original) for new in peers_of(original, now)):
        return find_in_place(original, before, now)
    old_names, new_names = set(map(_name_key, before)), set(map(_name_key, now))
    rivals = [old for old in peers_of(original, before) if _name_key(old) not in new_names]
    appeared = [new for new in peers_of(original, now) if _name_key(new) not in old_names]
    candidates = find_secondary_candidates(original, appeared, before, now)
    if not is_history_complete:
        candidates = [new for new in candidates if new.path == original.path]
    return _choose_candidate(original, candidates, rivals, CandidateIndex(appeared))


# Step 1: pairing.


def _pair_by_signature(before: list[Fingerprint], now: list[Fingerprint], original: Fingerprint) -> list[_Pair]:
    """Pair the symbols that have kept their file, name and signature."""
    pairs = []
    for old_group, new_group in _group_by(_signature_key, before, now):
        if len(old_group) == len(new_group) == 1:
            pairs.append((old_group[0], new_group[0]))
        else:
            pairs += _pair_duplicates(
                old_group[: thresholds.MAX_DUPLICATES], new_group[: thresholds.MAX_DUPLICATES], original
            )
    return pairs


def _pair_duplicates(old_group: list[Fingerprint], new_group: list[Fingerprint], original: Fingerprint) -> list[_Pair]:
    """Pair symbols that share a name and a signature: the best matches first, and equal ones in their order."""
    options = [(old, new) for old in old_group for new in new_group]
    # The original loses a tie, so that a deleted symbol is not matched to its duplicate.
    options.sort(key=lambda pair: (-match_score(*pair), pair[0] is original))
    pairs = []
    paired: set[int] = set()
    for old, new in options:
        if id(old) not in paired and id(new) not in paired:
            paired |= {id(old), id(new)}
            pairs.append((old, new))
    return pairs


def _pair_by_name(before: list[Fingerprint], now: list[Fingerprint], original: Fingerprint) -> list[_Pair]:
    """Pair the other symbols that have kept their file and name. Overloads are left, as they may have swapped."""
    index = CandidateIndex(now)
    return [
        (old_group[0], new_group[0])
        for old_group, new_group in _group_by(_name_key, before, now)
        if len(old_group) == len(new_group) == 1
        and old_group[0] is not original
        and not index.has_better_match(old_group[0], new_group[0])
    ]


def _group_by(
    key: Callable[[Fingerprint], Hashable], before: list[Fingerprint], now: list[Fingerprint]
) -> Iterable[tuple[list[Fingerprint], list[Fingerprint]]]:
    """Return, for each key, the old symbols and the new symbols that have it."""
    groups: dict[Hashable, tuple[list[Fingerprint], list[Fingerprint]]] = defaultdict(lambda: ([], []))
    for old in before:
        groups[key(old)][0].append(old)
    for new in now:
        groups[key(new)][1].append(new)
    return groups.values()


def _drop_paired(symbols: list[Fingerprint], pairs: list[_Pair]) -> list[Fingerprint]:
    paired = {id(symbol) for pair in pairs for symbol in pair}
    return [symbol for symbol in symbols if id(symbol) not in paired]


def _name_key(fingerprint: Fingerprint) -> Hashable:
    return fingerprint.path, fingerprint.symbol, fingerprint.declared_only


def _signature_key(fingerprint: Fingerprint) -> Hashable:
    return _name_key(fingerprint), fingerprint.signature_hash


def _scope_key(fingerprint: Fingerprint) -> Hashable:
    return fingerprint.path, fingerprint.symbol.rpartition(".")[0]


# Step 2: credibility.


def _could_any_be_credible(original: Fingerprint, appeared: list[Fingerprint], context: _MatchContext) -> bool:
    """Whether any of these symbols is credible, before it is known if the old scope remains."""
    if_gone, if_remains = context._replace(old_scope_remains=False), context._replace(old_scope_remains=True)
    return any(_is_credible(original, new, if_gone) or _is_credible(original, new, if_remains) for new in appeared)


def _find_candidates(
    original: Fingerprint,
    rivals: list[Fingerprint],
    appeared: list[Fingerprint],
    now: Sequence[Fingerprint],
    context: _MatchContext,
) -> list[Fingerprint]:
    """List the credible symbols among those that have appeared."""
    is_scope_in_place = any(_scope_key(new) == _scope_key(original) for new in now)
    old_scope_remains = is_scope_in_place or any(_has_same_named_parent(original, new) for new in appeared)
    usual = context._replace(old_scope_remains=old_scope_remains)
    # A scope that was extracted from the old one is judged as if the old one had moved there.
    as_if_moved = context._replace(old_scope_remains=False)
    extracted_scopes = _find_extracted_scopes(original, rivals, appeared, now)
    return [
        new
        for new in appeared
        if _is_credible(original, new, as_if_moved if _scope_key(new) in extracted_scopes else usual)
    ]


def _find_extracted_scopes(
    original: Fingerprint, vanished: list[Fingerprint], appeared: list[Fingerprint], now: Sequence[Fingerprint]
) -> set[Hashable]:
    """Find the scopes that have taken members from the original's, as a new base class does.

    A parallel scope only repeats members that are still there, and each of those counts against it.
    """
    old_scope = _scope_key(original)
    removed_names = {name_of(old) for old in vanished if _scope_key(old) == old_scope}
    remaining_names = {name_of(new) for new in now if _scope_key(new) == old_scope}
    new_members = {(_scope_key(new), name_of(new)) for new in appeared if name_of(new) != name_of(original)}
    taken: Counter[Hashable] = Counter()
    for scope, name in new_members:
        if name in remaining_names:
            taken[scope] -= 1
        elif name in removed_names:
            taken[scope] += 1
    return {scope for scope, count in taken.items() if count >= thresholds.EXTRACTED_MEMBERS}


def _is_credible(original: Fingerprint, new: Fingerprint, context: _MatchContext) -> bool:
    """Whether `new` could be the successor, leaving rivals and other candidates aside."""
    is_same_file = original.path == new.path
    if is_same_file and original.symbol == new.symbol:
        # Any code will do, but a prototype that is left behind is not the function.
        return original.declared_only or not new.declared_only
    if not has_compatible_kind(original, new) or original.declared_only != new.declared_only:
        return False

    if not is_same_file and not context.is_history_complete:
        required = _required_without_history(original, new)
    elif has_same_name(original, new):
        required = _required_with_same_name(original, new, context)
    else:
        required = _required_with_new_name(original, new, context)
    return similarity(original, new) >= required


def _required_without_history(original: Fingerprint, new: Fingerprint) -> float:
    """Return the similarity required of a symbol that may not be new at all. Only a plain move is accepted."""
    if name_of(original) == name_of(new) and parent_name(original) == parent_name(new):
        return thresholds.INCOMPLETE_HISTORY_SIMILARITY
    return _NEVER


def _required_with_same_name(original: Fingerprint, new: Fingerprint, context: _MatchContext) -> float:
    """Return the similarity required of a symbol that has the original's name, in another file or scope."""
    if _has_same_named_parent(original, new):
        return thresholds.SAME_PARENT_SIMILARITY
    has_similar_scope = _has_similar_scope(original, new)
    if has_similar_scope and not context.old_scope_remains:
        return thresholds.MOVED_SCOPE_SIMILARITY

    tiny = is_tiny(original)
    if original.kind == "constructor" or name_of(original).startswith("__"):
        return _NEVER if tiny else thresholds.SPECIAL_NAME_SIMILARITY

    # By now a similar scope is a parallel one, such as another implementation of an interface, and shares every name.
    if context.is_name_common or has_similar_scope:
        if tiny:
            return thresholds.COMMON_NAME_TINY_SIMILARITY
        if context.old_scope_remains:
            return thresholds.COMMON_NAME_SCOPE_REMAINS_SIMILARITY
        return thresholds.COMMON_NAME_SIMILARITY

    if tiny:
        return thresholds.RARE_NAME_TINY_SIMILARITY
    if context.old_scope_remains:
        return thresholds.RARE_NAME_SCOPE_REMAINS_SIMILARITY
    return thresholds.RARE_NAME_SIMILARITY


def _required_with_new_name(original: Fingerprint, new: Fingerprint, context: _MatchContext) -> float:
    """Return the similarity required of a symbol with another name."""
    is_in_scope = _is_in_old_scope(original, new, context)
    if is_tiny(original):
        if not is_in_scope or position_overlap(original, new) == 0:
            return _NEVER
        if name_overlap(original, new) >= thresholds.SIMILAR_NAME_OVERLAP:
            return thresholds.RENAMED_TINY_SIMILAR_NAME_SIMILARITY
        return thresholds.RENAMED_TINY_SIMILARITY

    name_discount = thresholds.RENAMED_NAME_DISCOUNT * name_overlap(original, new)
    if is_in_scope:
        position_discount = thresholds.RENAMED_POSITION_DISCOUNT * position_overlap(original, new)
        return thresholds.RENAMED_IN_SCOPE_SIMILARITY - position_discount - name_discount
    return thresholds.RENAMED_ELSEWHERE_SIMILARITY - name_discount


def _is_in_old_scope(original: Fingerprint, new: Fingerprint, context: _MatchContext) -> bool:
    """Whether `new` is in the original's scope, or in what that scope has become by a move or a rename."""
    if original.path == new.path and parent_name(original) == parent_name(new):
        return True
    if not _has_similar_scope(original, new):
        return False
    return not context.old_scope_remains or _has_same_named_parent(original, new)


def _has_similar_scope(original: Fingerprint, new: Fingerprint) -> bool:
    return sibling_overlap(original, new) >= thresholds.SIMILAR_SCOPE_OVERLAP


def _has_same_named_parent(original: Fingerprint, new: Fingerprint) -> bool:
    """Whether both are members of something, and of something with the same name."""
    parent = parent_name(original)
    return parent != "" and parent == parent_name(new)


def _is_name_common(original: Fingerprint, before: Sequence[Fingerprint]) -> bool:
    return any(name_of(old) == name_of(original) and old.symbol != original.symbol for old in before)


# Steps 3 and 4: rivals and the margin.


def _choose_candidate(
    original: Fingerprint, candidates: list[Fingerprint], rivals: list[Fingerprint], appeared: CandidateIndex
) -> Fingerprint | None:
    """Return the candidate that clearly leads those that no rival claims, if there is one."""
    scored = sorted(((match_score(original, new), new) for new in candidates), key=lambda pair: -pair[0])
    scored = scored[: thresholds.MAX_CANDIDATES]
    unclaimed = [(score, new) for score, new in scored if not _is_claimed(new, score, rivals, appeared)]
    if not unclaimed:
        return None
    best_score, best_unclaimed_score = scored[0][0], unclaimed[0][0]

    leaders = [new for score, new in unclaimed if best_unclaimed_score - score < thresholds.SCORE_MARGIN]
    if len(leaders) > 1:
        leaders = [new for new in leaders if _name_key(new) == _name_key(original)]
    if len(leaders) != 1:
        return None

    if leaders[0].path != original.path and any(_could_be_renamed_in_place(original, new) for _, new in unclaimed):
        return None

    # If a rival took a clearly better match, then code alone is too little evidence for what it left over.
    is_second_choice = best_score - best_unclaimed_score >= thresholds.SCORE_MARGIN
    if is_second_choice and _shares_only_code(original, leaders[0]):
        return None
    return leaders[0]


def _is_claimed(new: Fingerprint, score: float, rivals: list[Fingerprint], appeared: CandidateIndex) -> bool:
    """Whether a rival matches `new` about as well as the original's `score`, and has no clearly better match."""
    return any(
        has_compatible_kind(rival, new)
        and scores_above(rival, new, score - thresholds.SCORE_MARGIN)
        and not appeared.has_better_match(rival, new)
        for rival in rivals
    )


def _shares_only_code(original: Fingerprint, new: Fingerprint) -> bool:
    return not (has_same_name(original, new) or original.path == new.path or _has_similar_scope(original, new))


# Step 5: copies.


def _is_in_copied_file(
    original: Fingerprint, new: Fingerprint, appeared: list[Fingerprint], now: Sequence[Fingerprint]
) -> bool:
    """Whether `new` came with copies of the symbols that stay in the original's file, as in a backup of that file."""
    if new.path == original.path:
        return False
    staying = {
        (name_of(other), other.body_hashes) for other in now if other.path == original.path and not is_tiny(other)
    }
    copied = staying & {(name_of(other), other.body_hashes) for other in appeared if other.path == new.path}
    return bool(copied) and len(copied) >= thresholds.COPIED_FILE_SHARE * len(staying)


def _is_in_one_of_two_copies(chosen: Fingerprint, candidates: list[Fingerprint], appeared: list[Fingerprint]) -> bool:
    """Whether another candidate came with the same neighbours in another file. Either file may be the backup."""

    def arrivals(path: str) -> set[Hashable]:
        return {(new.symbol, new.body_hashes) for new in appeared if new.path == path and not is_tiny(new)}

    neighbours = arrivals(chosen.path) - {(chosen.symbol, chosen.body_hashes)}
    return bool(neighbours) and any(
        len(neighbours & arrivals(path)) >= thresholds.COPIED_FILE_SHARE * len(neighbours)
        for path in {new.path for new in candidates} - {chosen.path}
    )


def _could_be_renamed_in_place(original: Fingerprint, new: Fingerprint) -> bool:
    return _scope_key(new) == _scope_key(original) and position_overlap(original, new) > 0
