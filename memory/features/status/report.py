"""`memory_status`."""

from datetime import UTC, datetime

from postil.memory.features.indexing.handlers import with_skipped
from postil.memory.features.status.layers import described, layers_of
from postil.memory.request import Request
from postil.protocol.errors import PostilError
from postil.protocol.methods.indexing import IndexedFile, LegacyFile, Skipped, Status, StatusQuery, Totals
from postil.protocol.text import counted, one_line
from postil.store.index.index import Summary


def memory_status(request: Request, params: StatusQuery) -> Status:

    indexer = request.project.indexer
    settled = indexer.tasks.wait()
    summary = indexer.use(lambda index: index.summary(params.limit)) if indexer.exists else Summary.empty()
    status = Status(
        root=indexer.root,
        index_folder=str(indexer.folder),
        totals=Totals(summary.files, summary.symbols, summary.sections, summary.skipped),
        last_indexed_at=_iso(summary.last_indexed_at) if summary.last_indexed_at else None,
        partial=not (settled and indexer.is_complete()),
        watched=sorted(path or "." for path in indexer.watched_folders()),
        files=[IndexedFile(path, entries, _iso(time)) for path, entries, time in summary.recent],
        skipped=[Skipped(*problem) for problem in summary.problems],
        layers=layers_of(request),
        not_unicode=[LegacyFile(path, encoding) for path, encoding in summary.legacy_files],
    )
    totals = status.totals
    lines = [
        f"Project: {one_line(status.root)}",
        f"Index: {counted(totals.files, 'file')}, {counted(totals.symbols, 'symbol')}, "
        f"{counted(totals.sections, 'document section')}{' (partial)' * status.partial}",
        _notes_line(request),
        f"Last indexed: {status.last_indexed_at or 'never'}",
        f"Watched: {one_line(', '.join(status.watched)) or 'nothing'}",
        *(f"Indexing failed: {failure}" for failure in [indexer.tasks.failure] if failure),
        *(f"Layer {layer.name}: {one_line(described(layer))}" for layer in status.layers if layer.state != "off"),
        *_not_unicode_lines(status.not_unicode, summary.legacy_count),
        *(["Most recent:"] if status.files else []),
        *(f"  {one_line(file.path)} ({file.entries:,})" for file in status.files),
    ]
    status.text = with_skipped(lines, status.skipped, totals.skipped, request)
    return status


def _not_unicode_lines(files: list[LegacyFile], total: int) -> list[str]:
    """Name each file whose encoding was a guess, since only the user can tell whether the guess was right."""
    if not total:
        return []
    heading = f"Not Unicode: {counted(total, 'file')}. If one is misread, name only its encoding in index.encodings."
    return [heading, *(f"  {one_line(file.path)}: read as {file.encoding}" for file in files)]


def _notes_line(request: Request) -> str:
    try:
        live = [note for note in request.notebook.notes().values() if note.is_live(request.now)]
    except PostilError as refusal:
        return one_line(f"Notes: {refusal}")
    rules = sum(note.kind == "rule" for note in live)
    return f"Active: {counted(len(live) - rules, 'note')}, {counted(rules, 'rule')}"


def _iso(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
