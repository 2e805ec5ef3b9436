"""Choosing the subfolders that a map has room for, and wording them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from postil.extractors.documents.formats import document_format_of
from postil.memory.features.layout.summaries import summarise
from postil.memory.features.layout.tree import Folder, is_source_file
from postil.memory.workspace.snapshot import Snapshot
from postil.protocol.extracted.records import Role
from postil.protocol.text import one_line
from postil.ranking.index.roles import role_of

_CHARS_PER_PART = 80
_MAX_PARTS = 60
_MIN_SPLIT_WEIGHT = 20
_MIN_SPLIT_SHARE = 0.2
"""The subfolders of a part with less of the code than this get no lines of their own."""
_MIN_INNER_SHARE = 0.02
_MAX_CONTENTS_CHARS = 400
_MIN_CONTENTS_CHARS = 30
_MAX_MEASURED_FILES = 200


class _Part(NamedTuple):
    """A folder that has a line, and the part under which that line stands."""

    folder: Folder
    above: Folder
    depth: int
    weight: float

    @property
    def label(self) -> str:
        return f"{'  ' * self.depth}- {one_line(_relative(self.folder, self.above))} ({self.folder.format_size()})"


def list_parts(snapshot: Snapshot, top: Folder, max_chars: int) -> list[str]:
    """Return a line for each of a folder's main parts, and lines that name the other folders and its own files.

    The room goes to the parts' names and sizes, then to their summaries, then to naming what they hold.
    """
    parts = _choose_parts(top, min(max_chars // _CHARS_PER_PART, _MAX_PARTS), max_chars // 2)
    shown = {part.folder for part in parts}
    files = [name for name in _list_own_files(snapshot, top) if not (parts and _is_hidden_or_document(name))]
    closing = [
        format_list(
            "Other folders: ", [_relative(each, top) for each in _list_other_folders(top, shown)], max_chars // 6
        ),
        format_list("Files: ", files, max_chars // 4 if parts else max_chars - 1),
    ]
    lines = {part: part.label for part in parts}
    room = max_chars - sum(len(line) + 1 for line in (*lines.values(), *closing) if line)

    summary_chars = min(max(max_chars // 16, 50), 110)
    for part in parts:
        if room > summary_chars and (summary := summarise(snapshot, part.folder, summary_chars - 1)):
            sentence = f" {summary}" if summary.endswith(("…", "?")) else f" {summary}."
            lines[part] += sentence
            room -= len(sentence)

    # What a part does not use of its share goes to the parts after it.
    weights = [part.weight - sum(inner.weight for inner in parts if inner.above is part.folder) for part in parts]
    for number, part in enumerate(parts):
        share = int(room * weights[number] / max(sum(weights[number:]), 1e-9))
        share = min(max(share, _MIN_CONTENTS_CHARS), _MAX_CONTENTS_CHARS, room)
        contents = _format_contents(snapshot, part.folder, shown, share)
        lines[part] += contents
        room -= len(contents)
    return [*(lines[part] for part in _in_tree_order(parts, top)), *filter(None, closing)]


def format_list(label: str, items: Sequence[str], max_chars: int) -> str:
    """Return a label with as many of the first items as fit, and a count of the rest. It is empty if none fits."""
    text, shown = "", 0
    for item in items:
        longer = f"{text}{', ' if shown else label}{one_line(item)}"
        rest = len(items) - shown - 1
        if len(longer) + (len(f" +{rest}") if rest else 0) > max_chars:
            break
        text, shown = longer, shown + 1
    return f"{text} +{len(items) - shown}" if 0 < shown < len(items) else text


def _choose_parts(top: Folder, count: int, max_chars: int) -> list[_Part]:
    """Return the weightiest folders whose labels fit. One that has much of the code lets its subfolders compete."""
    waiting = [_Part(child.collapsed(), top, 0, top.weigh(child)) for child in top.subfolders()]
    parts: list[_Part] = []
    while waiting and len(parts) < count:
        waiting.remove(part := max(waiting, key=lambda part: part.weight))
        if (max_chars := max_chars - len(part.label) - 1) < 0:
            break
        parts.append(part)
        if part.weight < max(_MIN_SPLIT_SHARE * top.weight, _MIN_SPLIT_WEIGHT):
            continue
        scale = part.weight / part.folder.weight
        if (core := part.folder.core()) is not part.folder:
            waiting.append(_Part(core, part.folder, part.depth + 1, scale * core.weight))
            continue
        inner = [
            _Part(child.collapsed(), part.folder, part.depth + 1, scale * part.folder.weigh(child))
            for child in part.folder.subfolders()
        ]
        # Many folders of like size, such as one for each command, are better named in a row.
        floor = part.weight / 3 if len(inner) > count // 2 else _MIN_INNER_SHARE * top.weight
        waiting += [each for each in inner if each.weight >= floor]
    return parts


def _in_tree_order(parts: list[_Part], above: Folder) -> Iterator[_Part]:
    for part in parts:
        if part.above is above:
            yield part
            yield from _in_tree_order(parts, part.folder)


def _format_contents(snapshot: Snapshot, folder: Folder, shown: set[Folder], max_chars: int) -> str:
    """Name a part's subfolders and source files, with the minor folders last. A minor part's files are left out."""
    core = folder.core()
    if core in shown or folder.is_minor:
        core = folder
    files = [] if core.is_minor else [name for name in _list_own_files(snapshot, core) if _is_main_source(name)]
    folders = _list_other_folders(core, shown)
    main = [_relative(each, core) for each in folders if not each.is_minor]
    minor = [_relative(each, core) for each in folders if each.is_minor]
    label = " Holds " if core is folder else f" In {one_line(_relative(core, folder))}: "
    return format_list(label, [*main, *files, *minor], max_chars)


def _list_other_folders(folder: Folder, shown: set[Folder]) -> list[Folder]:
    """List the subfolders that have no line of their own. One that only leads to a part gives its other subfolders."""
    others = []
    for child in map(Folder.collapsed, folder.subfolders()):
        if child in shown:
            continue
        if any(part.path.startswith(f"{child.path}/") for part in shown):
            others += _list_other_folders(child, shown)
        else:
            others.append(child)
    return others


def _list_own_files(snapshot: Snapshot, folder: Folder) -> list[str]:
    """Name a folder's files: its own source code first, and the largest first unless there are very many."""

    def rank(name: str) -> tuple[bool, bool, int, str]:
        is_main = _is_main_source(name)
        is_measured = is_main and len(folder.file_names) <= _MAX_MEASURED_FILES
        size = snapshot.work_tree.size_of(folder.path_of(name)) if is_measured else 0
        return not is_main, name.startswith("."), -size, name.lower()

    return sorted(folder.file_names, key=rank)


def _is_main_source(name: str) -> bool:
    """Tell whether a file is source code, and is neither a test, nor hidden, nor a package's marker."""
    return is_source_file(name) and not name.startswith((".", "__")) and role_of(name, document=False) != Role.TEST


def _is_hidden_or_document(name: str) -> bool:
    return name.startswith(".") or document_format_of(name) is not None


def _relative(folder: Folder, above: Folder) -> str:
    return f"{folder.path[len(above.path) :].lstrip('/')}/"
