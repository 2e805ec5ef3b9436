"""Reading the index so that nothing stale is cited.

The index may be behind the disk, so a citation is never taken from it unchecked. Each file that an answer cites is read
again, and its digest is compared with the indexed one. A file that differs is indexed again, and the reading is
repeated. If files keep changing, or what matched has left its file, the whole index is reconciled once. What is still
stale at the deadline is left out, and the answer is marked as partial.
"""

import time
from collections.abc import Callable, Collection
from typing import TypeVar

from postil.memory.features.search.citations import Citations
from postil.memory.index.indexer import QUERY_WAIT_SECONDS
from postil.memory.request import Request
from postil.store.index.index import Index
from postil.store.index.reader import Reader

T = TypeVar("T")


def read_fresh(
    request: Request, read: Callable[[Reader, Citations], T], found_in: Callable[[T], Collection[str]]
) -> tuple[T | None, bool]:
    """Return what `read` gives, or None if there is no index, and whether the index was up to date.

    `read` must leave out each file of which `Citations.is_current` is false, and may run several times. `found_in`
    gives the paths in which it found something.
    """
    indexer = request.project.indexer
    indexer.notice_checkout()
    is_idle = indexer.tasks.wait()
    if not indexer.exists:
        return None, is_idle
    deadline = time.monotonic() + QUERY_WAIT_SECONDS
    retried_ids: set[int] = set()
    changed_paths: set[str] = set()
    has_reconciled = False

    def attempt(index: Index) -> tuple[T, Citations]:
        indexer.scheduler.record_query()
        with index.reading() as reader:
            citations = Citations(request.work_tree, reader)
            return read(reader, citations), citations

    while True:
        result, citations = indexer.use(attempt)
        paths, stale_ids = found_in(result), {file.id for file in citations.stale}
        is_rebuilding = not paths and is_idle and indexer.tasks.busy
        needs_reconcile = False
        if changed_paths and not has_reconciled:
            # More files have changed, or what matched has left its file: after a checkout it may be in any other.
            needs_reconcile = bool(stale_ids) or changed_paths.isdisjoint(paths)
        if not (stale_ids - retried_ids or is_rebuilding or needs_reconcile) or time.monotonic() > deadline:
            return result, is_idle and not stale_ids
        if needs_reconcile:
            has_reconciled = True
            indexer.tasks.start(indexer.reconcile, deadline - time.monotonic())
        retried_ids |= stale_ids
        changed_paths |= {file.path for file in citations.stale}
        indexer.observe(file.path for file in citations.stale)
        is_idle = indexer.tasks.wait()
