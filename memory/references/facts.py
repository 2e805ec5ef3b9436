"""The facts about each file's references: parsed when first needed, stored beside the index, and cached in memory."""

import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress

from postil.extractors.pool import CORES
from postil.extractors.references.rules import rules_for_path
from postil.memory.cache import Cache
from postil.memory.index.indexer import Indexer
from postil.memory.scheduler import map_unordered
from postil.memory.workspace.files import WorkTree
from postil.protocol.calls import Job
from postil.protocol.errors import Cancelled, PostilError, Unreadable
from postil.protocol.extracted.references import Facts
from postil.store.index.reader import File
from postil.store.layers.references import FactFile, FactRow, decode_facts

MAX_CACHED_EXPRESSIONS = 400_000
"""With its share of occurrences, an expression takes about 300 bytes."""
UNPARSED = ""
"""The names of a file on which the parser failed."""
_MAX_CACHED_NAME_CHARS = 24 << 20
_BATCH_FILES = 32


class Budget:
    """The time that one request may spend on parsing, and what it had to do without."""

    def __init__(self, work_tree: WorkTree, job: Job, deadline: float) -> None:
        self.work_tree = work_tree
        self.job = job
        self.deadline = deadline
        self.has_run_out = False
        self.stale: list[File] = []
        """The files that could not be parsed because they have changed since they were indexed."""


class FactCache:
    """One project's facts. Its methods may wait for a parser, so the index's reader must not be held."""

    def __init__(self, indexer: Indexer, *, fills_in_background: bool) -> None:
        self._indexer = indexer
        self._store = FactFile(indexer.home, indexer.folder)
        self._names: Cache[tuple[str, int], str] = Cache(_MAX_CACHED_NAME_CHARS)
        self._facts: Cache[tuple[str, int], Facts] = Cache(MAX_CACHED_EXPRESSIONS)
        self._fills = indexer.scheduler.new_group("references")
        self._lock = threading.Lock()
        self._is_fill_due = fills_in_background
        self.close = self._store.close

    def names(self, files: Iterable[File], budget: Budget) -> dict[File, str]:
        """Return the names that each file uses, each between spaces. Those that the budget misses are left out."""
        cached = {file: self._names.get((file.path, file.digest)) for file in files}
        found = {file: names for file, names in cached.items() if names is not None}
        if missing := [file for file in cached if file not in found]:
            stored = self._store.names([file.path for file in missing])
            for file in missing:
                if names := stored.get((file.path, file.digest)):
                    found[file] = self._names.put((file.path, file.digest), names, len(names))
            for file, row in self._parse([file for file in missing if file not in found], budget, CORES).items():
                found[file] = row.names
        return found

    def load(self, file: File, budget: Budget) -> Facts | None:
        """Return a file's facts, or None if it cannot be parsed within the budget."""
        key = file.path, file.digest
        if facts := self._facts.get(key):
            return facts
        facts = self._store.load(*key)
        if facts is None and self._names.get(key) != UNPARSED:
            row = self._parse([file], budget, 1).get(file)
            facts = decode_facts(row.packed) if row and row.packed else None
        return facts and self._facts.put(key, facts, len(facts.expressions) + 1)

    def fill_soon(self) -> None:
        """In a long-lived process, start parsing the rest of the project in the background, once."""
        with self._lock:
            if self._is_fill_due:
                self._is_fill_due = False
                self._fills.start(self._fill)

    def _fill(self) -> None:
        job = self._indexer.scheduler.low_priority_job()
        files = self._indexer.read(lambda reader: reader.code_files())
        stored = self._store.digests()
        self._store.remove(list(stored.keys() - {file.path for file in files}))
        due = [file for file in files if stored.get(file.path) != file.digest and rules_for_path(file.path)]
        for start in range(0, len(due), _BATCH_FILES):
            job.wait_until_idle()
            batch = [
                file for file in due[start : start + _BATCH_FILES] if not self._names.get((file.path, file.digest))
            ]
            self._parse(batch, Budget(self._indexer.work_tree(), job, float("inf")), max(CORES // 2, 1))

    def _parse(self, files: Sequence[File], budget: Budget, threads: int) -> dict[File, FactRow]:
        """Parse and store as many of these files as the budget allows."""
        rows: dict[File, FactRow] = {}
        if not files:
            return rows
        waiting = (file for file in files if time.monotonic() < budget.deadline)
        results = map_unordered(
            lambda file: (file, self._parse_one(file, budget)), waiting, budget.job, threads=threads, ahead=2 * threads
        )
        done = 0
        with closing(results):
            for result in results:
                if result is None and time.monotonic() > budget.deadline:
                    break
                if result:
                    done += 1
                    file, row = result
                    if row:
                        rows[file] = row
                        self._names.put((file.path, file.digest), row.names, len(row.names) + 1)
                    else:
                        budget.stale.append(file)
        budget.has_run_out |= done < len(files)
        self._save([row for row in rows.values() if row.packed])
        return rows

    def _parse_one(self, file: File, budget: Budget) -> FactRow | None:
        """Parse a file. Return None if it is no longer the one that was indexed."""
        work_tree = budget.work_tree
        with suppress(Unreadable):
            data = work_tree.read(file.path) if work_tree.admit_to_index(file.path) else None
            if data is not None and work_tree.digest(data) == file.digest:
                if parsed := self._indexer.pool.facts(file.path, data, work_tree.settings):
                    return FactRow(file.path, file.digest, f" {' '.join(parsed[0])} ", parsed[1])
                return FactRow(file.path, file.digest, UNPARSED, b"")
        return None

    def _save(self, rows: list[FactRow]) -> None:
        """Store rows if the disk allows. They can be parsed again, so a full or busy one is no reason to fail."""
        self._indexer.scheduler.lifetime.stop_if_cancelled()
        try:
            self._store.save(rows)
        except Cancelled:
            raise
        except PostilError:
            for row in rows:
                facts = decode_facts(row.packed)
                self._facts.put((row.path, row.digest), facts, len(facts.expressions) + 1)
