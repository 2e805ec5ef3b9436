"""`fs/observed` and `index_path`."""

import os

from postil.memory.features.sessions.tracking import touch
from postil.memory.project import Project
from postil.memory.request import Request
from postil.memory.workspace import roots
from postil.protocol.errors import OutsideProject
from postil.protocol.methods.indexing import (
    IndexPath,
    IndexReport,
    Observed,
    Skipped,
)
from postil.protocol.text import counted, one_line, pack
from postil.store.index.queue import QueuedFile


def observe_file(request: Request, params: Observed) -> None:
    try:
        path = roots.inside(request.root, params.path)
    except OutsideProject:
        # A file of another project goes to that project's index. A loose file elsewhere goes nowhere.
        real = os.path.join(request.root, roots.resolve(request.root, params.path))
        if request.settings.index.lazy and (
            root := roots.marked_root(os.path.dirname(real), request.settings.project.markers)
        ):
            with request.projects.using(root) as project:
                index_soon(request, project, roots.inside(root, real))
        return
    if request.settings.index.lazy:
        index_soon(request, request.project, path)
    if request.caller.session and request.work_tree.is_file(path):
        touch(request, path, written=params.access == "write", lines=(params.line, params.end_line))


def index_soon(request: Request, project: Project, path: str) -> None:
    if request.mode.one_shot:
        project.hook_queue.put(QueuedFile(path))
    else:
        project.indexer.observe([path])


def index_path(request: Request, params: IndexPath) -> IndexReport:
    indexer = request.project.indexer
    target = roots.inside(indexer.root, params.path)
    if params.watch is False:
        was_watched = target in indexer.watched_folders()
        indexer.unwatch(target)
        if was_watched and not request.work_tree.exists(target):
            return IndexReport(text="It is gone, and no longer watched.")
    report = indexer.scan(target, request.job, force=params.force)
    if params.watch:
        indexer.watch(target)
    lines = [f"Indexed {counted(report.indexed, 'file')}; {report.unchanged:,} unchanged, {report.removed:,} removed."]
    if params.watch is not None:
        still = [path or "." for path in indexer.watched_folders() if roots.is_under(target, path)]
        lines.append(f"Watching {one_line(min(still))} for changes." if still else "Not watching it.")
    report.text = with_skipped(lines, report.skipped, len(report.skipped), request)
    return report


def with_skipped(lines: list[str], skipped: list[Skipped], total: int, request: Request) -> str:
    if total:
        lines = [*lines, f"Skipped {counted(total, 'file')}:", *(f"  {one_line(s.path)}: {s.reason}" for s in skipped)]
    return pack(lines, request.settings.search.max_text_chars, lambda count: f"({count:,} more lines left out.)")[0]
