"""Hits as the compact text that a model reads."""

from collections.abc import Sequence

from postil.protocol.display.notes import anchor_line, labels
from postil.protocol.display.tasks import headline
from postil.protocol.methods.search import DocHit, DocLink, FileHit, Hit, NoteHit, PageHit, SymbolHit, TaskHit
from postil.protocol.text import clip, counted, one_line, pack

_DOC_CHARS = 160
_BODY_CHARS = 500
_RULE_CHARS = 4000
_DOUBT = {"changed": " (its code has changed since)"}
_SIGNATURE_CHARS = 400


def render(hits: Sequence[Hit], remarks: Sequence[str], offset: int, budget: int) -> str:
    room = budget - sum(len(remark) + 1 for remark in remarks)

    def left_out(count: int) -> str:
        return f"({counted(count, 'more hit')} left out for length; ask with offset={offset + len(hits) - count}.)"

    blocks = [clip("\n  ".join(hit_lines(hit)), room - 100) for hit in hits]
    return "\n".join([pack(blocks, room, left_out)[0] or "Nothing found.", *remarks])


def hit_lines(hit: Hit) -> list[str]:
    """A line that begins with where the hit is, then its details."""
    if isinstance(hit, NoteHit):
        lines = [
            f"{hit.id} [{labels(hit, hit.expired)}] " + (one_line(hit.body, _RULE_CHARS) if hit.rule else hit.title)
        ]
        lines += [] if hit.rule else [one_line(hit.body, _BODY_CHARS)]
        lines += [f"failed: {one_line(attempt, _DOC_CHARS)}" for attempt in hit.failed_attempts[:3]]
        lines += map(anchor_line, hit.anchors[:5])
    elif isinstance(hit, TaskHit):
        lines = [headline(hit), ", ".join(file.path for file in hit.files[:5])]
    elif isinstance(hit, PageHit):
        origin = {"source": hit.source, "added": hit.added, "confidence": hit.confidence}
        lines = [f"[{hit.scope} page] {hit.citation} § {hit.title}", hit.summary]
        lines.append("; ".join(f"{name}: {value}" for name, value in origin.items() if value))
    elif isinstance(hit, SymbolHit):
        owner = hit.qualified_name.rpartition(".")[0]
        lines = [
            f"{hit.citation} {clip(hit.signature, _SIGNATURE_CHARS)}" + (f" (in {owner})" if owner else ""),
            one_line(hit.doc, _DOC_CHARS),
        ]
        if hit.docs:
            lines.append("docs: " + "; ".join(f"{_where(link)} {link.title}" for link in hit.docs))
        lines += [f"note {n.id}{_DOUBT.get(n.state, '')}: {one_line(n.title, _DOC_CHARS)}" for n in hit.notes[:5]]
    elif isinstance(hit, DocHit):
        lines = [f"{_where(hit)} § {hit.title}", hit.summary]
        if hit.symbols:
            lines.append("symbols: " + "; ".join(f"{link.name} {link.path}:{link.line}" for link in hit.symbols))
    else:
        assert isinstance(hit, FileHit)
        lines = [f"{hit.citation} {hit.title}"]
    if hit.why:
        lines.append("why: " + ", ".join(f"{name} {part:+g}" for name, part in hit.why.items()))
    return [one_line(line) for line in lines if line]


def _where(place: DocHit | DocLink) -> str:
    return f"{place.path} page {place.page}" if place.page else f"{place.path}:{place.line}"
