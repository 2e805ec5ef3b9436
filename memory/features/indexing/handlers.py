"""`fs/observed`, `index_path` and `memory_status`."""

import os
from datetime import UTC, datetime

from postil.memory.features.sessions.tracking import touch
from postil.memory.project import Project
from postil.memory.request import Request
from postil.memory.workspace import roots
from postil.protocol.errors import OutsideProject, PostilError
from postil.protocol.methods.indexing import (
    IndexedFile,
    IndexPath,
    IndexReport,
    Observed,
    Skipped,
    Status,
    StatusQuery,
    Totals,
)
from postil.protocol.text import counted, one_line, pack
from postil.store.index.queue import QueuedFile


def observed(request: Request, params: Observed) -> None:
    try:
        path = roots.inside(request.project.root, params.path)
    except OutsideProject:
        # A file of another project goes to that project's index. A loose file elsewhere goes nowhere.
        real = os.path.realpath(os.path.join(request.project.root, params.path))
        if request.settings.index.lazy and (
            root := roots.marked_root(os.path.dirname(real), request.settings.project.markers)
        ):
            with request.projects.using(root) as project:
                index_soon(request, project, roots.inside(root, real))
        return
    if request.settings.index.lazy:
        index_soon(request, request.project, path)
    if request.caller.session and os.path.isfile(os.path.join(request.project.root, path)):
        touch(request, path, written=params.access == "write", lines=(params.line, params.end_line))


def index_soon(request: Request, project: Project, path: str) -> None:
    if request.one_shot:
        project.queue.put(QueuedFile(path))
    else:
        project.indexer.observe([path])


def index_path(request: Request, params: IndexPath) -> IndexReport:
    indexer = request.project.indexer
    target = roots.inside(indexer.root, params.path)
    if params.watch is False:
        was_watched = target in indexer.watched()
        indexer.set_watched(target, False)
        if was_watched and not os.path.lexists(os.path.join(indexer.root, target)):
            return IndexReport(text="It is gone, and no longer watched.")
    report = indexer.scan(target, request.job, force=params.force)
    if params.watch:
        indexer.set_watched(target, True)
    lines = [f"Indexed {counted(report.indexed, 'file')}; {report.unchanged:,} unchanged, {report.removed:,} removed."]
    if params.watch is not None:
        still = [path or "." for path in indexer.watched() if roots.is_under(target, path)]
        lines.append(f"Watching {one_line(min(still))} for changes." if still else "Not watching it.")
    report.text = _with_skipped(lines, report.skipped, len(report.skipped), request)
    return report


def memory_status(request: Request, params: StatusQuery) -> Status:
    from postil.memory.features.status.layers import described, layers_of
    from postil.store.index.index import Summary

    indexer = request.project.indexer
    settled = indexer.background.settle()
    summary = indexer.use(lambda index: index.summary(params.limit)) if indexer.exists else Summary.empty()
    status = Status(
        root=indexer.root,
        index_folder=str(indexer.folder),
        totals=Totals(summary.files, summary.symbols, summary.sections, summary.skipped),
        last_indexed_at=_iso(summary.last_indexed_at) if summary.last_indexed_at else None,
        partial=not (settled and indexer.is_complete()),
        watched=sorted(path or "." for path in indexer.watched()),
        files=[IndexedFile(path, entries, _iso(time)) for path, entries, time in summary.recent],
        skipped=[Skipped(*problem) for problem in summary.problems],
        layers=layers_of(request),
    )
    totals = status.totals
    lines = [
        f"Project: {one_line(status.root)}",
        f"Index: {counted(totals.files, 'file')}, {counted(totals.symbols, 'symbol')}, "
        f"{counted(totals.sections, 'document section')}{' (partial)' * status.partial}",
        _notes_line(request),
        f"Last indexed: {status.last_indexed_at or 'never'}",
        f"Watched: {one_line(', '.join(status.watched)) or 'nothing'}",
        *(f"Indexing failed: {failure}" for failure in [indexer.background.failure] if failure),
        *(f"Layer {layer.name}: {one_line(described(layer))}" for layer in status.layers if layer.state != "off"),
        *(["Most recent:"] if status.files else []),
        *(f"  {one_line(file.path)} ({file.entries:,})" for file in status.files),
    ]
    status.text = _with_skipped(lines, status.skipped, totals.skipped, request)
    return status


def _notes_line(request: Request) -> str:
    try:
        live = [note for note in request.project.notebook.notes().values() if note.is_live(request.now)]
    except PostilError as refusal:
        return one_line(f"Notes: {refusal}")
    rules = sum(note.kind == "rule" for note in live)
    return f"Active: {counted(len(live) - rules, 'note')}, {counted(rules, 'rule')}"


def _with_skipped(lines: list[str], skipped: list[Skipped], total: int, request: Request) -> str:
    if total:
        lines = [*lines, f"Skipped {counted(total, 'file')}:", *(f"  {one_line(s.path)}: {s.reason}" for s in skipped)]
    return pack(lines, request.settings.search.max_text_chars, lambda count: f"({count:,} more lines left out.)")[0]


def _iso(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
