"""The first results for a distinctive name: the entries that have it, then a few places that use it.

The answer is known, so the whole index is not ranked for it. That would mostly add entries that share a common word.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from postil.memory.features.search.ranked import RankedResult, load_results
from postil.protocol.extracted.records import Role
from postil.ranking import weights
from postil.ranking.index import packing
from postil.ranking.index.files import Holder, role_weights
from postil.ranking.index.occurrences import Occurrence, find_occurrences
from postil.ranking.index.ordering import NameScore, Scored
from postil.ranking.query import Query
from postil.ranking.words import STOP_WORDS, stem, term_id, words_of
from postil.store.index.reader import File, Reader

_MAX_OTHERS = 3
_MAX_FILES_SEARCHED = 4
"""For the whole name, and as many again for its words."""
_MAX_RARE_FILES = 16
"""A word that more files hold says too little about the name."""
_IMPACT_WEIGHT = weights.FEATURES["file words"] / packing.IMPACT_MASK


class _Place(NamedTuple):
    """Where the name stands, and its impact in that file."""

    file: File
    impact: int
    occurrence: Occurrence


def rank_around_name(
    reader: Reader,
    query: Query,
    name: str,
    namesakes: Sequence[NameScore],
    roles: frozenset[Role],
    count: int,
    *,
    loose_lines: bool,
) -> list[RankedResult]:
    """Return the best `count` of the namesakes and of up to three other places.

    Those are uses of `name` in different files, or else lines that have all of its words.
    """
    words = words_of(name)
    whole_name = term_id(stem("".join(words)))
    holders = reader.holders_of(whole_name)
    impacts = {holder.file: holder.impact for holder in holders}
    by_role: list[float] = role_weights(query.asks_for).tolist()

    files = reader.files([file for file, _, _ in namesakes])
    scored = [
        _score(position, _Place(file, impacts.get(file.id, 0), Occurrence(number, [], True)), by_role, parts)
        for position, (file, (_, number, parts)) in enumerate(zip(files, namesakes, strict=True))
    ]
    taken = {(file, number) for file, number, _ in namesakes}
    searches = (
        (term_ids, holder)
        for term_ids, candidates in _list_searches(reader, words, whole_name, holders)
        for holder in _choose_files(candidates, roles, by_role)
    )
    for term_ids, holder in searches:
        if place := _find_best_place(reader, holder, term_ids, taken, loose_lines):
            scored.append(_score(len(files), place, by_role, {}))
            files.append(place.file)
            taken.add((holder.file, place.occurrence.number))
            if len(scored) == len(namesakes) + _MAX_OTHERS:
                break
    return load_results(reader, files, sorted(scored, key=lambda each: -each.score)[:count])


def _list_searches(
    reader: Reader, words: list[str], whole_name: int, holders: list[Holder]
) -> Iterator[tuple[list[int], list[Holder]]]:
    """Yield the terms to look for, with the files to look in: the whole name, and then its words if one is rare."""
    yield [whole_name], holders
    word_ids = {term_id(stem(word)) for word in words if word not in STOP_WORDS} - {whole_name}
    by_rarity = sorted((reader.count_holders(id), id) for id in word_ids)
    if by_rarity and by_rarity[0][0] <= _MAX_RARE_FILES:
        yield [id for _, id in by_rarity], reader.holders_of(by_rarity[0][1])


def _choose_files(holders: list[Holder], roles: frozenset[Role], by_role: list[float]) -> list[Holder]:
    """Choose the best few files of these roles. Ties go by path, so the order of indexing does not matter."""
    allowed = [holder for holder in holders if holder.role in roles]
    allowed.sort(key=lambda holder: (-by_role[holder.role] - _IMPACT_WEIGHT * holder.impact, holder.path_hash))
    return allowed[:_MAX_FILES_SEARCHED]


def _find_best_place(
    reader: Reader, holder: Holder, term_ids: list[int], taken: set[tuple[int, int]], loose_lines: bool
) -> _Place | None:
    """Find the entry of a file that has the terms most often. A line outside any entry is often a mere import."""
    (file,), (positions,) = reader.files([holder.file]), reader.positions([holder.file])
    found = [each for each in find_occurrences(term_ids, positions) if (file.id, each.number) not in taken]
    in_entries = [each for each in found if each.number < file.entry_count]
    if in_entries or not loose_lines:
        found = in_entries
    if not found:
        return None
    return _Place(file, holder.impact, max(found, key=lambda each: (each.is_in_name, len(each.lines))))


def _score(position: int, place: _Place, by_role: list[float], name_parts: dict[str, float]) -> Scored:
    """Score a place by those features of the full ranking that are known. `position` is its file's, in the results."""
    file, impact, occurrence = place
    stretch = occurrence.number - file.entry_count
    line = stretch * packing.STRETCH_LINES + occurrence.lines[0] + 1 if stretch >= 0 else 0
    parts = {"file words": _IMPACT_WEIGHT * impact, "role": by_role[file.role], **name_parts}
    parts["best line"] = weights.FEATURES["best line"]
    if occurrence.is_in_name:
        parts["entry name"] = weights.FEATURES["entry name"]
    if line:
        parts["outside any symbol"] = weights.FEATURES["outside any symbol"]
    return Scored(0, position, occurrence.number, line, sum(parts.values()), parts, occurrence.lines)
