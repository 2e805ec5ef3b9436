"""Finds the symbols that a written name stands for."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from postil.memory.workspace.snapshot import Tree
from postil.memory.workspace.symbols import Shape
from postil.protocol.errors import Refusal
from postil.protocol.patterns import lazy_pattern

if TYPE_CHECKING:
    from postil.store.index.index import Index

_MAX_FILES_PARSED = 60
_ARGUMENTS = lazy_pattern(r"(?<=\w)(?<!operator)(?:<[^()]*>)?\(.*\)$")
_SEPARATOR = lazy_pattern(r"::|(?<=\w)(?:->|#|\\)(?=[\w$])")


def dotted(name: str) -> str:
    """`Cart.total` for `Cart::total`, `Cart#total()` and the like."""
    return _SEPARATOR.sub(".", _ARGUMENTS.sub("", name.strip().strip("`"))).strip(".")


def named_in(tree: Tree, name: str, paths: Iterable[str]) -> list[Shape]:
    """The symbols in these files that the name fits best."""
    fits = [(fit, shape) for path in paths for shape in tree.shapes_in(path) if (fit := _fit(name, shape))]
    best = max((fit for fit, _ in fits), default=None)
    return [shape for fit, shape in fits if fit == best]


def named_anywhere(tree: Tree, name: str) -> list[Shape]:
    word = name.rpartition(".")[2]
    return named_in(tree, name, _indexed(tree, word)) or named_in(tree, name, _definers(tree, word))


def is_ambiguous(shapes: list[Shape]) -> bool:
    """Overloads are one thing to whoever names them."""
    return len({(shape.fingerprint.path, shape.fingerprint.symbol) for shape in shapes}) > 1


def _fit(name: str, shape: Shape) -> tuple[bool, ...] | None:
    symbol = shape.symbol
    if not f".{symbol.qualified_name}".endswith(f".{name}"):
        # Its module may stand before it, as in `pricing.compute_tariff`.
        module = shape.fingerprint.path.rpartition(".")[0].replace("/", ".")
        qualifiers = (module, module.rpartition(".")[0])
        if not any(f".{qualifier}.{symbol.qualified_name}".endswith(f".{name}") for qualifier in qualifiers):
            return None
    return not symbol.declared_only, symbol.kind != "constructor", symbol.qualified_name == name


def _indexed(tree: Tree, word: str) -> list[str]:
    def read(index: "Index") -> list[str]:
        with index.reading() as reader:
            return list(dict.fromkeys(file.path for file, _ in reader.definitions(word, _MAX_FILES_PARSED)))

    with suppress(Refusal):
        return tree.indexer.use(read) if tree.indexer.exists else []
    return []


def _definers(tree: Tree, word: str) -> list[str]:
    """The files that define the word, whether or not anybody has observed them."""
    if not word or "\0" in word or "\n" in word:
        return []
    if (known := tree.kept.definers.get(word)) and known[0] == tree.version:
        return known[1]
    holding = tree.history.holding(word)
    # A line that starts with little before the word is more often its definition than a use.
    head = re.compile(rf"^[ \t]*(?:[\w<>\[\]*&:,()]+[ \t*&]+){{1,8}}(?<!return ){re.escape(word)}(?!\w)", re.MULTILINE)
    sources = tree.scan_code(tree.files if holding is None else holding)
    ranked = sorted((not head.search(source.text), source.path) for source in sources if word in source.text)
    paths = [
        path
        for _, path in ranked[:_MAX_FILES_PARSED]
        if any(shape.symbol.name == word for shape in tree.shapes_in(path))
    ]
    return tree.kept.definers.put(word, (tree.version, paths))[1]
