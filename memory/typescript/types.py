"""Reads one project's inferred types, for search results and for the status."""

from collections.abc import Iterable
from functools import cache

from postil.extractors.typescript.signatures import add_inferred_types
from postil.memory.index.plan import Urgency
from postil.memory.typescript.freshness import are_types_current
from postil.memory.typescript.inferrer import TypeInferrer
from postil.memory.typescript.targets import find_targets, is_inferable
from postil.memory.workspace.files import WorkTree
from postil.protocol.errors import LayerFailed
from postil.protocol.methods.layers import Layer, layer_state
from postil.protocol.methods.search import SymbolHit


def add_types(inferrer: TypeInferrer, work_tree: WorkTree, hits: Iterable[SymbolHit]) -> None:
    """Add inferred types to the hits' signatures, in place.

    This never waits. A file whose types are not ready keeps its plain signatures, and is queued for the inferrer.
    """
    files = inferrer.cache.files

    @cache
    def is_unchanged(path: str) -> bool:
        return inferrer.digests.get(work_tree, path) == files[path].digest

    @cache
    def check_or_queue(path: str) -> bool:
        if path in files and files[path].compiler and are_types_current(path, files, is_unchanged):
            return True
        inferrer.wake([path], Urgency.OBSERVED)
        return False

    for hit in hits:
        if is_inferable(hit.path) and check_or_queue(hit.path):
            for inferred in files[hit.path].inferred:
                if (inferred.line, inferred.name) == (hit.line, hit.name):
                    hit.signature = add_inferred_types(hit.signature, inferred)


def report_typescript_layer(inferrer: TypeInferrer, *, probe: bool) -> Layer:
    """Report the layer's state, and wake the inferrer if work is left. With `probe`, try the compiler on one file."""
    try:
        targets = find_targets(inferrer.indexer)
        if probe and targets:
            first_path = next(iter(targets))
            inferrer.probe(first_path, targets[first_path])
    except LayerFailed as error:
        return Layer("typescript", "failed", problem=error.args[0])
    problem = inferrer.layer_errors.last_error("typescript")
    done = sum(inferrer.has_types(path, compiler) for path, compiler in targets.items())
    if done < len(targets) and not problem:
        inferrer.wake()
    compilers = ", ".join(sorted({f"TypeScript {compiler.version}" for compiler in targets.values()}))
    return Layer(
        "typescript", layer_state(problem, is_busy=inferrer.busy), compilers, done, len(targets) - done, problem
    )
