"""Choosing the tests to run: those that changed, those that reach a change, and those named after or beside one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import get_args

from postil.extractors.code.languages import language_of
from postil.memory.features.code.paired_tests import count_shared_folders, tested_folder
from postil.memory.features.code.reaching_tests import find_tests, is_test_name
from postil.memory.features.impact.effects import Effect
from postil.memory.request import Request
from postil.protocol.extracted.entries import Symbol
from postil.protocol.extracted.records import Role
from postil.protocol.impact import SuggestedTests, TestReason
from postil.ranking.index.roles import role_of, subject_of
from postil.ranking.words import words_of

_REASONS = get_args(TestReason)
_MAX_USERS_FOLLOWED = 10
_MAX_NAMED_AFTER = 3
_MAX_NEARBY = 8
_WHOLE_FILE = ""
_TEST_FILE_NAME = re.compile(r"(?:^|/)test_[^/]*$|(?:[._-](?:test|spec)|[a-z](?:Tests?|Spec))\.\w+$")
_TEST_DECLARATION = re.compile(
    r"""(?m)\b(?:def|fn|func?|function|void) [Tt]est|^[ \t]*(?:(?:it|test|describe)(?:\.\w+)? ?[("'`]|TEST\w*\("""
    r"|@\w*[Tt]est\b|#?\[[\w:]*(?:[Tt]est|Fact|Theory))"
)

_Suggestion = tuple[str, str, TestReason, int]
"""A file, a test in it or `_WHOLE_FILE`, the reason, and how many functions lie between the test and the change."""


def choose_tests(request: Request, effects: list[Effect], remarks: list[str]) -> list[SuggestedTests]:
    """List the test files to run, with the most telling first."""
    test_files = [path for path in request.snapshot.files if _is_test_file(path) and language_of(path)]
    test_files = list(filter(request.work_tree.is_file, test_files))
    named = list(_find_named(test_files, effects))
    found = [*_find_changed(request, effects), *_find_reaching(request, effects, remarks), *named]
    by_path: dict[str, list[_Suggestion]] = defaultdict(list)
    for suggestion in (*found, *_find_nearby(test_files, effects)):
        by_path[suggestion[0]].append(suggestion)
    named_paths = {path for path, *_ in named}
    ranked = []
    for path, suggestions in by_path.items():
        if not _is_runnable(request, path):
            continue
        suggestions.sort(key=lambda each: (_REASONS.index(each[2]), each[3]))
        _, _, reason, hops = suggestions[0]
        tests = list(dict.fromkeys(test for _, test, why, _ in suggestions if why not in ("name", "nearby")))
        rank = reason != "changed", path not in named_paths, _REASONS.index(reason), hops, -len(tests), path
        ranked.append((rank, SuggestedTests(path, reason, [] if _WHOLE_FILE in tests else tests)))
    return [tests for _, tests in sorted(ranked, key=lambda pair: pair[0])]


def _is_runnable(request: Request, path: str) -> bool:
    """Tell a file or a folder of tests from the helpers and data that lie among them."""
    if not language_of(path):
        return request.snapshot.is_folder(path)
    return bool(_TEST_FILE_NAME.search(path) or _TEST_DECLARATION.search(request.snapshot.text(path)))


def _is_test_file(path: str) -> bool:
    return role_of(path, document=False) is Role.TEST


def _find_changed(request: Request, effects: list[Effect]) -> Iterator[_Suggestion]:
    """Yield the tests that are part of the change. A change to anything else in their file may touch them all."""
    with_tests = {effect.edit.file.path for effect in effects if effect.symbol and is_test_name(effect.symbol)}
    for effect in effects:
        path, symbol = effect.edit.file.path, effect.symbol
        if symbol and is_test_name(symbol) and (_is_test_file(path) or "tests." in symbol.qualified_name):
            yield path, symbol.qualified_name, "changed", 0
        elif path.rpartition("/")[2] == "conftest.py":  # pytest applies it to its folder, with no import.
            yield path.rpartition("/")[0] or ".", _WHOLE_FILE, "changed", 0
        elif _is_test_file(path) and path not in with_tests and request.snapshot.exists(path):
            yield path, _WHOLE_FILE, "changed", 0


def _find_reaching(request: Request, effects: list[Effect], remarks: list[str]) -> Iterator[_Suggestion]:
    """Follow calls back from what changed, and from the functions that name a file or something that has gone."""
    changed = [(each.edit.file.path, each.symbol) for each in effects if each.symbol and each.is_traced]
    users: dict[tuple[str, int], Symbol] = {}
    for effect in effects:
        naming = effect.mentions if effect.edit.old or effect.edit.new else effect.mentions + effect.callers
        for use in naming:
            if use.role is Role.TEST:
                is_test = use.enclosing is not None and is_test_name(use.enclosing)
                test = use.enclosing.qualified_name if use.enclosing and is_test else _WHOLE_FILE
                yield use.path, test, "reaches" if use.sure else "may_reach", 0
        for use in naming[:_MAX_USERS_FOLLOWED]:
            if use.enclosing and use.role is not Role.TEST:
                users[use.path, use.enclosing.line] = use.enclosing
    direct = find_tests(request, changed)
    for each in direct.tests:
        yield each.path, each.symbol or _WHOLE_FILE, "reaches" if each.sure else "may_reach", len(each.via)
    for each in find_tests(request, [(path, symbol) for (path, _), symbol in users.items()]).tests:
        yield each.path, each.symbol or _WHOLE_FILE, "may_reach", len(each.via) + 1
    if not direct.is_complete:
        remarks.append("Calls were followed only a few steps back, so more tests may reach the change.")


def _find_named(test_files: list[str], effects: list[Effect]) -> Iterator[_Suggestion]:
    """Yield the test files named after a changed file or symbol. They may reach it by a URL or a command line."""
    by_subject: dict[str, list[str]] = defaultdict(list)
    for path in test_files:
        by_subject[subject_of(path)].append(path)
    subjects = {
        (effect.edit.file.path, subject)
        for effect in effects
        if effect.is_traced and not _is_test_file(effect.edit.file.path)
        for subject in _list_subjects(effect)
    }
    for path, subject in sorted(subjects):
        shared = {test: count_shared_folders(path, test) for test in by_subject.get(subject, ())}
        nearest = [test for test, count in shared.items() if count == max(shared.values())]
        if len(nearest) <= _MAX_NAMED_AFTER:
            yield from ((test, _WHOLE_FILE, "name", 0) for test in nearest)


def _list_subjects(effect: Effect) -> Iterator[str]:
    yield subject_of(effect.edit.file.path)
    node = effect.edit.new or effect.edit.old
    if node and not node.fingerprint.is_secondary:
        yield from ("".join(words_of(part)) for part in node.symbol.qualified_name.split("."))


def _find_nearby(test_files: list[str], effects: list[Effect]) -> Iterator[_Suggestion]:
    """Yield the tests in a changed file's folder or its `tests` folder, if they are few. A framework may call it."""
    by_folder: dict[str, list[str]] = defaultdict(list)
    for path in test_files:
        by_folder[tested_folder(path)].append(path)
    paths = {effect.edit.file.path for effect in effects if effect.is_traced}
    for folder in {path.rpartition("/")[0] for path in paths if language_of(path) and not _is_test_file(path)}:
        if folder and len(by_folder[folder]) <= _MAX_NEARBY:
            yield from ((test, _WHOLE_FILE, "nearby", 0) for test in by_folder[folder])
