"""Navigation between documents and code: definitions, references and workspace symbols."""

from contextlib import suppress

from lsprotocol import types

from postil.extractors.code.languages import language_of
from postil.memory.service.editor import EditorClient
from postil.protocol.errors import PostilError
from postil.protocol.navigation import MentionSite, SymbolSite
from postil.server.lsp.positions import Lines
from postil.server.lsp.state import EditorState, FileContext

_Kind = types.SymbolKind
_SYMBOL_KINDS = {
    "function": _Kind.Function, "method": _Kind.Method, "constructor": _Kind.Constructor, "property": _Kind.Property,
    "class": _Kind.Class, "struct": _Kind.Struct, "interface": _Kind.Interface, "trait": _Kind.Interface,
    "enum": _Kind.Enum, "type": _Kind.TypeParameter, "module": _Kind.Module, "constant": _Kind.Constant,
    "variable": _Kind.Variable, "macro": _Kind.Function, "field": _Kind.Field, "key": _Kind.Key,
    "table": _Kind.Struct, "query": _Kind.Function, "resource": _Kind.Object, "target": _Kind.Function,
}  # fmt: skip


def definition(state: EditorState, file: FileContext, params: types.DefinitionParams) -> list[types.Location] | None:
    """Return where a symbol that a document mentions is defined. Code is left to its own language server."""
    if language_of(file.path):
        return None
    locator = _SiteLocator(state, file.client)
    return [locator.locate_symbol(site) for site in _find_symbols(file, params.position)]


def references(state: EditorState, file: FileContext, params: types.ReferenceParams) -> list[types.Location]:
    """Return where documents mention the symbol under the cursor."""
    locator = _SiteLocator(state, file.client)
    return [
        locator.locate_mention(mention, site.symbol.name)
        for site in _find_symbols(file, params.position)
        for mention in file.client.mentions_of(site)
    ]


def workspace_symbols(state: EditorState, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    """Search the symbols of each workspace folder's project or, with no folders, of each open file's."""
    symbols, searched_roots = [], set()
    for path in state.folders or [buffer.file for buffer in state.buffers.values()]:
        with suppress(PostilError), state.open_client(path) as client:
            if client.root in searched_roots:
                continue
            searched_roots.add(client.root)
            locator = _SiteLocator(state, client)
            symbols += [
                types.SymbolInformation(
                    name=site.symbol.name,
                    kind=_SYMBOL_KINDS[site.symbol.kind],
                    container_name=site.symbol.qualified_name.rpartition(".")[0] or None,
                    location=locator.locate_symbol(site),
                )
                for site in client.search_symbols(params.query)
            ]
    return symbols


def _find_symbols(file: FileContext, position: types.Position) -> list[SymbolSite]:
    line, column = file.lines.from_position(position)
    return file.client.symbols_at(file.path, line, column, backfill=True)


class _SiteLocator:
    """Converts places in one project to LSP locations. Columns depend on a file's text, which it reads only once."""

    def __init__(self, state: EditorState, client: EditorClient) -> None:
        self._state = state
        self._client = client
        self._lines_by_path: dict[str, Lines] = {}

    def locate_symbol(self, site: SymbolSite) -> types.Location:
        """Return the location of a symbol's name in its definition."""
        range = self._read_lines(site.path).find_name_range(site.symbol.line, site.symbol.name)
        return types.Location(uri=self._state.path_to_uri(self._client, site.path), range=range)

    def locate_mention(self, mention: MentionSite, name: str) -> types.Location:
        """Return the location of a mention of `name`."""
        range = self._read_lines(mention.path).to_range(mention.line, mention.column, len(name))
        return types.Location(uri=self._state.path_to_uri(self._client, mention.path), range=range)

    def _read_lines(self, path: str) -> Lines:
        if path not in self._lines_by_path:
            self._lines_by_path[path] = self._state.read_lines(self._client, path)
        return self._lines_by_path[path]
