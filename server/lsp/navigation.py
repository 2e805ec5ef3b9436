"""Definitions, references and workspace symbols."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

from lsprotocol import types

from postil.extractors.code.languages import language_of
from postil.memory.service.editor import EditorClient
from postil.protocol.errors import PostilError
from postil.protocol.navigation import SymbolSite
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
    locate = _locator(workspace, view.client)
    return [
        locate(defined)
        for defined in view.client.symbols_at(view.path, *view.lines.place(params.position), backfill=True)
    ]


def references(workspace: Workspace, view: View, params: types.ReferenceParams) -> list[types.Location]:
    client = view.client
    lines_of = cache(lambda path: workspace.lines_of(client, path))
    return [
        types.Location(
            uri=workspace.uri_of(client, item.path),
            range=lines_of(item.path).span(item.line, item.column, len(defined.symbol.name)),
        )
        for defined in client.symbols_at(view.path, *view.lines.place(params.position), backfill=True)
        for item in client.mentions_of(defined)
    ]


def workspace_symbols(workspace: Workspace, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    found, seen = [], set()
    for folder in workspace.folders or [buffer.file for buffer in workspace.buffers.values()]:
        with suppress(PostilError), workspace.open(folder) as client:
            if client.root not in seen:
                seen.add(client.root)
                locate = _locator(workspace, client)
                found += [
                    types.SymbolInformation(
                        name=defined.symbol.name,
                        kind=_KINDS[defined.symbol.kind],
                        container_name=defined.symbol.qualified_name.rpartition(".")[0] or None,
                        location=locate(defined),
                    )
                    for defined in client.search_symbols(params.query)
                ]
    return found


def _locator(workspace: Workspace, client: EditorClient) -> Callable[[SymbolSite], types.Location]:
    @cache
    def lines_of(path: str) -> Lines:
        return workspace.lines_of(client, path)

    return lambda defined: types.Location(
        uri=workspace.uri_of(client, defined.path),
        range=lines_of(defined.path).span_of(defined.symbol.line, defined.symbol.name),
    )
