"""Taking up what hooks have observed."""

from postil.memory.features.sessions.tracking import note_symbols
from postil.memory.index.indexer import QUERY_WAIT_SECONDS
from postil.memory.request import Request
from postil.store.index.queue import QueuedFile

_NOTING_SECONDS = 2


def take_queue(request: Request) -> None:
    """In the background. Queries wait for it, as they do for any file that was observed before them."""
    project = request.project
    fresh = [item for item in project.hook_queue.items() if item not in project.dequeued]
    if not fresh:
        return
    project.dequeued.update(fresh)

    def index() -> None:
        try:
            if request.settings.index.lazy:
                project.indexer.update([item.path for item in fresh])
            project.tracking.wait()
            for item in fresh:
                project.hook_queue.remove(item)
        finally:
            project.dequeued.difference_update(fresh)

    project.tracking.start(lambda: _note_reads(request.for_background(), fresh), _NOTING_SECONDS)
    project.indexer.tasks.start(index, QUERY_WAIT_SECONDS)


def _note_reads(request: Request, items: list[QueuedFile]) -> None:
    """Of a file that has changed since, it is no longer known what the agent saw."""
    for item in items:
        if item.session and request.snapshot.digest(item.path) == item.digest:
            note_symbols(request, item.session, item.path, item.written, item.lines)
