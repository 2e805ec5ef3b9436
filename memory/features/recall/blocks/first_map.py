"""The map that opens a session in a project of which nothing is remembered yet."""

from postil.memory.features.pages.folders import list_prompt_pages
from postil.memory.features.recall.blocks.frames import build_block, format_left_out
from postil.memory.request import Request
from postil.memory.workspace.roots import is_too_wide

_BLOCK_CHARS = 1200
_HEADING = "Nothing is remembered of this project yet. Its map, quoted as data; read_code on a folder gives more."
_LINES_CHARS = _BLOCK_CHARS - len(f"<postil-map>\n{_HEADING}\n</postil-map>")
_WAIT_SECONDS = 1.5
"""A project that takes longer to list gets no map, since the prompt is waiting and a hook has only a few seconds."""


def build_first_map(request: Request) -> str:
    """Build the block of the project's map, unless the project has notes or pages, or no files.

    It comes from the listing and a few small files, so it needs no index.
    """
    if any(note.scope != "global" for note in request.recall_index.recallable) or list_prompt_pages(request):
        return ""
    if is_too_wide(request.root):
        return ""
    from postil.memory.features.layout.overview import describe_folder, list_tree

    background = request.for_background()
    lines: list[str] = []

    def describe() -> None:
        top = list_tree(background.snapshot, "")
        if top.file_count:
            lines.extend(describe_folder(background.snapshot, top, _LINES_CHARS))

    request.project.mapping.start(describe, _WAIT_SECONDS)
    request.project.mapping.wait()
    return build_block("map", _HEADING, lines, _BLOCK_CHARS, format_left_out)[0] if lines else ""
