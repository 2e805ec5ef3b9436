"""What a project costs to index and to query. It works in a scratch home and changes no file."""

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

import msgspec

from postil.extractors.pool import CORES, ParserPool
from postil.memory.service import Memory
from postil.memory.service.cli import CommandClient
from postil.memory.service.paths import inside
from postil.protocol.calls import Caller, Result
from postil.protocol.errors import NotFound
from postil.protocol.methods.indexing import INDEX_PATH, MEMORY_STATUS, IndexPath, StatusQuery, Totals
from postil.protocol.methods.search import QUERY_MEMORY, FileHit, QueryMemory, SymbolHit
from postil.ranking.words import words_of
from postil.server.cli.bench.labelled_queries import Labelled, read_queries
from postil.server.cli.context import CliContext
from postil.server.cli.terminal import progress_bar, show
from postil.store.home import Home

_SAMPLED_QUERIES = 200
_SAMPLED_FILES = 15
_RANKS = (1, 5, 10)


class Figures(Result):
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
    with CliContext(arguments, near=arguments.path) as context:
        root, settings_file = context.root, context.memory.home.settings_file
        target = context.absolute(arguments.path or root)
        labelled = read_queries(Path(context.absolute(arguments.queries)), root) if arguments.queries else []
    with tempfile.TemporaryDirectory(prefix="postil-bench-") as scratch, closing(ParserPool()) as pool:
        home = Home(Path(scratch))
        if settings_file.is_file():
            shutil.copy(settings_file, home.settings_file)
        figures = _measure(home, pool, root, target, labelled)
    figures.text = "\n".join(_lines(figures, len(labelled)))
    show(figures, arguments.json)


def _measure(home: Home, pool: ParserPool, root: str, target: str, labelled: Sequence[Labelled]) -> Figures:
    caller, chance = Caller(root=root), random.Random(0)
    with closing(Memory(home, pool)) as memory, progress_bar() as job:
        index_ms = _milliseconds(partial(memory.perform, INDEX_PATH, IndexPath(path=target), caller, job))
        status = memory.perform(MEMORY_STATUS, StatusQuery(limit=10_000), caller)
        if not status.files:
            raise NotFound(f"There is nothing to index in {inside(root, target) or root}. Name a folder with code.")
    disk_bytes = sum(file.stat().st_size for file in home.index_folder(root).iterdir())
    paths = sorted(file.path for file in status.files)
    with closing(Memory(home, pool)) as memory:

        def hits(query: str, limit: int = 8) -> list[FileHit]:
            answer = memory.perform(QUERY_MEMORY, QueryMemory(query=query, limit=limit), caller)
            return [hit for hit in answer.hits if isinstance(hit, FileHit)]

        load_ms = _milliseconds(partial(hits, os.path.basename(paths[0])))
        asked = [item.query for item in labelled] or _sample_queries(hits, paths, chance)
        query_times = [_milliseconds(partial(hits, query)) for query in asked]
        ranks = [_rank(item, hits(item.query, 30)) for item in labelled]
        again = [IndexPath(path=path, force=True) for path in chance.sample(paths, min(_SAMPLED_FILES, len(paths)))]
        reindex_times = [_milliseconds(partial(memory.perform, INDEX_PATH, params, caller)) for params in again]
        with memory.open(CommandClient, caller) as client:
            phases = client.measure_phases(inside(root, target), Path(home.path, "phases"))
    quality = {f"hit@{k}": fmean(rank <= k for rank in ranks) for k in _RANKS if ranks}
    return Figures(
        root=root,
        totals=status.totals,
        index_ms=index_ms,
        phases_ms=phases,
        load_ms=load_ms,
        query_ms=_percentiles(query_times),
        reindex_ms=_percentiles(reindex_times),
        disk_bytes=disk_bytes,
        quality=quality | {"mrr@10": fmean((rank <= 10) / rank for rank in ranks)} if ranks else None,
    )


def _sample_queries(hits: Callable[[str], list[FileHit]], paths: list[str], chance: random.Random) -> list[str]:
    """Half are the project's own names, and half a few words drawn from them."""
    stems = [Path(path).stem for path in chance.sample(paths, min(len(paths), _SAMPLED_QUERIES // 4))]
    names = [hit.name if isinstance(hit, SymbolHit) else hit.title for stem in stems for hit in hits(stem)] or stems
    words = [word for name in names for word in words_of(name)] or names
    half = range(_SAMPLED_QUERIES // 2)
    return [*(chance.choice(names) for _ in half), *(" ".join(chance.choices(words, k=4)) for _ in half)]


def _rank(item: Labelled, hits: list[FileHit]) -> float:
    """Among distinct files."""
    files = dict.fromkeys(hit.path for hit in hits)
    return next((rank for rank, path in enumerate(files, 1) if path in item.paths), float("inf"))


def _milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return round((time.perf_counter() - start) * 1000, 2)


def _percentiles(times: list[float]) -> dict[str, float]:
    ordered = sorted(times)
    return {"p50": ordered[len(times) // 2], "p95": ordered[len(times) * 95 // 100], "max": ordered[-1]}


def _lines(figures: Figures, query_count: int) -> list[str]:
    def listed(values: dict[str, float], form: str) -> str:
        return ", ".join(f"{name} {form.format(value)}" for name, value in values.items())

    files, symbols, sections, _ = msgspec.structs.astuple(figures.totals)
    lines = [
        f"Project      {figures.root}: {files:,} files, {symbols:,} symbols, {sections:,} sections",
        f"Cold index   {figures.index_ms:,.0f} ms with {CORES} parser processes",
        f"  by phase   {listed(figures.phases_ms, '{:,.0f} ms')} (each alone, on one core)",
        f"Load         {figures.load_ms:,.1f} ms to open the index and answer",
        f"Query        {listed(figures.query_ms, '{:.2f} ms')} (in process, citations checked)",
        f"One file     {listed(figures.reindex_ms, '{:.1f} ms')} to index it again",
        f"On disk      {figures.disk_bytes / 1e6:,.1f} MB",
    ]
    if figures.quality:
        lines.append(f"Quality      {listed(figures.quality, '{:.3f}')} over {query_count:,} queries")
    return lines
