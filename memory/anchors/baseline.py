"""Builds baselines: records of code as it is now, with all that will be needed to find it again.

git can later supply every file as the baseline's commit holds it. So a baseline looks for look-alikes only in the
anchor's own file and in the files that differ from that commit.
"""

import os
import zlib

from msgspec.structs import replace

from postil.extractors.documents.formats import document_format_of
from postil.memory.anchors.lines.excerpt import cite_lines, pack_excerpt, text_of_lines
from postil.memory.anchors.matching.prefilter import choose_clues, paths_that_may_hold, prefilter_paths
from postil.memory.anchors.matching.scoring import peers_of, resembles
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.memory.workspace.symbols import ParsedSymbol, name_of, pack, similarity, text_hash
from postil.protocol.secrets import redact
from postil.protocol.stored.anchors import Anchor, Baseline, Fingerprint
from postil.ranking import anchor_thresholds as thresholds

MAX_TEXT_CHARS = 20_000
_MAX_TEXT_BYTES = 4 * MAX_TEXT_CHARS
_RAW_DEFLATE = -15
"""zlib's `wbits` for a stream with no header or checksum."""


def build_symbol_anchor(snapshot: Snapshot, source: Source, parsed: ParsedSymbol) -> Anchor:
    """Make an anchor on a symbol, with a full baseline: its text, and its look-alikes in other files too."""
    original, status = parsed.fingerprint, snapshot.history.status
    text = redacted_text(source, parsed)
    baseline = _build_light_baseline(snapshot, source, parsed, text, thresholds.MAX_NEIGHBOURS)

    uncommitted = (
        path for path in paths_that_may_hold(original, snapshot.differing_from(baseline.commit)) if path != source.path
    )
    likely_paths = prefilter_paths(snapshot.scan_code(uncommitted), original, baseline.clues.split())
    lookalikes = _find_lookalikes(snapshot, original, [source.path, *likely_paths[: thresholds.MAX_BASELINE_FILES]])

    edited = status.edited if status else []
    is_committed = bool(baseline.commit and status and source.path not in (*edited, *status.untracked))
    kept = _trim_lookalikes(original, lookalikes, is_committed=is_committed)
    has_unparsed_files = len(likely_paths) > thresholds.MAX_BASELINE_FILES
    baseline = replace(
        baseline,
        text=_deflate(text),
        lookalikes=tuple(kept),
        crowded=has_unparsed_files or any(_is_close_lookalike(original, other) for other in lookalikes[len(kept) :]),
        edited_paths=pack(map(text_hash, edited[: thresholds.MAX_BASELINE_PATHS])),
    )
    return Anchor(source.path, original.symbol, baseline)


def build_light_anchor(snapshot: Snapshot, source: Source, parsed: ParsedSymbol) -> Anchor:
    """Make a small anchor on a symbol.

    It keeps no text, and its only look-alikes are the symbols in its file that have the same name or code.
    """
    text = redacted_text(source, parsed)
    baseline = _build_light_baseline(snapshot, source, parsed, text, thresholds.LIGHT_NEIGHBOURS)
    return Anchor(source.path, parsed.fingerprint.symbol, baseline)


def build_file_anchor(snapshot: Snapshot, path: str) -> Anchor:
    """Make an anchor on a file or folder. Of one that cannot be read, the baseline keeps no content."""
    return Anchor(path, None, _build_file_baseline(snapshot, path))


def build_line_anchor(snapshot: Snapshot, path: str, first: int, last: int) -> Anchor:
    """Make an anchor on some lines. It is on their file if they are blank, too many, or cannot be read as text."""
    baseline, source = _build_file_baseline(snapshot, path), snapshot.source_if_readable(path)
    document_format = document_format_of(path)
    if not source or (document_format and document_format.is_binary):
        return Anchor(path, None, baseline)
    excerpt = cite_lines(source, first, last)
    if excerpt and len(excerpt.cited) <= thresholds.MAX_CITED_LINES:
        first, last = excerpt.span
        text = _deflate(text_of_lines(source, first, last)[:MAX_TEXT_CHARS])
        baseline = replace(baseline, line=first, end_line=last, text=text, neighbours=pack_excerpt(excerpt))
    return Anchor(path, None, baseline)


def _build_file_baseline(snapshot: Snapshot, path: str) -> Baseline:
    commit, committed_at = snapshot.history.head
    baseline = Baseline(commit, committed_at, is_folder=snapshot.is_folder(path))
    if source := snapshot.source_if_readable(path):
        status, extension = snapshot.history.status, os.path.splitext(path)[1]
        uncommitted = [*status.edited, *status.untracked] if commit and status else snapshot.files
        others = snapshot.scan(other for other in uncommitted if other != path and other.endswith(extension))
        similar = [
            other.path
            for other in others
            if other.line_similarity(source.line_sample) >= thresholds.SIMILAR_FILE_SIMILARITY
        ]
        baseline = replace(
            baseline,
            file_digest=source.digest,
            line_sample=pack(_sample_without_credentials(source)),
            similar_files=tuple(similar[: thresholds.MAX_BASELINE_PATHS]),
            crowded=len(similar) > thresholds.MAX_BASELINE_PATHS,
        )
    return baseline


