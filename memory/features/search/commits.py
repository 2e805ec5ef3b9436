"""Searching and listing the commits."""

from collections.abc import Sequence

import numpy as np

from postil.memory.commits.view import CommitView
from postil.memory.features.indexing.history import explain_history_limit, wait_for_history
from postil.memory.features.search.intent import Search
from postil.memory.features.search.variants import NAMED_SCORE
from postil.protocol.methods.search import COMMIT_BODY_CHARS, CommitHit, Hit
from postil.protocol.patterns import lazy_pattern
from postil.protocol.text import clip
from postil.ranking.commits import best_messages, cover_query, score_messages
from postil.ranking.texts import confidence

_COMMIT_ID = lazy_pattern(r"(?:commit +)?`?([0-9a-f]{4,64})`?")
_SURE_ID_CHARS = 7
"""A shorter id may as well be a word or a number, such as `added` or 1234."""
_MAX_FILES = 20


def find_commit_hits(search: Search) -> Sequence[Hit]:
    """Return the commits that the query names or matches, the best first, or a page of all, the latest first."""
    view, remark = wait_for_history(search.request)
    hits = _find_hits(search, view) if view else []
    if remark:
        search.remarks.append(remark)
    elif not hits:
        search.unread = explain_history_limit(search.request, view)
    bodies = search.request.project.commits.bodies([hit.id for hit in hits])
    for hit in hits:
        hit.body = clip(bodies.get(hit.id, ""), COMMIT_BODY_CHARS)
    return hits


def _find_hits(search: Search, view: CommitView) -> list[CommitHit]:
    within = search.query.within
    ages = view.ages_under(within, with_merges=not search.is_listing) if within else range(len(view))
    if search.is_listing:
        search.total = len(ages)
        return [_build_hit(search, view, age, 100) for age in ages[search.params.offset : search.count]]
    prefix = typed[1] if (typed := _COMMIT_ID.fullmatch(search.query.text.lower())) else ""
    named = [age for age in view.ages_with_id(prefix) if age in ages] if prefix else []
    if not (named and len(prefix) >= _SURE_ID_CHARS) and (hits := _match_words(search, view, ages)):
        return hits
    return [_build_hit(search, view, age, NAMED_SCORE) for age in named[: search.count]]


def _match_words(search: Search, view: CommitView, ages: Sequence[int]) -> list[CommitHit]:
    """Find the best of these commits among those whose messages hold enough of the query."""
    coverage, scores = cover_query(view.postings, search.query.terms), np.zeros(len(view))
    scores[ages] = (score_messages(view.postings, search.query.terms) * (coverage > 0))[ages]
    hits, best = [], best_messages(scores, search.count)
    for age in best:
        score = confidence(coverage[best[0]]) * scores[age] / scores[best[0]]
        hits.append(hit := _build_hit(search, view, age, max(1, round(100 * score))))
        if search.params.explain:
            hit.why = {"words": round(float(scores[age]), 2), "share of the query": round(float(coverage[age]), 2)}
    return hits


def _build_hit(search: Search, view: CommitView, age: int, score: int) -> CommitHit:
    """Describe a commit, without its body. The files that the search is narrowed to come first."""
    commit = view.commit(age)
    folders = tuple(f"{place}/" for place in search.query.within)
    return CommitHit(
        title=commit.subject,
        score=score,
        id=commit.id,
        date=commit.date,
        files=sorted(commit.paths, key=lambda path: not f"{path}/".startswith(folders))[:_MAX_FILES],
        file_count=commit.file_count,
        reverts=view.reverts(age),
        reverted_by=view.reverted_by(age),
    )
