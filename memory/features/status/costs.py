"""Timing the phases of building an index from nothing. They overlap in a real build, so here each runs alone."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from postil.memory.index.indexer import Indexer
from postil.memory.index.sync import BATCH_FILES
from postil.memory.workspace.listing import list_files
from postil.protocol.errors import Unreadable
from postil.store.index.index import Index, Version


def time_index_phases(indexer: Indexer, target: str, scratch: Path) -> dict[str, float]:
    """Index the folder `target` into the new folder `scratch`, and return the milliseconds that each phase took."""
    seconds_by_phase: dict[str, float] = defaultdict(float)

    @contextmanager
    def timing(name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        seconds_by_phase[name] += time.perf_counter() - start

    work_tree = indexer.work_tree()
    with timing("list"):
        paths = list(filter(work_tree.would_index, list_files(indexer.root, [target])))
    scratch.mkdir()
    with closing(Index(scratch)) as index:
        for start in range(0, len(paths), BATCH_FILES):
            batch = []
            for path in paths[start : start + BATCH_FILES]:
                with suppress(Unreadable):
                    with timing("read"):
                        data = work_tree.read(path) if work_tree.admit(path) else None
                        digest = work_tree.digest(data or b"")
                    with timing("parse"):
                        if data is not None:
                            record, problem = indexer.pool.record(path, data, work_tree.settings)
                            batch.append(Version(path, None, digest, 0, record, problem))
            with timing("store"):
                index.save(batch)
        with timing("compact"):
            index.compact()
    return {name: round(seconds * 1000, 1) for name, seconds in seconds_by_phase.items()}