def redacted_text(source: Source, parsed: ParsedSymbol) -> str:
    """Return a symbol's text as it may be stored or shown: without secrets, and cut if it is long."""
    return redact(source.text_of(parsed.symbol))[:MAX_TEXT_CHARS]


def redacted_signature(source: Source, parsed: ParsedSymbol) -> str:
    """Return a symbol's signature as it may be stored or shown. In a file of settings, it may hold a password."""
    from postil.extractors.text.credentials import mask_credentials  # On first use, since few hooks come here.

    signature = parsed.symbol.signature
    if source.shown_text != source.text:
        signature = mask_credentials(source.path, signature)
    return redact(signature)


def baseline_text(baseline: Baseline) -> str:
    """Return the text that a baseline keeps, which is empty if there is none or it is damaged."""
    try:
        data = zlib.decompressobj(wbits=_RAW_DEFLATE).decompress(baseline.text, _MAX_TEXT_BYTES)
    except zlib.error:
        return ""
    return data.decode(errors="replace")


def _sample_without_credentials(source: Source) -> list[int]:
    """Leave the lines that hold a credential out of a file's sample. A password could be guessed from such a hash."""
    lines = zip(source.data.splitlines(), source.text.split("\n"), source.shown_text.split("\n"), strict=False)
    masked = b"\n".join(data for data, text, shown in lines if text != shown)
    hidden = Source(source.path, masked, source.encodings).line_sample
    return [line_hash for line_hash in source.line_sample if line_hash not in hidden]


def _deflate(text: str) -> bytes:
    return zlib.compress(text.encode(errors="replace"), wbits=_RAW_DEFLATE)


def _build_light_baseline(
    snapshot: Snapshot, source: Source, parsed: ParsedSymbol, text: str, max_neighbours: int
) -> Baseline:
    """Record what can be learnt of a symbol from its own file."""
    symbol, original = parsed
    others = [other for other in snapshot.parse(source) if other.fingerprint is not original]
    if not original.is_secondary:  # A field needs to know the class around it, but a function knows of no fields.
        others = [other for other in others if not other.fingerprint.is_secondary]
    nearest = sorted(others, key=lambda other: abs(other.symbol.line - symbol.line))[:max_neighbours]
    lookalikes = [
        other
        for other in peers_of(original, (other for _, other in others))
        if other.symbol == original.symbol or other.body_hashes == original.body_hashes
    ]
    lookalikes.sort(key=lambda other: other.symbol != original.symbol)
    commit, committed_at = snapshot.history.head
    return Baseline(
        commit,
        committed_at,
        source.digest,
        fingerprint=original,
        line=symbol.line,
        end_line=symbol.end_line,
        signature=redacted_signature(source, parsed),
        clues=" ".join(choose_clues(original, text)),
        neighbours=pack(text_hash(other.fingerprint.symbol) for other in nearest),
        lookalikes=tuple(map(_strip_fingerprint, lookalikes[: thresholds.MAX_LOOKALIKES])),
    )


def _find_lookalikes(snapshot: Snapshot, original: Fingerprint, paths: list[str]) -> list[Fingerprint]:
    """List the symbols in these files that could be mistaken for `original`: its overloads, then the most similar."""
    others = [other for path in paths for _, other in snapshot.symbols_in(path) if other is not original]
    return sorted(
        (other for other in others if resembles(original, other)),
        key=lambda other: (not _is_overload(original, other), -similarity(original, other)),
    )


def _trim_lookalikes(original: Fingerprint, lookalikes: list[Fingerprint], *, is_committed: bool) -> list[Fingerprint]:
    """Cut the look-alikes down to what is stored. Only the first few keep their tokens, and none that git holds."""
    overloads = [other for other in lookalikes if _is_overload(original, other)]
    kept = []
    for rank, other in enumerate(lookalikes[: max(thresholds.MAX_LOOKALIKES, len(overloads))]):
        is_in_git = is_committed and other.path == original.path
        if rank < thresholds.LOOKALIKES_WITH_TOKENS and not is_in_git:
            kept.append(other)
        else:
            kept.append(_strip_fingerprint(other))
    return kept


def _strip_fingerprint(fingerprint: Fingerprint) -> Fingerprint:
    """Drop the tokens, and all siblings but the two adjacent ones, which take two bytes each."""
    return replace(fingerprint, tokens=b"", siblings=fingerprint.siblings[:4])


def _is_overload(original: Fingerprint, other: Fingerprint) -> bool:
    return (other.path, other.symbol) == (original.path, original.symbol)


def _is_close_lookalike(original: Fingerprint, other: Fingerprint) -> bool:
    """Whether `other` could later pass for `original` moved to another file, unless the baseline lists it."""
    if other.path == original.path:
        return False
    return name_of(other) == name_of(original) or similarity(original, other) >= thresholds.CLOSE_LOOKALIKE_SIMILARITY
