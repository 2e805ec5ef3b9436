"""Running a question on the resolver, so that no file that the answer cites is stale."""

import threading
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

from postil.memory.features.search.citations import Citations
from postil.memory.features.search.fresh import read_fresh
from postil.memory.index.indexer import QUERY_WAIT_SECONDS
from postil.memory.references.codebase import Codebase
from postil.memory.references.facts import MAX_CACHED_EXPRESSIONS, Budget
from postil.memory.references.resolver import Resolver
from postil.memory.references.values import Definition
from postil.memory.request import Request
from postil.protocol.extracted.entries import Symbol
from postil.store.index.reader import File, Reader

T = TypeVar("T")
R = TypeVar("R")
_ATTEMPTS = 3
_KEY = "references"


class _Shared:
    """The resolver for one version of the index. What it works out serves every request until the index changes."""

    def __init__(self, request: Request, reader: Reader) -> None:
        project = request.project
        self.resolver = Resolver(Codebase(reader.code_files(), project.indexer, project.reference_facts))
        self.lock = threading.Lock()
        self.is_spoiled = False
        """Whether it has drawn conclusions without some file's facts."""


def resolve_fresh(
    request: Request,
    path: str,
    resolve: Callable[[Resolver], list[tuple[File, T]]],
    cite: Callable[[Reader, Citations, File, T], Iterable[R]],
) -> tuple[list[R], bool]:
    """Answer a question about the file at `path`, and tell whether the answer is complete.

    `resolve` gives findings in files, and runs outside the index's reader because it may wait for parsers. `cite` turns
    each finding in a file that is unchanged into results. If a file has changed, both run again.
    """
    results: list[R] = []
    deadline = None
    for _ in range(_ATTEMPTS):
        shared, is_fresh = read_fresh(request, lambda reader, _: _find_shared(request, reader), lambda _: [path])
        if shared is None:
            break
        deadline = deadline or time.monotonic() + QUERY_WAIT_SECONDS
        budget = Budget(request.work_tree, request.job, deadline)
        findings = _resolve(shared, budget, resolve)
        request.project.reference_facts.fill_soon()
        own = shared.resolver.codebase.files.get(path)
        results, is_current = _cite(request, [*([own] if own else []), *budget.stale], findings, cite)
        if is_current:
            return results, is_fresh and not budget.has_run_out and request.project.indexer.is_complete()
    return results, False


def find_definition(resolver: Resolver, path: str, symbol: Symbol) -> Definition | None:
    """Find a symbol among its file's facts. Return None if the file's references are not read."""
    source = resolver.codebase.source(path)
    namesakes = source.named(symbol.qualified_name) if source else []
    return min(namesakes, key=lambda one: abs(one.declaration.line - symbol.line), default=None)


def symbol_at(reader: Reader, file: File, number: int) -> Symbol | None:
    """Return one of a file's symbols by its number."""
    entry = reader.entry(file, number) if 0 <= number < file.entry_count else None
    return entry if isinstance(entry, Symbol) else None


def _find_shared(request: Request, reader: Reader) -> _Shared:
    shared: _Shared | None = reader.derived.get(_KEY)
    if not shared or shared.is_spoiled or shared.resolver.codebase.loaded_expressions > MAX_CACHED_EXPRESSIONS:
        shared = reader.derived[_KEY] = _Shared(request, reader)
    return shared


def _resolve(shared: _Shared, budget: Budget, resolve: Callable[[Resolver], T]) -> T:
    with shared.lock:
        budget.has_run_out = shared.is_spoiled
        shared.resolver.codebase.budget = budget
        is_sound = False
        try:
            findings = resolve(shared.resolver)
            is_sound = not (budget.has_run_out or budget.stale)
        finally:
            shared.is_spoiled = not is_sound
        return findings


def _cite(
    request: Request,
    relied_on: list[File],
    findings: list[tuple[File, T]],
    cite: Callable[[Reader, Citations, File, T], Iterable[R]],
) -> tuple[list[R], bool]:
    """Cite the findings in files that are unchanged, and tell whether all of them are."""
    files = {*relied_on, *(file for file, _ in findings)}

    def read(reader: Reader, citations: Citations) -> tuple[list[R], bool]:
        indexed = {file: now for file in files if (now := reader.file_at(file.path)) and citations.is_current(now)}
        current = {file: now for file, now in indexed.items() if now.digest == file.digest}
        cited = [(current[file], finding) for file, finding in findings if file in current]
        return [result for pair in cited for result in cite(reader, citations, *pair)], len(current) == len(files)

    answer, _ = read_fresh(request, read, lambda _: [file.path for file in files])
    return answer or ([], False)
