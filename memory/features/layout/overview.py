"""The lines of a folder's map, within a budget."""

from collections.abc import Sequence

from postil.extractors.documents.formats import document_format_of
from postil.memory.features.layout.entry_points import EntryPoint, find_entry_points
from postil.memory.features.layout.parts import format_list, list_parts
from postil.memory.features.layout.summaries import summarise
from postil.memory.features.layout.tree import Folder, build_tree
from postil.memory.workspace.file_filter import has_valid_name, is_postils_own, is_secret
from postil.memory.workspace.listing import list_files
from postil.memory.workspace.snapshot import Snapshot
from postil.protocol.patterns import lazy_pattern
from postil.protocol.secrets import redact
from postil.protocol.text import one_line

_SUMMARY_CHARS = 160
_DOCUMENT_FOLDERS = ("docs", "doc", "documentation", "guides")
_FIRST_DOCUMENTS = ("readme", "agents", "claude", "architecture", "design", "contributing", "develop", "index")
_FORMALITY = lazy_pattern(r"(?i)licen[cs]e|copying|notice|code.of.conduct|authors|contributors|security|\.txt$|^\.")


def list_tree(snapshot: Snapshot, folder: str) -> Folder:
    """List the files of a folder that may be shown: those on the disk that are not ignored, excluded or secret."""
    paths = (
        path
        for path in list_files(snapshot.root, [folder])
        if path != folder
        and has_valid_name(path)
        and not (is_postils_own(path) or is_secret(path) or snapshot.work_tree.is_excluded(path))
        and snapshot.work_tree.exists(path)
    )
    return build_tree(folder, paths)


def describe_folder(
    snapshot: Snapshot, top: Folder, max_chars: int, symbols: Sequence[str] = (), mains: Sequence[EntryPoint] = ()
) -> list[str]:
    """Return the lines of a map, which with their line ends take at most `max_chars`.

    `symbols` are the most used ones, and `mains` the programs that a file's name does not give away.
    """
    heading = f"{top.path or '.'}/ ({top.format_size()}) {summarise(snapshot, top, _SUMMARY_CHARS)}"
    heading = one_line(heading, max_chars - 1)
    room = max_chars - len(heading) - 1
    entry_points = find_entry_points(snapshot, top)
    paths = {entry_point.path for entry_point in entry_points}
    entry_points += [main for main in mains if main.path not in paths]
    closing = [
        _format_symbols(symbols, room // 3),
        format_list("Entry points: ", [redact(str(each)) for each in entry_points], room // (5 if symbols else 4)),
        format_list("Documents: ", _list_documents(top), room // 8),
    ]
    closing = [text for text in closing if text]
    room -= sum(len(text) + 1 for text in closing)
    return [heading, *list_parts(snapshot, top, room), *"\n".join(closing).splitlines()]


def _format_symbols(symbols: Sequence[str], max_chars: int) -> str:
    """Return a heading and a line for each of the first symbols that fit, or nothing if none does."""
    text = ""
    for symbol in symbols:
        longer = f"{text or 'Most used:'}\n- {one_line(symbol)}"
        if len(longer) > max_chars:
            break
        text = longer
    return text


def _list_documents(top: Folder) -> list[str]:
    """List the documents at the top and in its folder of documents, with those that introduce a project first."""
    ranked = []
    for folder in (top, *(top.children[name] for name in _DOCUMENT_FOLDERS if name in top.children)):
        for name in folder.file_names:
            rank = next((n for n, word in enumerate(_FIRST_DOCUMENTS) if name.lower().startswith(word)), None)
            if rank == 0 or (document_format_of(name) and not _FORMALITY.search(name)):
                ranked.append((rank is None, folder is not top, rank or 0, folder.path_of(name)))
    return [path for *_, path in sorted(ranked)]
