"""Adding to an answer who uses a symbol, what it calls, and the tests that reach it."""

import re
from collections.abc import Sequence

from postil.memory.features.code.reaching_tests import find_tests, is_in_test
from postil.memory.features.code.related_tests import choose_tests
from postil.memory.features.references import Use, find_callees, find_references
from postil.memory.features.search.citations import Citations
from postil.memory.features.search.fresh import read_fresh
from postil.memory.request import Request
from postil.protocol.extracted.entries import Symbol
from postil.protocol.methods.code import DEFAULT_LIMITS, CalledSymbol, CallSite, CodeReading, ReachingTest
from postil.protocol.secrets import redact_start
from postil.protocol.text import one_line
from postil.ranking.index.roles import subject_of
from postil.store.index.reader import Reader

_LINE_CHARS = 100
_FEW = 3
"""How many possible uses, and how many in tests, a brief list holds."""
_MAX_LIKELY = 6
_MAX_FILES_RATED = 40


def add_callers(
    request: Request, reading: CodeReading, path: str, overloads: Sequence[Symbol], *, is_brief: bool
) -> None:
    """Add the uses of a symbol, one for each line. Sure ones come first, then calls, then those outside tests.

    Possible ones go by how likely they are. A brief list stops where the rest would tell little.
    """
    found = [find_references(request, path, symbol) for symbol in overloads]
    lines: dict[tuple[str, int], Use] = {}
    for use in sorted(
        (use for references in found for use in references.uses),
        key=lambda use: (not use.sure, not use.is_call, is_in_test(use), use.role, use.path, use.line),
    ):
        lines.setdefault((use.path, use.line), use)
    sure = [use for use in lines.values() if use.sure]
    possible = [use for use in lines.values() if not use.sure]
    shown_count = len(lines)
    # With no owner and no sure use, as in a language whose names are not resolved, one is as likely as another.
    if len(possible) > _FEW and (sure or "." in overloads[0].qualified_name):
        likely = _find_likely(request, path, overloads[0], possible)
        possible.sort(key=lambda use: ((use.path, use.line) not in likely, is_in_test(use)))
        shown_count = len(sure) + max(min(len(likely), _MAX_LIKELY), 0 if sure else _FEW)
    uses = [*sure, *possible]
    if is_brief:
        uses = uses[: min(shown_count, DEFAULT_LIMITS["callers"])]
        while sum(map(is_in_test, uses)) > _FEW and is_in_test(uses[-1]):
            uses.pop()
    reading.callers = [
        CallSite(use.path, use.line, use.enclosing.qualified_name if use.enclosing else None, use.sure, use.is_call)
        for use in uses
    ]
    reading.totals["callers"] = len(lines)
    reading.sure_callers = len(sure)
    reading.complete = all(references.is_complete for references in found)


def _find_likely(request: Request, path: str, symbol: Symbol, uses: list[Use]) -> set[tuple[str, int]]:
    """Find the likely uses: their file names the symbol's owner or imports its module, or their line has either."""
    owner = symbol.qualified_name.rpartition(".")[0].rpartition(".")[2]
    module = path.rpartition("/")[2].partition(".")[0]
    import_line = re.compile(rf"(?m)^(?:import|from|use|#include|.*\brequire)\b.*\b{re.escape(module)}\b")
    receivers = {owner.lower(), subject_of(path)} - {""}
    paths = list(dict.fromkeys(use.path for use in uses))[:_MAX_FILES_RATED]

    def read(reader: Reader, citations: Citations) -> set[tuple[str, int]]:
        texts = {file.path: citations.text_of(file) for file in map(reader.file_at, paths) if file}
        related = {each for each, text in texts.items() if (owner and owner in text) or import_line.search(text)}
        lines = {each: text.split("\n") for each, text in texts.items()}
        likely = set()
        for use in uses:
            line = "".join(lines.get(use.path, [])[use.line - 1 : use.line]).lower().replace("_", "")
            if use.path in related or any(f"{each}." in line for each in receivers):
                likely.add((use.path, use.line))
        return likely

    return read_fresh(request, read, lambda _: paths)[0] or set()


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


def add_tests(
    request: Request, reading: CodeReading, path: str, overloads: Sequence[Symbol], *, is_brief: bool
) -> None:
    """Add a symbol's tests. A brief list leaves out the possible ones of other files, if it has anything better."""
    reaching, is_complete = find_tests(request, [(path, symbol) for symbol in overloads])

    def read(reader: Reader, citations: Citations) -> list[ReachingTest]:
        return choose_tests(reader, citations, path, overloads[0], reaching)

    reading.tests = read_fresh(request, read, lambda tests: [path, *(test.path for test in tests)])[0] or []
    reading.totals["tests"] = len(reading.tests)
    trusted = {test.path for test in reading.tests if test.sure or test.is_paired_only}
    while is_brief and trusted and reading.tests[-1].path not in trusted:
        reading.tests.pop()
    if not is_complete:
        reading.remarks.append("Other tests may reach it, through callers that were not followed.")
