"""Finding the session records that bear on a request, or on the code that was just read."""

from collections import defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING

from postil.memory.request import Request
from postil.protocol.stored.session_records import SessionRecord
from postil.ranking.learning import requests

if TYPE_CHECKING:
    from postil.store.learned.session_records import SessionRecordStore

_MAX_CANDIDATES = 3
_MAX_RECORDS_FOR_FILE = 10


def find_similar_record(
    request: Request, store: "SessionRecordStore", message: str, excluded: Collection[str]
) -> tuple[SessionRecord, str] | None:
    """Return the record with the request most like a message, and that request, if any is like enough."""
    terms = requests.request_terms(message)
    if len(terms) < requests.MIN_SHARED_TERMS:
        return None
    counts = store.count_asked_with(terms, requests.COMMON_COUNT)
    rare_terms = [term for term, count in counts.items() if 0 < count < requests.COMMON_COUNT]
    scores: dict[str, float] = defaultdict(float)
    for term, id in store.find_asked_with(rare_terms):
        scores[id] += requests.weigh_term(term, counts[term])

    def count_terms(wanted: Collection[str]) -> dict[str, int]:
        counts.update(store.count_asked_with(set(wanted) - counts.keys(), requests.COMMON_COUNT))
        return counts

    best, best_likeness = None, requests.MIN_LIKENESS
    for id in sorted(scores, key=scores.__getitem__, reverse=True)[:_MAX_CANDIDATES]:
        record = store.get(id, request.learned_since)
        if record is None or record.session == request.top_session:
            continue
        for text in record.requests:
            if (likeness := requests.measure_likeness(message, text, count_terms)) > best_likeness:
                best, best_likeness = (record, text), likeness
    return best if best and best[0].id not in excluded else None


def find_last_changes(
    request: Request, store: "SessionRecordStore", path: str, lines: tuple[int, int | None] = (1, None)
) -> list[tuple[SessionRecord, list[str]]]:
    """Return the sessions that last changed the symbols in these lines, the latest first, each with its symbols.

    A symbol counts only while it is exactly as the session left it, so another's edit is never put down to it.
    """
    from postil.memory.workspace.line_hashes import find_marked_lines

    records = store.find_with_symbols_in(path, request.learned_since, _MAX_RECORDS_FOR_FILE)
    source = request.snapshot.source_if_readable(path) if records else None
    if source is None:
        return []
    symbols = [next(file.symbols for file in record.files if file.path == path) for record in records]
    places = find_marked_lines(source, {mark for marks in symbols for mark in marks.values()})
    first, last = lines
    unclaimed = {mark for mark, (start, end) in places.items() if first <= end and start <= (last or start)}
    changes = []
    for record, marks in zip(records, symbols, strict=True):
        if names := [name for name, mark in marks.items() if mark in unclaimed]:
            changes.append((record, names))
            unclaimed.difference_update(marks.values())
    return changes
