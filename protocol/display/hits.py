"""Formatting search hits as the compact text that a model reads."""

from collections.abc import Sequence
from textwrap import dedent

from msgspec import UNSET
from msgspec.structs import replace

from postil.protocol.display.code import shorten_name
from postil.protocol.display.commits import HITS_HEADING, commit_hit_lines
from postil.protocol.display.notes import anchor_line, format_labels
from postil.protocol.display.session_records import record_headline, record_parts
from postil.protocol.display.tasks import task_headline
from postil.protocol.extracted.entries import WORD_EXTENSIONS
from postil.protocol.methods.search import (
    CodeHit,
    CommitHit,
    DocHit,
    DocLink,
    FileHit,
    Hit,
    NoteHit,
    PageHit,
    SessionHit,
    SymbolHit,
    TaskHit,
)
from postil.protocol.text import clip, fit_lines, format_count, one_line, without_hidden

_DETAIL_CHARS = 160
_BODY_CHARS = 500
_SHORT_BODY_CHARS = 100
_RULE_CHARS = 4000
_SIGNATURE_CHARS = 400
_SHORT_SIGNATURE_CHARS = 120
_DETAILED_HITS = 3
_MAX_LINKS = 3
_DECORATION = " /*#-\"'{:;,"
"""What a line has around it that a signature or a doc comment is shown without."""


def format_hits(hits: Sequence[Hit], remarks: Sequence[str], offset: int, budget: int) -> str:
    """Format the hits that fit in `budget` characters, then the remarks. The text says how to ask for the rest.

    A symbol that has its source with it is shown whole, in place of the hits in files that have other names.
    """
    heading = [HITS_HEADING] if hits and isinstance(hits[0], CommitHit) else []
    room = budget - sum(len(line) + 1 for line in [*heading, *remarks])
    kept, count_line = keep_named(hits, offset)
    if any(map(_has_source, kept)):
        text = "\n".join(filter(None, [*("\n  ".join(hit_lines(hit, shows_source=True)) for hit in kept), count_line]))
        if len(text) <= room:
            return "\n".join([text, *remarks])

    def left_out(count: int) -> str:
        return f"({format_count(count, 'more hit')} left out for length; ask with offset={offset + len(hits) - count}.)"

    blocks = [clip("\n  ".join(hit_lines(hit)), room - 100) for hit in abridge_later(hits)]
    return "\n".join([*heading, fit_lines(blocks, room, left_out)[0] or "Nothing found.", *remarks])


def keep_named(hits: Sequence[Hit], offset: int) -> tuple[list[Hit], str]:
    """If a symbol has its source with it, keep it, its namesakes, the notes and the pages, and count the other hits."""
    named = next((hit for hit in hits if isinstance(hit, SymbolHit) and hit.source), None)
    if not named:
        return list(hits), ""
    kept, passed_over = [], []
    for number, hit in enumerate(hits, offset):
        if isinstance(hit, CodeHit | DocHit) or (isinstance(hit, SymbolHit) and hit.name != named.name):
            passed_over.append(number)
        else:
            kept.append(hit)
    if not passed_over:
        return kept, ""
    others = format_count(len(passed_over), "other hit")
    return kept, f"({others}: ask with offset={max(passed_over[0], 1)}. read_code lists its callers.)"


def abridge_later(hits: Sequence[Hit]) -> list[Hit]:
    """Keep the first few hits whole, and of the others only what tells whether they are worth reading."""
    return [*hits[:_DETAILED_HITS], *map(_abridge, hits[_DETAILED_HITS:])]


def hit_headline(hit: Hit) -> str:
    """Format a hit as one short line."""
    return hit_lines(_abridge(hit))[0]


