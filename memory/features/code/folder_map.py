"""The map of a folder: its layout, with the symbols that the project uses most."""

from postil.memory.features.code.most_used import FolderSymbols, find_folder_symbols
from postil.memory.features.code.names import Site
from postil.memory.features.layout.entry_points import EntryPoint
from postil.memory.features.layout.overview import describe_folder, list_tree
from postil.memory.features.search.citations import Citations
from postil.memory.features.search.fresh import read_fresh
from postil.memory.request import Request
from postil.memory.workspace.roots import is_too_wide
from postil.protocol.errors import RootTooWide
from postil.store.index.reader import Reader

_CHARS_PER_SYMBOL = 160
"""A map lists one symbol for each so many characters of its budget."""
_MAX_SYMBOLS = 40


def map_folder(request: Request, folder: str, max_chars: int) -> str:
    """Describe a folder's parts, most used symbols, entry points and documents. The root is the empty string."""
    if not folder and is_too_wide(request.root):
        raise RootTooWide(f"{request.root} is never listed whole. Name a project's folder inside it.")
    top = list_tree(request.snapshot, folder)
    count = min(max_chars // _CHARS_PER_SYMBOL, _MAX_SYMBOLS)

    def read(reader: Reader, citations: Citations) -> FolderSymbols:
        found = find_folder_symbols(reader, citations, folder)
        most_used = [each for each in found.most_used[:count] if citations.is_current(each.file)]
        return FolderSymbols(most_used, [each for each in found.mains if citations.is_current(each.file)])

    found, _ = read_fresh(request, read, lambda found: {each.file.path for each in (*found.most_used, *found.mains)})
    most_used, mains = found or ([], [])
    programs = [EntryPoint(main.file.path, main.symbol.line) for main in mains]
    return "\n".join(describe_folder(request.snapshot, top, max_chars, list(map(_format_symbol, most_used)), programs))


def _format_symbol(site: Site) -> str:
    file, symbol = site
    name = f"{symbol.qualified_name.rpartition('.')[0].rpartition('.')[2]}.{symbol.name}"
    return f"{name if symbol.kind == 'method' else symbol.name} {file.path}:{symbol.line}".removeprefix(".")
