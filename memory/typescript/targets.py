"""Which of the indexed files are enriched, and by which compiler."""

from functools import cache

from postil.extractors.typescript.compiler import Compiler, compiler_for
from postil.memory.index.indexer import Indexer
from postil.protocol.errors import LayerFailed

_TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
_ENRICHED = (*_TYPESCRIPT, ".js", ".jsx", ".mjs", ".cjs")


def is_enriched(path: str) -> bool:
    return path.endswith(_ENRICHED) and not path.endswith((".d.ts", ".d.mts", ".d.cts"))


def targets_of(indexer: Indexer) -> dict[str, Compiler]:
    """JavaScript files are enriched where there is a compiler, and not missed where there is none."""
    if not indexer.exists:
        return {}
    paths = indexer.use(
        lambda index: [path for path, known in index.all_known() if is_enriched(path) and not known.problem]
    )
    settings = indexer.home.settings().typescript
    failures = []

    @cache
    def in_folder(folder: str) -> Compiler | None:
        try:
            return compiler_for(indexer.root, folder, settings)
        except LayerFailed as failure:  # One package's old compiler must not cost the others their types.
            failures.append(failure)
            return None

    found = {path: compiler for path in paths if (compiler := in_folder(path.rpartition("/")[0]))}
    if not found and failures:
        raise failures[0]
    if not found and any(path.endswith(_TYPESCRIPT) for path in paths):
        raise LayerFailed("The project has no node_modules/typescript. Install it, or set typescript.path.")
    return found
