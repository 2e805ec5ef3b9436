"""Definitions, references and workspace symbols."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

from lsprotocol import types

from postil.extractors.code.languages import language_of
from postil.memory.features.navigation.symbols import Defined, mentions_of, symbols_like, symbols_meant
from postil.memory.request import Request
from postil.protocol.errors import PostilError
from postil.server.lsp.positions import Lines
from postil.server.lsp.workspace import View, Workspace

_Kind = types.SymbolKind
_KINDS = {
    "function": _Kind.Function, "method": _Kind.Method, "constructor": _Kind.Constructor, "property": _Kind.Property,
    "class": _Kind.Class, "struct": _Kind.Struct, "interface": _Kind.Interface, "trait": _Kind.Interface,
    "enum": _Kind.Enum, "type": _Kind.TypeParameter, "module": _Kind.Module, "constant": _Kind.Constant,
    "variable": _Kind.Variable, "macro": _Kind.Function,
}  # fmt: skip


def definition(workspace: Workspace, view: View, params: types.DefinitionParams) -> list[types.Location] | None:
    if language_of(view.path):
        return None  # That is for the file's own language server.
    view.call.project.indexer.backfill()
    locate = _locator(workspace, view.call)
    return [locate(defined) for defined in symbols_meant(view.call, view.path, *view.lines.place(params.position))]


def references(workspace: Workspace, view: View, params: types.ReferenceParams) -> list[types.Location]:
    call = view.call
    call.project.indexer.backfill()
    lines_of = cache(lambda path: workspace.lines_of(call, path))
    return [
        types.Location(
            uri=workspace.uri_of(call, item.path),
            range=lines_of(item.path).span(item.line, item.column, len(defined.symbol.name)),
        )
        for defined in symbols_meant(call, view.path, *view.lines.place(params.position))
        for item in mentions_of(call, defined)
    ]


def workspace_symbols(workspace: Workspace, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    found, seen = [], set()
    for folder in workspace.folders or [buffer.file for buffer in workspace.buffers.values()]:
        with suppress(PostilError), workspace.call(folder) as call:
            if call.project.root not in seen:
                seen.add(call.project.root)
                call.project.indexer.backfill()
                locate = _locator(workspace, call)
                found += [
                    types.SymbolInformation(
                        name=defined.symbol.name,
                        kind=_KINDS[defined.symbol.kind],
                        container_name=defined.symbol.qualified_name.rpartition(".")[0] or None,
                        location=locate(defined),
                    )
                    for defined in symbols_like(call, params.query)
                ]
    return found


def _locator(workspace: Workspace, call: Request) -> Callable[[Defined], types.Location]:
    @cache
    def lines_of(path: str) -> Lines:
        return workspace.lines_of(call, path)

    return lambda defined: types.Location(
        uri=workspace.uri_of(call, defined.path),
        range=lines_of(defined.path).span_of(defined.symbol.line, defined.symbol.name),
    )
