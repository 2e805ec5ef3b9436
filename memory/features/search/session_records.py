"""Searching and listing the session records."""

from collections.abc import Sequence
from contextlib import suppress

from postil.memory.features.search.intent import Search
from postil.protocol.display.session_records import quote
from postil.protocol.errors import PostilError
from postil.protocol.methods.search import Hit, SessionHit
from postil.protocol.stored.session_records import SessionRecord
from postil.protocol.text import one_line
from postil.ranking.texts import TextIndex, scale_scores

_TITLE_CHARS = 120
_MAX_POINTING_TERMS = 12


def find_session_hits(search: Search) -> Sequence[Hit]:
    """Return the records that match the query, the best first, or a page of all of them, the latest first."""
    request = search.request
    store, since = request.session_records, request.learned_since
    if not request.settings.learning.enabled:
        search.remarks.append("Sessions are not being recorded: `learning.enabled` is off.")
    if search.is_listing:
        search.total = store.count(since) if store else 0
        records = store.find(since, search.limit, search.params.offset) if store else []
        return [_build_hit(record, 100) for record in records]
    if store is None:
        return []
    index = TextIndex()
    for id, weights in store.weigh_terms([term.text for term in search.query.terms], since).items():
        index.put(id, weights)
    scores = scale_scores(index.search(search.query.terms, search.count, lambda _: True))
    found = [(store.get(id, since), score) for id, score in scores.items()]
    return [_build_hit(record, max(1, round(100 * score))) for record, score in found if record]


def point_to_session(search: Search) -> list[str]:
    """Return a line that names the latest session with all of the query's words. As hits, they would crowd out code."""
    request = search.request
    terms = [term.text for term in search.query.terms if term.is_literal]
    with suppress(PostilError):
        if 0 < len(terms) <= _MAX_POINTING_TERMS and (store := request.session_records):
            for record in store.find_with_all(terms, request.learned_since, 2):
                if record.session != request.top_session:
                    return [f"Earlier session {record.id} matches too: {quote(_find_title(record), 80)}"]
    return []


def _find_title(record: SessionRecord) -> str:
    return one_line(record.requests[0] if record.requests else record.answer, _TITLE_CHARS) or record.id


def _build_hit(record: SessionRecord, score: int) -> SessionHit:
    return SessionHit(title=_find_title(record), score=score, id=record.id, record=record)
