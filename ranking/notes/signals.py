"""What a note is found by, and what else decides its place."""

import math
import re
from collections.abc import Iterator
from datetime import datetime

from postil.protocol.patterns import lazy_pattern
from postil.protocol.settings import NoteSettings
from postil.protocol.stored.notes import Note
from postil.ranking.query import Query, Term
from postil.ranking.texts import weigh
from postil.ranking.words import split_identifier, stem

FILE, SYMBOL, TAG, PROBLEM, FAILURE, OTHER = 5.0, 4.0, 3.0, 2.0, 1.5, 1.0
_HALF_LIFE_DAYS = 90
_MANY_READS = 20
_PRIORITY_STEP = 0.03
_PATH = lazy_pattern(
    r"(?<![\w@.-])(?:[\w@.-]+(?:[/\\][\w@.-]+)*\.\w+|[\w@.-]+(?:/[\w@.-]+)+|\b[A-Z][a-z]+file\b)", re.ASCII
)


def note_weights(note: Note) -> dict[str, float]:
    weights = weigh(_fields(note))
    for anchor in note.anchors:
        if anchor.symbol and (words := split_identifier(anchor.symbol.rpartition(".")[2])):
            weights[stem("".join(words))] = SYMBOL
        if anchor.path:
            weights |= dict.fromkeys(_file_terms(anchor.path), FILE)
    return weights


def note_terms(query: Query) -> list[Term]:
    """The query's terms, and one for each file that it names."""
    return [*query.terms, *(Term(file, 1.0, own=False, identifier=True) for file in file_terms(query.text[:1000]))]


def file_terms(text: str) -> list[str]:
    """The terms of the files that a text names."""
    return list(dict.fromkeys(term for path in _PATH.findall(text) for term in _file_terms(path)))


def standing(note: Note, match: float, reads: int, now: datetime, settings: NoteSettings) -> float:
    """From 0 to about 1. `match` is the note's word score over the best note's."""
    recency = 0.5 ** (max((now - note.updated_at).days, 0) / _HALF_LIFE_DAYS)
    use = min(math.log1p(reads + note.reinforced) / math.log1p(_MANY_READS), 1)
    blend = settings.match_weight * match + settings.recency_weight * recency + settings.reads_weight * use
    total = settings.match_weight + settings.recency_weight + settings.reads_weight
    return float(blend / total + note.priority * _PRIORITY_STEP)


def _fields(note: Note) -> Iterator[tuple[float, str]]:
    evidence = note.evidence
    yield PROBLEM, " ".join([note.title, *evidence.symptoms])
    yield TAG, " ".join(note.tags)
    yield OTHER, " ".join([note.body, *note.steps, *evidence.changes, evidence.verification])
    yield FAILURE, " ".join(evidence.constraints)
    for attempt in evidence.attempts:
        yield FAILURE if attempt.outcome == "failed" else OTHER, f"{attempt.action} {attempt.why}"
    yield OTHER, " ".join([*(f.statement for f in evidence.facts), *(h.statement for h in evidence.hypotheses)])
    for anchor in note.anchors:
        yield FAILURE, f"{anchor.symbol or ''} {(anchor.path or '').rpartition('/')[2].partition('.')[0]}"


def _file_terms(path: str) -> list[str]:
    """Its name, then with its folder, which tells one `index.ts` from another. No word holds a slash."""
    names = re.split(r"[/\\]", path.lower())
    return ["/" + "/".join(names[-count:]) for count in (1, 2)]
