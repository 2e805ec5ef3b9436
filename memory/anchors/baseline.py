"""Records code as it is now, with all that will be needed to find it again."""

import os
import zlib

from msgspec.structs import replace

from postil.memory.anchors.matching.affinity import resembles
from postil.memory.anchors.matching.prefilter import clues_of, prefiltered
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.memory.workspace.symbols import ParsedSymbol, name_of, pack, similarity, text_hash
from postil.protocol.secrets import redact
from postil.protocol.stored.anchors import Anchor, Baseline, Fingerprint

NEIGHBOURS_AT_LEAST = 12
"""A baseline with fewer lists its whole file."""
SIMILAR_FILE = 0.5

_MAX_NEIGHBOURS = 64
_MAX_TEXT_CHARS = 20_000
_MAX_LOOKALIKES = 24
_LOOKALIKES_WITH_TOKENS = 3
_MAX_FILES_PARSED = 40
_MAX_PATHS = 64


def symbol_anchor(snapshot: Snapshot, source: Source, parsed: ParsedSymbol) -> Anchor:
    own, status = parsed.fingerprint, snapshot.history.status
    text = shown_text(source, parsed)
    baseline = _light_baseline(snapshot, source, parsed, text, _MAX_NEIGHBOURS)
    unrecorded = (path for path in snapshot.differing_from(baseline.commit) if path != source.path)
    paths = prefiltered(snapshot.scan_code(unrecorded), own, baseline.clues.split())
    others = [other for path in (source.path, *paths[:_MAX_FILES_PARSED]) for _, other in snapshot.symbols_in(path)]
    lookalikes = sorted(
        (other for other in others if other is not own and resembles(own, other)),
        key=lambda other: ((other.path, other.symbol) != (own.path, own.symbol), -similarity(own, other)),
    )
    overloads = sum((other.path, other.symbol) == (own.path, own.symbol) for other in lookalikes)
    edited = status.edited if status else []
    is_in_git = baseline.commit and status and source.path not in (*edited, *status.untracked)
    kept = [
        _bare(other) if rank >= _LOOKALIKES_WITH_TOKENS or (is_in_git and other.path == own.path) else other
        for rank, other in enumerate(lookalikes[: max(_MAX_LOOKALIKES, overloads)])
    ]
    baseline = replace(
        baseline,
        text=zlib.compress(text.encode(errors="replace"), wbits=-15),
        lookalikes=tuple(kept),
        crowded=len(paths) > _MAX_FILES_PARSED or any(_is_close(own, other) for other in lookalikes[len(kept) :]),
        edited_paths=pack(map(text_hash, edited[:_MAX_PATHS])),
    )
    return Anchor(source.path, own.symbol, baseline)


def light_anchor(snapshot: Snapshot, source: Source, parsed: ParsedSymbol) -> Anchor:
    """It keeps no text, and of its look-alikes only those in its file that share its name or its code."""
    baseline = _light_baseline(snapshot, source, parsed, shown_text(source, parsed), NEIGHBOURS_AT_LEAST)
    return Anchor(source.path, parsed.fingerprint.symbol, baseline)


def file_anchor(snapshot: Snapshot, path: str) -> Anchor:
    commit, committed_at = snapshot.history.head
    baseline = Baseline(commit, committed_at, is_folder=snapshot.is_folder(path))
    if source := snapshot.readable(path):
        status, extension = snapshot.history.status, os.path.splitext(path)[1]
        unrecorded = [*status.edited, *status.untracked] if commit and status else snapshot.files
        others = snapshot.scan(other for other in unrecorded if other != path and other.endswith(extension))
        similar = [other.path for other in others if other.likeness(source.line_sample) >= SIMILAR_FILE]
        baseline = replace(
            baseline,
            file_digest=source.digest,
            line_sample=pack(source.line_sample),
            similar_files=tuple(similar[:_MAX_PATHS]),
            crowded=len(similar) > _MAX_PATHS,
        )
    return Anchor(path, None, baseline)


def shown_text(source: Source, parsed: ParsedSymbol) -> str:
    return redact(source.text_of(parsed.symbol))[:_MAX_TEXT_CHARS]


def stored_text(baseline: Baseline) -> str:
    try:
        return zlib.decompressobj(wbits=-15).decompress(baseline.text, 4 * _MAX_TEXT_CHARS).decode(errors="replace")
    except zlib.error:
        return ""


def _light_baseline(
    snapshot: Snapshot, source: Source, parsed: ParsedSymbol, text: str, max_neighbours: int
) -> Baseline:
    symbol, own = parsed
    others = [other for other in snapshot.parse(source) if other.fingerprint is not own]
    nearest = sorted(others, key=lambda other: abs(other.symbol.line - symbol.line))[:max_neighbours]
    twins = [other for _, other in others if other.symbol == own.symbol or other.body_hashes == own.body_hashes]
    twins.sort(key=lambda other: other.symbol != own.symbol)
    commit, committed_at = snapshot.history.head
    return Baseline(
        commit,
        committed_at,
        source.digest,
        fingerprint=own,
        line=symbol.line,
        end_line=symbol.end_line,
        signature=redact(symbol.signature),
        clues=" ".join(clues_of(own, text)),
        neighbours=pack(text_hash(other.fingerprint.symbol) for other in nearest),
        lookalikes=tuple(map(_bare, twins[:_MAX_LOOKALIKES])),
    )


def _bare(fingerprint: Fingerprint) -> Fingerprint:
    return replace(fingerprint, tokens=b"", siblings=fingerprint.siblings[:4])


def _is_close(own: Fingerprint, other: Fingerprint) -> bool:
    return other.path != own.path and (name_of(other) == name_of(own) or similarity(own, other) >= 0.7)
