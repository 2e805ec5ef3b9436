"""One project's inferred types, as answers and the status see them."""

from collections.abc import Iterable
from functools import cache

from postil.extractors.typescript.signatures import with_types
from postil.memory.index.plan import Urgency
from postil.memory.typescript.freshness import holds
from postil.memory.typescript.inferrer import Enricher
from postil.memory.typescript.targets import is_enriched, targets_of
from postil.protocol.errors import LayerFailed
from postil.protocol.methods.layers import Layer, state_of
from postil.protocol.methods.search import SymbolHit


def add_types(enricher: Enricher, hits: Iterable[SymbolHit]) -> None:
    """It never waits: a file whose types are not ready keeps its plain signatures."""
    files, disk = enricher.cache.files, enricher.indexer.disk()
    is_unchanged = cache(lambda path: enricher.digests.of(disk, path) == files[path].digest)

    @cache
    def is_ready(path: str) -> bool:
        if not (ready := path in files and bool(files[path].compiler) and holds(path, files, is_unchanged)):
            enricher.wake([path], Urgency.OBSERVED)
        return ready

    for hit in hits:
        for inferred in files[hit.path].inferred if is_enriched(hit.path) and is_ready(hit.path) else ():
            if (inferred.line, inferred.name) == (hit.line, hit.name):
                hit.signature = with_types(hit.signature, inferred)


def types_state(enricher: Enricher, *, probe: bool) -> Layer:
    try:
        targets = targets_of(enricher.indexer)
        if probe and targets:
            enricher.probe(*next(iter(targets.items())))
    except LayerFailed as failure:
        return Layer("typescript", "failed", problem=failure.args[0])
    problem = enricher.troubles.of("typescript")
    done = sum(enricher.has(path, compiler) for path, compiler in targets.items())
    if done < len(targets) and not problem:
        enricher.wake()
    using = ", ".join(sorted({f"TypeScript {compiler.version}" for compiler in targets.values()}))
    return Layer("typescript", state_of(problem, is_busy=enricher.busy), using, done, len(targets) - done, problem)
