"""Telling a note's writer where its anchors may not be what was meant, while that is still easy to correct."""

from collections.abc import Iterator, Sequence

from postil.memory.anchors.names import find_named_in_files, find_namesakes
from postil.memory.anchors.placing import parse_targets
from postil.memory.anchors.similar_names import find_similar_names
from postil.memory.index.indexer import Indexer
from postil.memory.workspace.snapshot import Snapshot
from postil.protocol.stored.anchors import Anchor
from postil.protocol.text import one_line

_MAX_NAMES_EXAMINED = 5
_MAX_SHOWN = 3
_MAX_LINE_CHARS = 500


def advise_on_anchors(
    snapshot: Snapshot, indexer: Indexer, files: Sequence[str], symbols: Sequence[str], anchors: Sequence[Anchor]
) -> list[str]:
    """Return a sentence for each doubt about the `anchors` that were placed for `files` and `symbols`."""
    citations, names = parse_targets(snapshot, files, symbols)
    advice = [
        f"{path} has no line {first}. Check the number."
        for path, first, _ in citations
        if first and (source := snapshot.source_if_readable(path)) and first > source.text.rstrip("\n").count("\n") + 1
    ]
    for name, path in names[:_MAX_NAMES_EXAMINED]:
        if path and not find_named_in_files(snapshot, name, [path]):
            advice.append(f"{path} does not define {name}.")
        advice += _advise_on_name(snapshot, indexer, name, anchors, has_file=bool(path or citations))
    return [one_line(line, _MAX_LINE_CHARS) for line in advice]


def _advise_on_name(
    snapshot: Snapshot, indexer: Indexer, name: str, anchors: Sequence[Anchor], *, has_file: bool
) -> Iterator[str]:
    """Suggest spellings for a name that means nothing, and list the other meanings of one that has several."""
    is_unplaced = any(
        anchor.symbol == name and not (anchor.baseline and anchor.baseline.fingerprint) for anchor in anchors
    )
    if is_unplaced:
        word = name.rpartition(".")[2]
        similar = indexer.read(lambda reader: find_similar_names(reader, word, _MAX_SHOWN))
        if similar and word not in similar:
            yield f"No symbol is named {name}. The nearest names: {', '.join(similar)}."
    elif not has_file:
        placed = {(anchor.path, anchor.symbol) for anchor in anchors}
        others = {
            f"{symbol.qualified_name} at {fingerprint.path}:{symbol.line}": None
            for symbol, fingerprint in find_namesakes(snapshot, indexer, name)
            if (fingerprint.path, fingerprint.symbol) not in placed
        }
        if others:
            yield f"{name} could also mean {' or '.join(list(others)[:_MAX_SHOWN])}. If so, anchor the note there."
