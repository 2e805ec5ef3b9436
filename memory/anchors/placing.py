"""Turns the files, citations and names that a caller gives into anchors."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from postil.memory.anchors.baseline import file_anchor, symbol_anchor
from postil.memory.anchors.names import dotted, is_ambiguous, named_anywhere, named_in
from postil.memory.workspace.roots import inside
from postil.memory.workspace.snapshot import Tree
from postil.memory.workspace.symbols import Shape
from postil.protocol.errors import BadParams
from postil.protocol.patterns import lazy_pattern
from postil.protocol.stored.anchors import Anchor

VALUE_KINDS = ("constant", "variable")

_MAX_OVERLOADS = 8
_CITATION = lazy_pattern(r"(.+?)(?::|#L)(\d{1,9})(?:[:C]\d+)?(?:[-–]L?(\d{1,9})(?:[:C]\d+)?)?:?", re.DOTALL)


class _Citation(NamedTuple):
    path: str
    first: int | None = None
    last: int | None = None


def place(tree: Tree, files: Sequence[str], symbols: Sequence[str]) -> list[Anchor]:
    citations = [_citation(tree, text) for text in files]
    paths = list(dict.fromkeys(citation.path for citation in citations))
    cited = [_cited(tree, citation) for citation in citations]
    named: list[Shape | Anchor] = []
    for name in filter(None, map(dotted, symbols)):
        named += _named(tree, name, paths, [shape for shape in cited if shape])
    covered = {shape.fingerprint.path for shape in named if isinstance(shape, Shape)}
    wanted = [
        shape or Anchor(citation.path)
        for citation, shape in zip(citations, cited, strict=True)
        if shape or citation.path not in covered
    ]
    unique = {id(target) if isinstance(target, Shape) else target: target for target in (*wanted, *named)}
    anchors = list(dict.fromkeys(anchor_of(tree, target) for target in unique.values()))
    tree.indexer.observe(
        anchor.path for anchor in anchors if anchor.path and anchor.baseline and not anchor.baseline.is_folder
    )
    return anchors


def anchor_of(tree: Tree, target: Shape | Anchor) -> Anchor:
    """With a baseline, if it exists."""
    if isinstance(target, Anchor):
        is_file = target.path and not target.symbol and tree.exists(target.path)
        return file_anchor(tree, target.path) if is_file and target.path else target
    if source := tree.readable(target.fingerprint.path):
        return symbol_anchor(tree, source, target)
    return Anchor(target.fingerprint.path, target.fingerprint.symbol)


def _citation(tree: Tree, text: str) -> _Citation:
    if not text.strip() or "\0" in text:
        raise BadParams(f"{text!r} is not a path. Give one such as src/a.py or src/a.py:42.")
    found = _CITATION.fullmatch(text)
    if not found or tree.exists(text):
        return _Citation(inside(tree.root, text) or ".")
    first, last = sorted((int(found[2]), int(found[3] or found[2])))
    return _Citation(inside(tree.root, found[1]) or ".", first, last)


def _cited(tree: Tree, citation: _Citation) -> Shape | None:
    path, first, last = citation
    if first is None or last is None:
        return None
    shapes = tree.shapes_in(path)
    if last > first and (source := tree.readable(path)):
        # A selection often takes in the blank lines round a function.
        lines = source.text.split("\n")[first - 1 : last]
        filled = [number for number, line in enumerate(lines, first) if line.strip()] or [first]
        first, last = filled[0], filled[-1]
    around = [shape for shape in shapes if shape.symbol.start_line <= first and last <= shape.symbol.end_line]
    if on_line := [shape for shape in around if shape.symbol.line == first]:
        return on_line[0]
    enclosing = [shape for shape in around if shape.symbol.kind not in VALUE_KINDS]
    return min(reversed(enclosing), key=lambda shape: shape.symbol.end_line - shape.symbol.start_line, default=None)


def _named(tree: Tree, name: str, paths: list[str], cited: list[Shape]) -> Sequence[Shape | Anchor]:
    found: list[Shape | Anchor] = []
    for path in paths:
        shapes = named_in(tree, name, [path])
        shapes = [shape for shape in shapes if shape in cited] or shapes
        found += [Anchor(path, name)] if is_ambiguous(shapes) else shapes[:_MAX_OVERLOADS]
    if found:
        return found
    folders = tuple(f"{path}/" for path in paths if tree.is_folder(path))
    shapes = named_anywhere(tree, name)
    shapes = [shape for shape in shapes if shape.fingerprint.path.startswith(folders)] or shapes
    if shapes and not is_ambiguous(shapes):
        return shapes[:_MAX_OVERLOADS]
    return [Anchor(paths[0] if len(paths) == 1 and not folders else None, name)]
