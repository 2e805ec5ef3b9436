"""Measuring what a project costs to index and to query. It works in a scratch home, and changes no file."""

import os
import random
import shutil
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import fmean

from postil.extractors.pool import CORES, ParserPool
from postil.memory.service import Memory
from postil.memory.service.cli import CommandClient
from postil.memory.service.paths import project_path
from postil.protocol.calls import Caller, Result
from postil.protocol.errors import NotFound
from postil.protocol.methods.indexing import INDEX_PATH, MEMORY_STATUS, IndexPath, StatusQuery, Totals
from postil.protocol.methods.search import QUERY_MEMORY, FileHit, QueryMemory, SymbolHit
from postil.ranking.words import words_of
from postil.server.cli.bench.labelled_queries import LabelledQuery, read_queries
from postil.server.cli.context import CliContext
from postil.server.cli.terminal import print_result, progress_bar
from postil.store.home import Home

_SAMPLED_QUERIES = 200
_SAMPLED_FILES = 15
_HIT_CUTOFFS = (1, 5, 10)


class BenchReport(Result):
    """The figures of one run. `quality` is None without labelled queries."""

    root: str
    totals: Totals
    index_ms: float
    phases_ms: dict[str, float]
    load_ms: float
    query_ms: dict[str, float]
    reindex_ms: dict[str, float]
    disk_bytes: int
    quality: dict[str, float] | None


def bench(arguments: Namespace) -> None:
    """Measure a project or a folder of it under the user's settings, and print the figures."""
    with CliContext(arguments, near=arguments.path) as context:
        root, settings_file = context.root, context.memory.home.settings_file
        target = context.absolute_path(arguments.path or root)
        labelled = []
        if arguments.queries:
            file = Path(context.absolute_path(arguments.queries))
            labelled = read_queries(file, root, context.settings.index.encodings)
    with tempfile.TemporaryDirectory(prefix="postil-bench-") as scratch, closing(ParserPool()) as pool:
        home = Home(Path(scratch))
        if settings_file.is_file():
            shutil.copy(settings_file, home.settings_file)
        report = _measure(home, pool, root, target, labelled)
    report.text = _format_report(report, len(labelled))
    print_result(report, arguments.json)


def _measure(home: Home, pool: ParserPool, root: str, target: str, labelled: Sequence[LabelledQuery]) -> BenchReport:
    caller, rng = Caller(root=root), random.Random(0)
    with closing(Memory(home, pool)) as memory, progress_bar() as job:
        index_ms = _time_ms(partial(memory.perform, INDEX_PATH, IndexPath(path=target), caller, job))
        status = memory.perform(MEMORY_STATUS, StatusQuery(limit=10_000), caller)
        if not status.files:
            raise NotFound(
                f"There is nothing to index in {project_path(root, target) or root}. Name a folder with code."
            )
    disk_bytes = sum(file.stat().st_size for file in home.index_folder(root).iterdir())
    paths = sorted(file.path for file in status.files)
    # A second `Memory`, so that the first query has to load the index from disk.
    with closing(Memory(home, pool)) as memory:

        def search(query: str, limit: int = 8) -> list[FileHit]:
            answer = memory.perform(QUERY_MEMORY, QueryMemory(query=query, limit=limit), caller)
            return [hit for hit in answer.hits if isinstance(hit, FileHit)]

        load_ms = _time_ms(partial(search, os.path.basename(paths[0])))
        queries = [item.query for item in labelled] or _sample_queries(search, paths, rng)
        query_times = [_time_ms(partial(search, query)) for query in queries]
        ranks = [_find_rank(item, search(item.query, 30)) for item in labelled]
        reindex_times = [
            _time_ms(partial(memory.perform, INDEX_PATH, IndexPath(path=path, force=True), caller))
            for path in rng.sample(paths, min(_SAMPLED_FILES, len(paths)))
        ]
        with memory.open(CommandClient, caller) as client:
            phases_ms = client.measure_phases(project_path(root, target), Path(home.path, "phases"))
    return BenchReport(
        root=root,
        totals=status.totals,
        index_ms=index_ms,
        phases_ms=phases_ms,
        load_ms=load_ms,
        query_ms=_compute_percentiles(query_times),
        reindex_ms=_compute_percentiles(reindex_times),
        disk_bytes=disk_bytes,
        quality=_compute_quality(ranks) if ranks else None,
    )


def _sample_queries(search: Callable[[str], list[FileHit]], paths: list[str], rng: random.Random) -> list[str]:
    """Make up queries. Half are the project's own names, and half are a few words drawn from those names."""
    stems = [Path(path).stem for path in rng.sample(paths, min(len(paths), _SAMPLED_QUERIES // 4))]
    names = [hit.name if isinstance(hit, SymbolHit) else hit.title for stem in stems for hit in search(stem)] or stems
    words = [word for name in names for word in words_of(name)] or names
    name_queries = [rng.choice(names) for _ in range(_SAMPLED_QUERIES // 2)]
    word_queries = [" ".join(rng.choices(words, k=4)) for _ in range(_SAMPLED_QUERIES // 2)]
    return name_queries + word_queries


def _find_rank(query: LabelledQuery, hits: list[FileHit]) -> float:
    """Return the rank of the first right answer among the hits' distinct files, or infinity if there is none."""
    files = dict.fromkeys(hit.path for hit in hits)
    return next((rank for rank, path in enumerate(files, 1) if path in query.paths), float("inf"))


def _compute_quality(ranks: list[float]) -> dict[str, float]:
    quality = {f"hit@{cutoff}": fmean(rank <= cutoff for rank in ranks) for cutoff in _HIT_CUTOFFS}
    quality["mrr@10"] = fmean(1 / rank if rank <= 10 else 0 for rank in ranks)
    return quality


def _time_ms(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return round((time.perf_counter() - start) * 1000, 2)


def _compute_percentiles(times: list[float]) -> dict[str, float]:
    ordered = sorted(times)
    return {"p50": ordered[len(times) // 2], "p95": ordered[len(times) * 95 // 100], "max": ordered[-1]}


def _format_report(report: BenchReport, query_count: int) -> str:
    def join(values: dict[str, float], template: str) -> str:
        return ", ".join(f"{name} {template.format(value)}" for name, value in values.items())

    totals = report.totals
    lines = [
        f"Project      {report.root}: {totals.files:,} files, {totals.symbols:,} symbols, {totals.sections:,} sections",
        f"Cold index   {report.index_ms:,.0f} ms with {CORES} parser processes",
        f"  by phase   {join(report.phases_ms, '{:,.0f} ms')} (each alone, on one core)",
        f"Load         {report.load_ms:,.1f} ms to open the index and answer",
        f"Query        {join(report.query_ms, '{:.2f} ms')} (in process, citations checked)",
        f"One file     {join(report.reindex_ms, '{:.1f} ms')} to index it again",
        f"On disk      {report.disk_bytes / 1e6:,.1f} MB",
    ]
    if report.quality:
        lines.append(f"Quality      {join(report.quality, '{:.3f}')} over {query_count:,} queries")
    return "\n".join(lines)
