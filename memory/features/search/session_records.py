"""Searching and listing the session records."""

from collections.abc import Sequence

from postil.memory.features.search.intent import Search
from postil.protocol.methods.search import Hit, SessionHit
from postil.protocol.stored.session_records import SessionRecord
from postil.protocol.text import one_line
from postil.ranking.texts import TextIndex, scale_scores

_TITLE_CHARS = 120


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


def _build_hit(record: SessionRecord, score: int) -> SessionHit:
    title = one_line(record.requests[0] if record.requests else record.answer, _TITLE_CHARS)
    return SessionHit(title=title or record.id, score=score, id=record.id, record=record)
