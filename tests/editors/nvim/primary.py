"""A file's usual language server: it answers at once, with an inlay hint on every `def`."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

server = LanguageServer("primary", "1")


@server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
def hints(params: types.InlayHintParams) -> list[types.InlayHint]:
    lines = server.workspace.get_text_document(params.text_document.uri).lines
    return [
        types.InlayHint(position=types.Position(line=number, character=0), label="[primary]")
        for number, line in enumerate(lines)
        if line.startswith("def ")
    ]


server.start_io()
