"""One project's inferred types, as answers and the status see them."""

from collections.abc import Iterable
from functools import cache

from postil.extractors.typescript.signatures import with_types
from postil.memory.index.plan import Urgency
from postil.memory.typescript.freshness import holds
from postil.memory.typescript.inferrer import TypeInferrer
from postil.memory.typescript.targets import is_enriched, targets_of
from postil.memory.workspace.files import WorkTree
from postil.protocol.errors import LayerFailed
from postil.protocol.methods.layers import Layer, state_of
from postil.protocol.methods.search import SymbolHit


def add_types(inferrer: TypeInferrer, work_tree: WorkTree, hits: Iterable[SymbolHit]) -> None:
    """It never waits: a file whose types are not ready keeps its plain signatures."""
    files = inferrer.cache.files
    is_unchanged = cache(lambda path: inferrer.digests.of(work_tree, path) == files[path].digest)

    @cache
    def is_ready(path: str) -> bool:
        if not (ready := path in files and bool(files[path].compiler) and holds(path, files, is_unchanged)):
            inferrer.wake([path], Urgency.OBSERVED)
        return ready

    for hit in hits:
        for inferred in files[hit.path].inferred if is_enriched(hit.path) and is_ready(hit.path) else ():
            if (inferred.line, inferred.name) == (hit.line, hit.name):
                hit.signature = with_types(hit.signature, inferred)


def types_state(inferrer: TypeInferrer, *, probe: bool) -> Layer:
    try:
        targets = targets_of(inferrer.indexer)
        if probe and targets:
            inferrer.probe(*next(iter(targets.items())))
    except LayerFailed as failure:
        return Layer("typescript", "failed", problem=failure.args[0])
    problem = inferrer.layer_errors.of("typescript")
    done = sum(inferrer.has(path, compiler) for path, compiler in targets.items())
    if done < len(targets) and not problem:
        inferrer.wake()
    using = ", ".join(sorted({f"TypeScript {compiler.version}" for compiler in targets.values()}))
    return Layer("typescript", state_of(problem, is_busy=inferrer.busy), using, done, len(targets) - done, problem)
