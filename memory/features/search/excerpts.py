"""What a hit quotes of its file: the line that matched, and the source of a short symbol that the query names."""

from postil.memory.features.search.citations import Citations
from postil.memory.features.search.ranked import RankedResult
from postil.protocol.extracted.entries import Section, Symbol
from postil.protocol.methods.search import Match
from postil.protocol.secrets import mask_lines, redact, secret_kind
from postil.protocol.text import clip
from postil.ranking.index import packing
from postil.ranking.index.lines import LineMatcher
from postil.ranking.query import Query
from postil.store.index.reader import File

_MAX_MATCH_CHARS = 200
_LEAD_CHARS = 60
"""How much of a long line is kept before the word that matched."""
_MARGIN_CHARS = 1000
"""How much is masked on either side of what is kept, so that a credential on the cut is still recognised."""
_MAX_SOURCE_LINES = 40
_MAX_SOURCE_CHARS = 2000
_VALUE_KINDS = ("field", "key")
"""Their signatures say it all, and whoever asks for one wants to see where it is used."""


def find_matches(results: list[RankedResult], matcher: LineMatcher, citations: Citations) -> list[Match]:
    """Quote the best line of each result. Their files must be current."""
    matches = [_find_whole_line(result, matcher, citations) for result in results]
    # One look at them all is much quicker than one at each, and nearly always finds nothing.
    short_lines = [match.text for match in matches if len(match.text) <= _MAX_MATCH_CHARS]
    has_credential = secret_kind("\n".join(short_lines)) is not None
    for match in matches:
        if has_credential or len(match.text) > _MAX_MATCH_CHARS:
            match.text = _mask_and_cut(match.text, matcher)
    return matches


def read_named_source(query: Query, file: File, symbol: Symbol, citations: Citations) -> str | None:
    """Return a symbol's whole lines, if the query is exactly its name and they are few."""
    if symbol.name != query.name or symbol.kind in _VALUE_KINDS or symbol.declared_only:
        return None
    if symbol.end_line - symbol.start_line >= _MAX_SOURCE_LINES:
        return None
    source = citations.read_lines(file, symbol.start_line, symbol.end_line)
    return mask_lines(source) if len(source) <= _MAX_SOURCE_CHARS else None


def _find_whole_line(result: RankedResult, matcher: LineMatcher, citations: Citations) -> Match:
    entry = result.entry
    if isinstance(entry, Section):
        # The lines of a private key are known only by the one above them.
        lines = (mask_lines(entry.text) if "PRIVATE KEY" in entry.text else entry.text).split("\n")
        number = matcher.best_line(lines)
        return Match(min(entry.line + number, entry.end_line), lines[number].strip())
    line = _choose_line(result, entry, matcher, citations) if entry else result.scored.line
    return Match(line, citations.read_lines(result.file, line, line).strip())


def _choose_line(result: RankedResult, symbol: Symbol, matcher: LineMatcher, citations: Citations) -> int:
    """Return a symbol's best line. Of equal lines, that of its name comes first, and its doc comment last."""
    first = symbol.start_line
    if len(result.scored.best_lines) == 1 and symbol.end_line - first < packing.NAME_LINE:
        return first + (result.scored.best_lines[0] + 1 - first) % packing.NAME_LINE
    # A position holds only the low part of its line, which in a very long symbol leaves a few to choose from.
    lines = [
        line
        for low_part in result.scored.best_lines
        for line in range(first + (low_part + 1 - first) % packing.NAME_LINE, symbol.end_line + 1, packing.NAME_LINE)
    ]
    lines.sort(key=lambda line: (line < symbol.line, line))
    if len(lines) > len(result.scored.best_lines):
        texts = dict(enumerate(citations.text_of(result.file).split("\n"), 1))
        return lines[matcher.best_line([texts.get(line, "") for line in lines])]
    return lines[0] if lines else symbol.line


def _mask_and_cut(line: str, matcher: LineMatcher) -> str:
    """Mask a line, and cut a long one down to the part that matched."""
    if len(line) <= _MAX_MATCH_CHARS:
        return clip(redact(line), _MAX_MATCH_CHARS)
    start = max(matcher.find_column(line) - _MARGIN_CHARS, 0)
    masked = redact(line[start : start + 3 * _MARGIN_CHARS])
    column = matcher.find_column(masked)
    if column + _LEAD_CHARS > _MAX_MATCH_CHARS:
        return clip("…" + masked[column - _LEAD_CHARS :], _MAX_MATCH_CHARS)
    return clip("…" + masked if start else masked, _MAX_MATCH_CHARS)
