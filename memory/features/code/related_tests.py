"""Choosing the tests that are worth reading with a symbol, from those that reach it and those in its own test files."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from postil.extractors.code.suites import find_blocks
from postil.memory.features.code.names import read_symbols
from postil.memory.features.code.paired_tests import find_paired_files
from postil.memory.features.code.reaching_tests import is_test_name
from postil.memory.features.search.citations import Citations
from postil.protocol.extracted.entries import Symbol
from postil.protocol.extracted.records import Role
from postil.protocol.methods.code import ReachingTest
from postil.protocol.secrets import redact_start
from postil.ranking.query import literal_terms
from postil.store.index.reader import File, Reader

_MAX_FILES_READ = 12
_MAX_UNREACHED = 3
_MAX_BODY_CHARS = 4000
_TITLE_CHARS = 200
_NAME_WEIGHT = 4
"""What a word of the symbol's name counts for, beside one of its body."""
_TITLE_WEIGHT = 2
"""The same for a word of a test's name or title."""
_TEST_MARK = re.compile(r"@\w*Test\b|\[[\w:]*(?:[Tt]est|Fact|Theory)")


class _Test(NamedTuple):
    """A test's lines. It has either a qualified name or a title."""

    line: int
    end_line: int
    symbol: str | None
    title: str
    heading: str
    """Its own name, or its title with those of the groups around it."""
    text: str


def choose_tests(
    reader: Reader, citations: Citations, path: str, symbol: Symbol, reaching: Sequence[ReachingTest]
) -> list[ReachingTest]:
    """Give each test its lines and title, add the closest of the paired files' others, and put the best first."""
    source = reader.file_at(path)
    paired = find_paired_files(reader, path, symbol) if source and source.role != Role.TEST else []
    paired_paths = [file.path for file in paired]
    paths = list(dict.fromkeys([*paired_paths, *(test.path for test in reaching)]))[:_MAX_FILES_READ]
    files = [file for file in map(reader.file_at, paths) if file and citations.is_current(file)]
    tests = {file.path: _read_tests(reader, citations, file) for file in files}

    chosen: dict[tuple[str, int], tuple[ReachingTest, _Test | None]] = {}
    for each in reaching:
        around = [test for test in tests.get(each.path, ()) if test.line <= each.line <= test.end_line]
        if test := max(around, key=lambda test: test.line, default=None):
            described = replace(each, symbol=test.symbol, title=test.title, lines=(test.line, test.end_line))
            chosen.setdefault((each.path, test.line), (described, test))
        else:
            chosen.setdefault((each.path, each.line), (each, None))
    others = [(path, test) for path in paired_paths for test in tests.get(path, ()) if (path, test.line) not in chosen]

    body = citations.read_lines(source, symbol.line, symbol.end_line) if source else ""
    rated = [*(test for _, test in chosen.values() if test), *(test for _, test in others)]
    closeness = _rate_closeness(symbol, body[:_MAX_BODY_CHARS], rated)
    sure = [closeness[test] for each, test in chosen.values() if test and each.sure and each.path in paired_paths]
    others = [pair for pair in others if closeness[pair[1]] > max(sure, default=-1)]
    others.sort(key=lambda pair: -closeness[pair[1]])
    for test_path, test in others[: max(_MAX_UNREACHED - len(sure), 0)]:
        lines = (test.line, test.end_line)
        each = ReachingTest(test_path, test.line, test.symbol, False, [], lines, test.title, is_paired_only=True)
        chosen[test_path, test.line] = each, test

    def rank(pair: tuple[ReachingTest, _Test | None]) -> tuple[float, ...]:
        each, test = pair
        # What is in test code and is no test, such as a benchmark, comes late.
        distance = (not each.sure, each.is_paired_only, test is None, len(each.via))
        return each.path not in (path, *paired_paths), *distance, -closeness[test] if test else 0

    return [each for each, _ in sorted(chosen.values(), key=rank)]


def _read_tests(reader: Reader, citations: Citations, file: File) -> list[_Test]:
    """List a file's test functions, and the blocks that hold no others."""
    text = citations.text_of(file)
    lines, tests = text.split("\n"), []
    for symbol in read_symbols(reader, file):
        head = "\n".join(lines[symbol.start_line - 1 : symbol.line])
        if symbol.kind in ("function", "method") and (is_test_name(symbol) or _TEST_MARK.search(head)):
            body = "\n".join(lines[symbol.line - 1 : symbol.end_line])
            tests.append(_Test(symbol.line, symbol.end_line, symbol.qualified_name, "", symbol.name, body))
    blocks = find_blocks(text) if file.role == Role.TEST else []
    titles: list[str] = []
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        titles[block.depth :] = [block.title]
        if not (after and after.depth > block.depth):
            body = "\n".join(lines[block.line - 1 : block.end_line])
            title = redact_start(block.title, _TITLE_CHARS)
            tests.append(_Test(block.line, block.end_line, None, title, " ".join(titles), body))
    return tests


def _rate_closeness(symbol: Symbol, body: str, tests: list[_Test]) -> dict[_Test, float]:
    """Rate each test by the words that it shares with a symbol. A word that few of them have counts for most."""
    weights = {term.text: 1 for term in literal_terms(" ".join(set(re.findall(r"\w{3,}", body))))}
    weights |= {term.text: _NAME_WEIGHT for term in literal_terms(symbol.name)}
    texts = {test: test.text[:_MAX_BODY_CHARS].lower().replace("_", "") for test in tests}
    held = {test: [word for word in weights if word in text] for test, text in texts.items()}
    counts = Counter(word for words in held.values() for word in words)
    ratings = {}
    for test, words in held.items():
        heading = test.heading.lower().replace("_", "")
        total = sum(
            weights[word] * math.log(len(tests) / counts[word]) * (_TITLE_WEIGHT if word in heading else 1)
            for word in words
        )
        ratings[test] = total / math.log(len(texts[test]) + _TITLE_CHARS)
    return ratings
