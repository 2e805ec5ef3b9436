"""Adding to an answer who uses a symbol, what it calls, and the tests that reach it."""

from collections.abc import Sequence

from postil.memory.features.code.reaching_tests import find_tests, is_in_test
from postil.memory.features.references import find_callees, find_references
from postil.memory.features.search.citations import Citations
from postil.memory.features.search.fresh import read_fresh
from postil.memory.request import Request
from postil.protocol.extracted.entries import Symbol
from postil.protocol.methods.code import CalledSymbol, CallSite, CodeReading
from postil.protocol.secrets import redact_start
from postil.protocol.text import one_line
from postil.store.index.reader import Reader

_LINE_CHARS = 100


def add_callers(request: Request, reading: CodeReading, path: str, overloads: Sequence[Symbol]) -> None:
    """Add the uses of a symbol, one for each line. Sure ones come first, then calls, then those outside tests."""
    found = [find_references(request, path, symbol) for symbol in overloads]
    uses = sorted(
        (use for references in found for use in references.uses),
        key=lambda use: (not use.sure, not use.is_call, is_in_test(use), use.role, use.path, use.line),
    )
    sites: dict[tuple[str, int], CallSite] = {}
    for use in uses:
        enclosing = use.enclosing.qualified_name if use.enclosing else None
        sites.setdefault((use.path, use.line), CallSite(use.path, use.line, enclosing, use.sure, use.is_call))
    reading.callers = list(sites.values())
    reading.totals["callers"] = len(sites)
    reading.sure_callers = sum(site.sure for site in reading.callers)
    reading.complete = all(references.is_complete for references in found)


def add_line_texts(request: Request, sites: Sequence[CallSite]) -> None:
    """Give each use the text of its line. That reads its file, so it is done only for those that are shown."""

    def read(reader: Reader, citations: Citations) -> None:
        for site in sites:
            if file := reader.file_at(site.path):
                line = citations.read_lines(file, site.line, site.line).strip()
                site.text = one_line(redact_start(line, 2 * _LINE_CHARS), _LINE_CHARS)

    read_fresh(request, read, lambda _: [site.path for site in sites])


def add_callees(request: Request, reading: CodeReading, path: str, overloads: Sequence[Symbol]) -> None:
    """Add the project's symbols that a symbol calls, each once. Sure ones come first, and then they go by file."""
    callees = [callee for symbol in overloads for callee in find_callees(request, path, symbol)]
    called: dict[tuple[str, int], CalledSymbol] = {}
    for each in sorted(callees, key=lambda each: (not each.sure, each.path != path, each.path, each.line)):
        symbol = each.symbol
        called.setdefault(
            (each.path, symbol.line), CalledSymbol(each.path, symbol.line, symbol.qualified_name, each.sure, each.line)
        )
    reading.callees = list(called.values())
    reading.totals["callees"] = len(called)


def add_tests(request: Request, reading: CodeReading, path: str, overloads: Sequence[Symbol]) -> None:
    """Add the tests that reach a symbol."""
    reading.tests, is_complete = find_tests(request, [(path, symbol) for symbol in overloads])
    reading.totals["tests"] = len(reading.tests)
    if not is_complete:
        reading.remarks.append("Other tests may reach it, through callers that were not followed.")
