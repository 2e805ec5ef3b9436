"""Processes the files that hooks have queued, since a hook ends too soon to parse them itself."""

from postil.memory.features.sessions.tracking import record_seen_content, record_seen_symbols
from postil.memory.index.indexer import QUERY_WAIT_SECONDS
from postil.memory.request import Request
from postil.store.index.queue import QueuedFile

_TRACKING_WAIT_SECONDS = 2
"""How long another request waits for the symbols to be recorded."""


def process_hook_queue(request: Request) -> None:
    """Start indexing the queued files, and recording the symbols that were seen in them, in the background.

    Queries wait for that, as they do for any file that was observed before them.
    """
    project = request.project
    new_items = [item for item in project.hook_queue.items() if item not in project.dequeued]
    if not new_items:
        return
    project.dequeued.update(new_items)

    def index_and_dequeue() -> None:
        try:
            if request.settings.index.lazy:
                project.indexer.update([item.path for item in new_items])
            project.tracking.wait()
            for item in new_items:
                project.hook_queue.remove(item)
        finally:
            project.dequeued.difference_update(new_items)

    project.tracking.start(lambda: _record_symbols(request.for_background(), new_items), _TRACKING_WAIT_SECONDS)
    project.indexer.tasks.start(index_and_dequeue, QUERY_WAIT_SECONDS)


def _record_symbols(request: Request, items: list[QueuedFile]) -> None:
    """Record the symbols that each session saw. Of a file that has changed since, only the digest is known."""
    for item in items:
        if item.session and request.snapshot.digest(item.path) == item.digest:
            record_seen_symbols(request, item.session, item.path, item.written, item.lines)
        elif item.session:
            record_seen_content(request, item.session, item.path, item.digest)
