"""Finding what a symbol calls."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from msgspec import Struct

from postil.memory.features.references.resolving import find_definition, resolve_fresh, symbol_at
from postil.memory.features.search.citations import Citations
from postil.memory.references.resolver import Resolver
from postil.memory.references.values import OWNER_KINDS, Definition
from postil.memory.references.verdicts import Verdict, meanings
from postil.memory.request import Request
from postil.protocol.extracted.entries import Symbol
from postil.store.index.reader import File, Reader


class Callee(Struct, frozen=True):
    """A symbol of the project that another calls."""

    path: str
    symbol: Symbol
    line: int
    """The line of the first call, in the caller's file."""
    sure: bool


class _Call(NamedTuple):
    """A call of the symbol with this number in its file."""

    number: int
    line: int
    verdict: Verdict


def find_callees(request: Request, path: str, symbol: Symbol) -> list[Callee]:
    """List what a symbol of the file at `path` calls, each once, in the order of the calls.

    Calls on a receiver of unknown type are left out, as are those that leave the project.
    """
    return resolve_fresh(request, path, partial(_find_calls, path, symbol), _cite)[0]


def _find_calls(path: str, symbol: Symbol, resolver: Resolver) -> list[tuple[File, _Call]]:
    caller = find_definition(resolver, path, symbol)
    if caller is None:
        return []
    source = caller.source
    inside = {caller.number}
    for number, declaration in enumerate(source.facts.declarations):
        if declaration.parent in inside:
            inside.add(number)
    occurrences = (one for named in source.facts.occurrences.values() for one in named)
    calls: dict[Definition, _Call] = {}
    for occurrence in sorted(
        (one for one in occurrences if one.call and one.enclosing in inside), key=lambda one: one.line
    ):
        meant = meanings(resolver, source, occurrence)
        constructs = any(one.declaration.kind in OWNER_KINDS for one in meant)
        has_body = not all(one.declaration.is_prototype for one in meant)
        for callee, verdict in meant.items():
            is_repeat = (constructs and callee.declaration.kind == "constructor") or (
                has_body and callee.declaration.is_prototype
            )
            if not is_repeat and (callee not in calls or calls[callee].verdict < verdict):
                calls[callee] = _Call(callee.number, occurrence.line, verdict)
    return [(callee.source.file, call) for callee, call in calls.items()]


def _cite(reader: Reader, citations: Citations, file: File, call: _Call) -> Iterator[Callee]:
    if symbol := symbol_at(reader, file, call.number):
        yield Callee(file.path, symbol, call.line, call.verdict == Verdict.SURE)
