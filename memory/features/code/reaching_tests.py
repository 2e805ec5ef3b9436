"""Finding the tests that reach a symbol: those that use it, or that use its sure callers, a few calls away."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from postil.memory.features.references import Use, find_references
from postil.memory.request import Request
from postil.protocol.extracted.entries import Symbol
from postil.protocol.extracted.records import Role
from postil.protocol.methods.code import ReachingTest
from postil.protocol.patterns import lazy_pattern

_MAX_HOPS = 3
"""How many functions may lie between a test and the symbol."""
_MAX_CALLERS_FOLLOWED = 40
_MORE_FOLLOWED_PER_SYMBOL = 5
_MAX_FOLLOWED_IN_ALL = 400
_TEST_NAME = lazy_pattern(r"(?:[Tt]est|Benchmark|Fuzz|Example|should)(?![a-z])")
_TEST_MODULE = lazy_pattern(r"(?:^|\.)tests?\.")
"""Rust keeps tests in a module beside the code."""


class FoundTests(NamedTuple):
    """The tests that reach some symbols, the sure and the nearest first."""

    tests: list[ReachingTest]
    is_complete: bool
    """False if some callers were not followed, or the index is partial."""


class _Step(NamedTuple):
    """A symbol whose uses are still to be looked at."""

    path: str
    symbol: Symbol
    via: list[str]
    as_test: ReachingTest | None = None
    """For a function in test code: how to list it if nothing calls it, since a test runner then does."""


def find_tests(request: Request, symbols: Iterable[tuple[str, Symbol]]) -> FoundTests:
    """Find the tests that reach any of these symbols, given with their paths. Each test is listed once.

    Only a test that names a symbol itself may be a possible one. A chain of guesses would reach every test.
    """
    queue = deque(_Step(path, symbol, []) for path, symbol in symbols)
    seen = {(step.path, step.symbol.line) for step in queue}
    room = min(_MAX_CALLERS_FOLLOWED + _MORE_FOLLOWED_PER_SYMBOL * len(queue), _MAX_FOLLOWED_IN_ALL)
    found: list[ReachingTest] = []
    is_complete = True
    while queue:
        step = queue.popleft()
        references = find_references(request, step.path, step.symbol)
        is_complete &= references.is_complete
        uses = [use for use in references.uses if use.sure or not step.via]
        if step.as_test and not uses:
            found.append(step.as_test)
        for use in uses:
            caller = use.enclosing
            test = None
            if is_in_test(use):
                test = ReachingTest(use.path, use.line, caller.qualified_name if caller else None, use.sure, step.via)
            is_last = caller is None or not use.sure or bool(test and _TEST_NAME.match(caller.name))
            if not is_last and (len(step.via) == _MAX_HOPS or not room):
                is_last, is_complete = True, False
            if test and is_last:
                found.append(test)
            elif caller and not is_last and (use.path, caller.line) not in seen:
                seen.add((use.path, caller.line))
                queue.append(_Step(use.path, caller, [caller.name, *step.via], test))
                room -= 1
    return FoundTests(_keep_nearest(found), is_complete)


def is_test_name(symbol: Symbol) -> bool:
    """Tell whether a symbol has the kind of name by which a test runner finds a test."""
    return _TEST_NAME.match(symbol.name) is not None


def is_in_test(use: Use) -> bool:
    """Tell whether a use stands in test code."""
    return use.role == Role.TEST or bool(use.enclosing and _TEST_MODULE.search(use.enclosing.qualified_name))


def _keep_nearest(tests: list[ReachingTest]) -> list[ReachingTest]:
    """Keep the surest and shortest way in which each test reaches a symbol."""
    nearest: dict[tuple[str, str | int], ReachingTest] = {}
    for test in sorted(tests, key=lambda test: (not test.sure, len(test.via), test.path, test.line)):
        nearest.setdefault((test.path, test.symbol or test.line), test)
    return list(nearest.values())
