"""Chooses the indexed files whose types are inferred, and the compiler for each."""

from functools import cache

from postil.extractors.typescript.compiler import Compiler, find_compiler
from postil.memory.index.indexer import Indexer
from postil.protocol.errors import LayerFailed

_TYPESCRIPT_EXTENSIONS = (".ts", ".tsx", ".mts", ".cts")
_JAVASCRIPT_EXTENSIONS = (".js", ".jsx", ".mjs", ".cjs")
_DECLARATION_EXTENSIONS = (".d.ts", ".d.mts", ".d.cts")


def is_inferable(path: str) -> bool:
    """Whether this is a TypeScript or JavaScript file, other than a declaration file."""
    return path.endswith(_TYPESCRIPT_EXTENSIONS + _JAVASCRIPT_EXTENSIONS) and not path.endswith(_DECLARATION_EXTENSIONS)


def find_targets(indexer: Indexer) -> dict[str, Compiler]:
    """Map each file whose types can be inferred to its compiler.

    Raise `LayerFailed` if no file has a usable compiler, unless the project is plain JavaScript and has none at all.
    """
    if not indexer.exists:
        return {}
    paths = indexer.use(
        lambda index: [path for path, stored in index.stored_files() if is_inferable(path) and not stored.problem]
    )
    settings = indexer.home.settings().typescript
    errors = []

    @cache
    def folder_compiler(folder: str) -> Compiler | None:
        try:
            return find_compiler(indexer.root, folder, settings)
        except LayerFailed as error:  # One package's old compiler must not cost the others their types.
            errors.append(error)
            return None

    targets = {path: compiler for path in paths if (compiler := folder_compiler(path.rpartition("/")[0]))}
    if not targets and errors:
        raise errors[0]
    if not targets and any(path.endswith(_TYPESCRIPT_EXTENSIONS) for path in paths):
        raise LayerFailed("The project has no node_modules/typescript. Install it, or set typescript.path.")
    return targets
