"""Where the time of a cold index goes. The phases overlap in a real one, so here each runs alone."""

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


def phases(indexer: Indexer, target: str, scratch: Path) -> dict[str, float]:
    """Milliseconds by phase, for an index that is built in `scratch`."""
    spent: dict[str, float] = defaultdict(float)

    @contextmanager
    def phase(name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        spent[name] += time.perf_counter() - start

    work_tree = indexer.work_tree()
    with phase("list"):
        paths = list(filter(work_tree.supports, list_files(indexer.root, [target])))
    scratch.mkdir()
    with closing(Index(scratch)) as index:
        for start in range(0, len(paths), BATCH_FILES):
            batch = []
            for path in paths[start : start + BATCH_FILES]:
                with suppress(Unreadable, UnicodeError):
                    with phase("read"):
                        data = work_tree.read(path) if path.encode() and work_tree.admit(path) else None
                        digest = work_tree.digest(data or b"")
                    with phase("parse"):
                        if data is not None:
                            batch.append(
                                Version(path, None, digest, 0, *indexer.pool.record(path, data, work_tree.settings))
                            )
            with phase("store"):
                index.save(batch)
        with phase("compact"):
            index.compact()
    return {name: round(seconds * 1000, 1) for name, seconds in spent.items()}
