"""The first results for a distinctive name: the entries that have it, then a few places that use it.

The answer is known, so the whole index is not ranked for it. That would mostly add entries that share a common word.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from postil.memory.features.search.ranked import RankedResult, load_results
from postil.protocol.extracted.records import Role
from postil.ranking import weights
from postil.ranking.index import packing
from postil.ranking.index.files import Holder, role_weights
from postil.ranking.index.ordering import NameScore, Scored
from postil.ranking.index.shared_lines import ChunkLines, find_shared_lines
from postil.ranking.query import Query
from postil.ranking.words import STOP_WORDS, is_cjk, stem, term_id, tokens, words_of
from postil.store.index.reader import File, Reader

MAX_OTHERS = 3
_MAX_RARE_FILES = 16
"""A word that more files hold says too little about the name."""
_IMPACT_WEIGHT = weights.FEATURES["file words"] / packing.IMPACT_MASK


class _Place(NamedTuple):
    """Where the name stands, and its impact in that file."""

    file: File
    impact: int
    chunk: ChunkLines
    repeats: int = 0
    """How many better places its file has."""


def is_one_term(name: str) -> bool:
    """Tell whether the index has a term for this whole name. It has none for `run-tests`, or for one in Chinese."""
    parts = tokens(name)
    return len(parts) == 1 and not is_cjk(parts[0])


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
    """Return the best `count` of the namesakes and of up to `MAX_OTHERS` other places.

    Those are uses of `name`, which must be one term, or else lines that have all of its words.
    """
    words = words_of(name)
    whole_name = term_id(stem("".join(words)))
    holders = reader.holders_of(whole_name)
    impacts = {holder.file: holder.impact for holder in holders}
    by_role: list[float] = role_weights(query.asks_for).tolist()

    files = reader.files([file for file, _, _ in namesakes])
    scored = [
        _score(position, _Place(file, impacts.get(file.id, 0), ChunkLines(number, [], True)), by_role, parts)
        for position, (file, (_, number, parts)) in enumerate(zip(files, namesakes, strict=True))
    ]
    taken = {(file, number) for file, number, _ in namesakes}
    # The files that define the name rank first, and may hold no use of it.
    file_count = len({file for file, _ in taken}) + MAX_OTHERS
    others = (
        place
        for term_ids, candidates in _list_searches(reader, words, whole_name, holders)
        for place in _find_places(
            reader, _rank_files(candidates, roles, by_role)[:file_count], term_ids, taken, loose_lines
        )
    )
    for place in islice(others, MAX_OTHERS):
        scored.append(_score(len(files), place, by_role, {}))
        files.append(place.file)
        taken.add((place.file.id, place.chunk.number))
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


def _rank_files(holders: list[Holder], roles: frozenset[Role], by_role: list[float]) -> list[Holder]:
    """Return the files of these roles, the best first. Ties go by path, so the order of indexing does not matter."""
    allowed = [holder for holder in holders if holder.role in roles]
    allowed.sort(key=lambda holder: (-by_role[holder.role] - _IMPACT_WEIGHT * holder.impact, holder.path_hash))
    return allowed


def _find_places(
    reader: Reader, holders: list[Holder], term_ids: list[int], taken: set[tuple[int, int]], loose_lines: bool
) -> Iterator[_Place]:
    """Yield the place in each file that has the terms most often, and after those the next best ones.

    A line outside any entry is often a mere import, so it counts only in a file that has nothing else.
    """
    next_best = []
    for holder in holders:
        (file,), (positions,) = reader.files([holder.file]), reader.positions([holder.file])
        found = [chunk for chunk in find_shared_lines(term_ids, positions) if (file.id, chunk.number) not in taken]
        in_entries = [chunk for chunk in found if chunk.number < file.entry_count]
        if in_entries or not loose_lines:
            found = in_entries
        found.sort(key=lambda chunk: (not chunk.is_in_name, -len(chunk.lines)))
        places = [_Place(file, holder.impact, chunk, repeats) for repeats, chunk in enumerate(found[:MAX_OTHERS])]
        yield from places[:1]
        next_best += places[1:]
    yield from next_best


def _score(position: int, place: _Place, by_role: list[float], name_parts: dict[str, float]) -> Scored:
    """Score a place by those features of the full ranking that are known. `position` is its file's, in the results."""
    file, impact, chunk, repeats = place
    parts = {"file words": _IMPACT_WEIGHT * impact, "role": by_role[file.role], **name_parts}
    parts["best line"] = weights.FEATURES["best line"]
    if chunk.is_in_name:
        parts["entry name"] = weights.FEATURES["entry name"]
    if repeats:
        parts["same file again"] = repeats * weights.FEATURES["same file again"]
    if line := packing.find_loose_line(chunk.number, file.entry_count, chunk.lines):
        parts["outside any symbol"] = weights.FEATURES["outside any symbol"]
    return Scored(0, position, chunk.number, line, sum(parts.values()), parts, chunk.lines)