def hit_lines(hit: Hit, *, shows_source: bool = False) -> list[str]:
    """Format one hit: a line that begins with where it is, then its details."""
    if shows_source and isinstance(hit, SymbolHit) and hit.source:
        headline, *details = hit_lines(replace(hit, doc="", match=UNSET))
        return [headline, *_number_source(hit), *details]
    if isinstance(hit, NoteHit):
        lines = _note_hit_lines(hit)
    elif isinstance(hit, TaskHit):
        lines = [task_headline(hit), ", ".join(file.path for file in hit.files[:5])]
    elif isinstance(hit, SessionHit):
        parts = record_parts(hit.record, request_chars=_DETAIL_CHARS, file_count=5, answer_chars=_BODY_CHARS // 2)
        lines = [record_headline(hit.record), *parts]
    elif isinstance(hit, CommitHit):
        lines = commit_hit_lines(hit)
    elif isinstance(hit, PageHit):
        lines = _page_hit_lines(hit)
    elif isinstance(hit, SymbolHit):
        lines = _symbol_hit_lines(hit)
    elif isinstance(hit, DocHit):
        lines = _doc_hit_lines(hit)
    else:
        assert isinstance(hit, FileHit)
        lines = [f"{hit.citation} {hit.title}"]
    if isinstance(hit, SymbolHit | DocHit):
        lines.insert(2, _format_match(hit, lines[:2]))
    if isinstance(hit, FileHit) and hit.cell:
        lines[0] += f" (cell {hit.cell})"
    if hit.why:
        lines.append("why: " + ", ".join(f"{name} {part:+g}" for name, part in hit.why.items()))
    return [one_line(line) for line in lines if line]


def _abridge(hit: Hit) -> Hit:
    if isinstance(hit, SymbolHit):
        name, signature = shorten_name(hit.path, hit.qualified_name), clip(hit.signature, _SHORT_SIGNATURE_CHARS)
        return replace(hit, qualified_name=name, signature=signature, doc="", docs=[])
    if isinstance(hit, DocHit):
        return replace(hit, summary="" if hit.match else hit.summary, symbols=[])
    if isinstance(hit, CommitHit):
        return replace(hit, body=one_line(hit.body, _SHORT_BODY_CHARS))
    return hit


def _has_source(hit: Hit) -> bool:
    return isinstance(hit, SymbolHit) and bool(hit.source)


def _number_source(hit: SymbolHit) -> list[str]:
    lines = without_hidden(dedent(hit.source or "")).split("\n")
    return [f"{number}: {line}".rstrip() for number, line in enumerate(lines, hit.end_line - len(lines) + 1)]


def _format_match(hit: SymbolHit | DocHit, shown: list[str]) -> str:
    """Format the line that matched, unless the signature, the doc comment or the summary has shown it."""
    if not hit.match or (hit.match.line == hit.line and (isinstance(hit, SymbolHit) or hit.title in hit.match.text)):
        return ""
    if one_line(hit.match.text).strip(_DECORATION) in " ".join(shown):
        return ""
    return f"match: {hit.match.text}" if isinstance(hit, DocHit) and hit.page else f"{hit.match.line}: {hit.match.text}"


def _note_hit_lines(hit: NoteHit) -> list[str]:
    prefix = f"{hit.id} [{format_labels(hit, hit.expired)}]"
    if hit.rule:
        lines = [f"{prefix} {one_line(hit.body, _RULE_CHARS)}"]
    else:
        lines = [f"{prefix} {hit.title}", one_line(hit.body, _BODY_CHARS)]
    lines += [f"failed: {one_line(attempt, _DETAIL_CHARS)}" for attempt in hit.failed_attempts[:3]]
    lines += map(anchor_line, hit.anchors[:5])
    return lines


def _page_hit_lines(hit: PageHit) -> list[str]:
    origin = {"source": hit.source, "added": hit.added, "confidence": hit.confidence}
    return [
        f"[{hit.scope} page] {hit.citation} § {hit.title}",
        hit.summary,
        "; ".join(f"{name}: {value}" for name, value in origin.items() if value),
    ]


def _symbol_hit_lines(hit: SymbolHit) -> list[str]:
    first = f"{hit.citation}{_format_range_end(hit)} {clip(hit.signature, _SIGNATURE_CHARS)}"
    if owner := hit.qualified_name.removesuffix(hit.name).rpartition(".")[0]:  # A name may hold dots.
        first += f" (in {owner})"
    lines = [first, one_line(hit.doc, _DETAIL_CHARS)]
    if hit.docs:
        lines.append("docs: " + "; ".join(f"{_cite_section(link)} {link.title}" for link in hit.docs[:_MAX_LINKS]))
    for note in hit.notes[:5]:
        warning = " (its code has changed since)" if note.state == "changed" else ""
        lines.append(f"note {note.id}{warning}: {one_line(note.title, _DETAIL_CHARS)}")
    return lines


def _doc_hit_lines(hit: DocHit) -> list[str]:
    lines = [f"{_cite_section(hit)}{'' if hit.page else _format_range_end(hit)} § {hit.title}", hit.summary]
    if hit.symbols:
        lines.append("symbols: " + "; ".join(f"{link.name} {link.path}:{link.line}" for link in hit.symbols))
    return lines


def _format_range_end(hit: FileHit) -> str:
    return f"-{hit.end_line}" if hit.end_line > hit.line else ""


def _cite_section(section: DocHit | DocLink) -> str:
    if section.page:
        return f"{section.path} page {section.page}"
    if section.path.rpartition(".")[2].lower() in WORD_EXTENSIONS:
        return f"{section.path} paragraph {section.line}"
    return f"{section.path}:{section.line}"
