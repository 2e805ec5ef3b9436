"""The handler of `memory_status`, which reports on the index, the notes and the optional layers."""

from contextlib import suppress
from datetime import UTC, datetime
from itertools import starmap

from postil.memory.features.indexing.handlers import format_with_skipped
from postil.memory.features.status.cuts import describe_cuts
from postil.memory.features.status.history import describe_history
from postil.memory.features.status.layers import check_layers, describe_layer
from postil.memory.features.status.learned import describe_learned
from postil.memory.request import Request
from postil.memory.workspace.listing import list_unread_repositories
from postil.memory.workspace.roots import is_too_wide
from postil.protocol.errors import PostilError
from postil.protocol.extracted import unread
from postil.protocol.methods.indexing import IndexedFile, LegacyFile, Skipped, Status, StatusQuery, Totals, Unread
from postil.protocol.text import format_count, one_line
from postil.store.index.index import Summary

_MAX_REASONS = 12
_MAX_TYPES = 8


def memory_status(request: Request, params: StatusQuery) -> Status:
    """Report what is indexed and stored, after a short wait for any indexing that is under way."""
    indexer = request.project.indexer
    is_idle = indexer.tasks.wait()
    summary = indexer.use(lambda index: index.summary(params.limit)) if indexer.exists else Summary.empty()
    skipped = [Skipped(path, reason) for path, reason in summary.unread if reason not in unread.BY_DESIGN]
    if indexer.exists and not is_too_wide(indexer.root):
        skipped += starmap(Skipped, list_unread_repositories(indexer.root).items())
    status = Status(
        root=indexer.root,
        index_folder=str(indexer.folder),
        totals=Totals(summary.files, summary.symbols, summary.sections, len(skipped)),
        last_indexed_at=_format_time(summary.last_indexed_at) if summary.last_indexed_at else None,
        partial=not (is_idle and indexer.is_complete()),
        watched=sorted(path or "." for path in indexer.watched_folders()),
        files=[IndexedFile(path, entries, _format_time(time)) for path, entries, time in summary.recent],
        skipped=skipped[: params.limit],
        layers=check_layers(request),
        not_unicode=[LegacyFile(path, encoding) for path, encoding in summary.legacy_files],
        unread=_count_unread(summary.unread),
    )
    lines = _status_lines(request, status, summary.legacy_count)
    status.text = format_with_skipped(lines, status.skipped, status.totals.skipped, request)
    return status


def _status_lines(request: Request, status: Status, not_unicode_count: int) -> list[str]:
    totals = status.totals
    partial = " (partial)" if status.partial else ""
    lines = [
        f"Project: {one_line(status.root)}",
        f"Index: {format_count(totals.files, 'file')}, {format_count(totals.symbols, 'symbol')}, "
        f"{format_count(totals.sections, 'document section')}{partial}",
        f"History: {describe_history(request)}",
        _notes_line(request),
        _learned_line(request),
        f"Last indexed: {status.last_indexed_at or 'never'}",
        f"Watched: {one_line(', '.join(status.watched)) or 'nothing'}",
    ]
    if failure := request.project.indexer.tasks.failure:
        lines.append(f"Indexing failed: {failure}")
    for layer in status.layers:
        if layer.state != "off":
            lines.append(f"Optional feature ({layer.name}): {one_line(describe_layer(layer))}")
    with suppress(PostilError):  # `postil doctor` says why the notes or pages cannot be read.
        lines += describe_cuts(request)
    lines += _unread_lines(status.unread)
    lines += _not_unicode_lines(status.not_unicode, not_unicode_count)
    if status.files:
        lines.append("Most recent:")
        lines += [f"  {one_line(file.path)} ({file.entries:,})" for file in status.files]
    return lines


def _count_unread(files: list[tuple[str, str]]) -> list[Unread]:
    """Count the files that are not searched by their reason and type, the most numerous first."""
    counts: dict[tuple[str, str], Unread] = {}
    for path, reason in files:
        file_type = unread.file_type(path)
        counts.setdefault((file_type, reason), Unread(file_type, reason, 0, path)).files += 1
    return sorted(counts.values(), key=lambda count: -count.files)


def _unread_lines(counts: list[Unread]) -> list[str]:
    """Give a line to each reason, with the commonest types."""
    by_reason: dict[str, list[Unread]] = {}
    for count in counts:
        by_reason.setdefault(count.reason, []).append(count)
    lines = [f"Not searched: {format_count(sum(count.files for count in counts), 'file')}"] if counts else []
    for reason, of_reason in list(by_reason.items())[:_MAX_REASONS]:
        types = [f"{count.files:,} {count.type}" for count in of_reason[:_MAX_TYPES]]
        if others := sum(count.files for count in of_reason[_MAX_TYPES:]):
            types.append(f"{others:,} more")
        lines.append("  " + one_line(f"{', '.join(types)}: {reason}"))
    if len(by_reason) > _MAX_REASONS:
        lines.append(f"  and others, for {format_count(len(by_reason) - _MAX_REASONS, 'more reason')}")
    return lines


def _not_unicode_lines(files: list[LegacyFile], total: int) -> list[str]:
    """Name each file whose encoding was a guess, since only the user can tell whether the guess was right."""
    if not total:
        return []
    heading = (
        f"Not Unicode: {format_count(total, 'file')}. If one is misread, name only its encoding in index.encodings."
    )
    return [heading, *(f"  {one_line(file.path)}: read as {file.encoding}" for file in files)]


def _notes_line(request: Request) -> str:
    """Count the active notes and rules. If they cannot be read, say why, so that the rest is still reported."""
    try:
        active = [note for note in request.notebook.notes().values() if note.is_live(request.now)]
    except PostilError as error:
        return one_line(f"Notes: {error}")
    rules = sum(note.kind == "rule" for note in active)
    return f"Active: {format_count(len(active) - rules, 'note')}, {format_count(rules, 'rule')}"


def _learned_line(request: Request) -> str:
    try:
        return f"Learned: {describe_learned(request)}"
    except PostilError as error:
        return one_line(f"Learned: {error}")


def _format_time(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
