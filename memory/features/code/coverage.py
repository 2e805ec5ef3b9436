"""Getting the whole project into the index, and saying so when it is not there yet."""

from postil.memory.features.indexing.backfill import backfill_for_search
from postil.memory.index.indexer import QUERY_WAIT_SECONDS
from postil.memory.request import Request
from postil.memory.workspace.roots import is_too_wide
from postil.protocol.methods.code import CodeReading


def index_project(request: Request) -> None:
    """See to it that the whole project is indexed, since a name or its callers may be in any file."""
    if not request.mode.reports_files:
        backfill_for_search(request)
    elif not request.project.indexer.is_complete():
        scan_soon(request)


def scan_soon(request: Request) -> bool:
    """In a sidecar, start a scan that the next reading waits a little for. Tell whether one was started."""
    indexer, settings = request.project.indexer, request.settings.index
    may_scan = request.mode.reports_files and (settings.lazy or settings.backfill) and not is_too_wide(request.root)
    if not may_scan or indexer.is_scanning:
        return False
    indexer.tasks.start(lambda: indexer.scan("", indexer.scheduler.lifetime), QUERY_WAIT_SECONDS)
    return True


def remark_on_index(request: Request, reading: CodeReading) -> None:
    indexer = request.project.indexer
    if indexer.is_complete():
        return
    reading.partial, reading.complete = True, False
    if indexer.tasks.busy:
        reading.remarks.append("The index is partial: some files are still being indexed. Ask again shortly.")
    else:
        reading.remarks.append(
            'The index is partial: it has only the files seen so far. index_path with path "." adds the rest.'
        )
