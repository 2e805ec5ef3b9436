"""The terms that a note is found by, and the other signals that decide its rank."""

import math
import re
from collections.abc import Iterator
from datetime import datetime

from postil.protocol.patterns import lazy_pattern
from postil.protocol.settings import NoteSettings
from postil.protocol.stored.notes import Note
from postil.ranking.query import Query, Term
from postil.ranking.recency import credible_date
from postil.ranking.texts import weigh_terms
from postil.ranking.words import split_identifier, stem

# What a term weighs, by the field of the note that holds it.
_FILE_WEIGHT = 5.0
_SYMBOL_WEIGHT = 4.0
_TAG_WEIGHT = 3.0
TITLE_WEIGHT = 2.0  # also the symptoms
_FAILURE_WEIGHT = 1.5  # failed attempts, constraints, and the single words in anchors' names
_BODY_WEIGHT = 1.0

_HALF_LIFE_DAYS = 90
_MANY_READS = 20
_PRIORITY_STEP = 0.03
_PATH = lazy_pattern(
    r"(?<![\w@.-])(?:[\w@.-]+(?:[/\\][\w@.-]+)*\.\w+|[\w@.-]+(?:/[\w@.-]+)+|\b[A-Z][a-z]+file\b)", re.ASCII
)


def note_weights(note: Note) -> dict[str, float]:
    """Map each term of a note to the weight of the heaviest field that holds it."""
    weights = weigh_terms(_weighted_fields(note))
    for anchor in note.anchors:
        if anchor.symbol and (words := split_identifier(anchor.symbol.rpartition(".")[2])):
            weights[stem("".join(words))] = _SYMBOL_WEIGHT
        if anchor.path:
            weights |= dict.fromkeys(_path_terms(anchor.path), _FILE_WEIGHT)
    return weights


def note_terms(query: Query) -> list[Term]:
    """Return the terms to search notes by: the query's own, and those of each file that it names."""
    files = [Term(file, 1.0, is_literal=False, is_identifier=True) for file in file_terms(query.text[:1000])]
    return [*query.terms, *files]


def file_terms(text: str) -> list[str]:
    """Return the terms of the files that a text names."""
    return list(dict.fromkeys(term for path in _PATH.findall(text) for term in _path_terms(path)))


def score_note(note: Note, match: float, reads: int, now: datetime, settings: NoteSettings) -> float:
    """Score a note from 0 to about 1 by its words, recency, use and priority.

    `match` is the note's word score over the best note's.
    """
    recency = 0.5 ** (max((now - credible_date(note.updated_at, now)).days, 0) / _HALF_LIFE_DAYS)
    use = min(math.log1p(reads + note.reinforced) / math.log1p(_MANY_READS), 1)
    blend = settings.match_weight * match + settings.recency_weight * recency + settings.reads_weight * use
    total = settings.match_weight + settings.recency_weight + settings.reads_weight
    return float(blend / total + note.priority * _PRIORITY_STEP)


def _weighted_fields(note: Note) -> Iterator[tuple[float, str]]:
    evidence = note.evidence
    yield TITLE_WEIGHT, " ".join([note.title, *evidence.symptoms])
    yield _TAG_WEIGHT, " ".join(note.tags)
    yield _BODY_WEIGHT, " ".join([note.body, *note.steps, *evidence.changes, evidence.verification])
    yield _FAILURE_WEIGHT, " ".join(evidence.constraints)
    for attempt in evidence.attempts:
        yield _FAILURE_WEIGHT if attempt.outcome == "failed" else _BODY_WEIGHT, f"{attempt.action} {attempt.why}"
    yield _BODY_WEIGHT, " ".join([*(f.statement for f in evidence.facts), *(h.statement for h in evidence.hypotheses)])
    for anchor in note.anchors:
        yield _FAILURE_WEIGHT, f"{anchor.symbol or ''} {(anchor.path or '').rpartition('/')[2].partition('.')[0]}"


def _path_terms(path: str) -> list[str]:
    """Return a term for a file's name, and one with its folder too, which tells one `index.ts` from another.

    Both start with a slash, which no word holds.
    """
    names = re.split(r"[/\\]", path.lower())
    return ["/" + "/".join(names[-count:]) for count in (1, 2)]
