"""The operations that put files in the index: `fs/observed` and `index_path`."""

import os

from postil.memory.features.indexing.history import catch_up_history
from postil.memory.features.sessions.tracking import record_file_access
from postil.memory.project import Project
from postil.memory.request import Request
from postil.memory.workspace import roots
from postil.protocol.errors import OutsideProject
from postil.protocol.methods.indexing import IndexPath, IndexReport, Observed, Skipped
from postil.protocol.text import fit_lines, format_count, one_line
from postil.store.index.queue import QueuedFile


def observe_file(request: Request, params: Observed) -> None:
    """Queue a file that the client has read or written for indexing, and record the access in its session."""
    try:
        path = roots.project_path(request.root, params.path)
    except OutsideProject:
        _index_in_other_project(request, params.path)
        return
    if request.settings.index.lazy:
        index_soon(request, request.project, path)
    if request.caller.session and request.work_tree.is_file(path):
        record_file_access(request, path, written=params.access == "write", lines=(params.line, params.end_line))


def _index_in_other_project(request: Request, path: str) -> None:
    """Queue a file outside this project for the index of the project that it is in. A file in none is ignored."""
    real_path = os.path.join(request.root, roots.resolve(request.root, path))
    if not request.settings.index.lazy:
        return
    if root := roots.marked_root(os.path.dirname(real_path), request.settings.project.markers):
        with request.projects.using(root) as project:
            index_soon(request, project, roots.project_path(root, real_path))


def index_soon(request: Request, project: Project, path: str) -> None:
    """Have a file indexed in the background. A hook ends too soon for that, so it queues the file for later."""
    if request.mode.one_shot:
        project.hook_queue.put(QueuedFile(path))
    else:
        project.indexer.observe([path])


def index_path(request: Request, params: IndexPath) -> IndexReport:
    """Index a file or a folder now, and start or stop watching it if that is asked."""
    indexer = request.project.indexer
    target = roots.project_path(indexer.root, params.path)
    if params.watch is False:
        was_watched = target in indexer.watched_folders()
        indexer.unwatch(target)
        if was_watched and not request.work_tree.exists(target):
            return IndexReport(text="It is gone, and no longer watched.")
    report = indexer.scan(target, request.job, force=params.force)
    if params.watch:
        indexer.watch(target)
    lines = [
        f"Indexed {format_count(report.indexed, 'file')}; {report.unchanged:,} unchanged, {report.removed:,} removed."
    ]
    if not target and (remark := catch_up_history(request, force=params.force)):
        lines.append(remark)
    if params.watch is not None:
        watched_above = [path or "." for path in indexer.watched_folders() if roots.is_under(target, path)]
        if watched_above:
            lines.append(f"Watching {one_line(min(watched_above))} for changes.")
        else:
            lines.append("Not watching it.")
    report.text = format_with_skipped(lines, report.skipped, len(report.skipped), request)
    return report


def format_with_skipped(lines: list[str], skipped: list[Skipped], total: int, request: Request) -> str:
    """Join the lines of a report and a list of its skipped files, within the size limit.

    `total` counts all the skipped files, of which `skipped` may hold only the first.
    """
    if total:
        file_lines = [f"  {one_line(file.path)}: {file.reason}" for file in skipped]
        lines = [*lines, f"Skipped {format_count(total, 'file')}:", *file_lines]
    return fit_lines(lines, request.settings.search.max_text_chars, lambda count: f"({count:,} more lines left out.)")[
        0
    ]
