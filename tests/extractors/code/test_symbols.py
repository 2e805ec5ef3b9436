"""Each fixture stands beside the symbols expected of it. `POSTIL_REWRITE=1` rewrites those files."""

import os
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from postil.extractors.code.fallback import scan_symbols
from postil.extractors.code.grammars import QUERY_FOLDER, load_grammar, query_names
from postil.extractors.code.languages import CONTAINERS, LANGUAGES, language_of
from postil.extractors.code.symbols import extract_symbols
from postil.extractors.code.tokens import tokenize_symbols
from postil.protocol.extracted.entries import SymbolKind

FIXTURES = sorted(path for path in (Path(__file__).parent / "fixtures").iterdir() if language_of(path.name))
each_fixture = pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)


def read(fixture):
    return language_of(fixture.name), fixture.read_text(encoding="utf-8").encode()


def render(symbol):
    lines = f"{symbol.line} ({symbol.start_line}-{symbol.end_line})"
    kind = f"declared {symbol.kind}" if symbol.declared_only else symbol.kind
    doc = f" | {symbol.doc!r}" if symbol.doc else ""
    return f"{lines} {kind} {symbol.qualified_name} | {symbol.signature}{doc}\n"


def check(fixture, expected):
    actual = "".join(map(render, extract_symbols(*read(fixture))))
    if os.environ.get("POSTIL_REWRITE"):
        expected.write_text(actual, encoding="utf-8", newline="\n")
    assert actual == expected.read_text(encoding="utf-8")


@each_fixture
def test_fixture_gives_its_symbols(fixture):
    check(fixture, fixture.with_suffix(".expected"))


@each_fixture
def test_patterns_alone_find_most_symbols_and_invent_none(fixture):
    parsed = {(symbol.name, symbol.line): symbol.kind for symbol in extract_symbols(*read(fixture))}
    scanned = {(symbol.name, symbol.line) for symbol in scan_symbols(*read(fixture))}
    wanted = {key for key, kind in parsed.items() if kind not in ("constant", "variable", "property", "field")}
    assert scanned <= set(parsed)
    assert len(scanned & wanted) >= 0.6 * len(wanted)


@each_fixture
def test_every_stage_of_typing_gives_names_on_their_lines(fixture):
    language, whole = read(fixture)
    text = whole.decode()
    for length in range(0, len(text), 11):
        for source in (text[:length], text[:length] + text[length + 9 :]):
            lines = source.split("\n")
            outlined = [symbol for symbol, _ in tokenize_symbols(language, source.encode())]
            for symbol in outlined + scan_symbols(language, source.encode()):
                assert 1 <= symbol.start_line <= symbol.line <= symbol.end_line <= len(lines), source
                assert symbol.name in lines[symbol.line - 1], source
                assert "\n" not in symbol.signature


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_language_has_a_fixture_and_queries_that_compile(language):
    assert {kind for kind, _ in load_grammar(language).definition_captures.values()} <= set(get_args(SymbolKind))
    assert language in [language_of(fixture.name) for fixture in FIXTURES]


def test_every_query_file_belongs_to_a_language():
    used = {name for language in (*LANGUAGES, *CONTAINERS) for name in query_names(language)}
    assert used == {path.stem for path in QUERY_FOLDER.iterdir()}


@pytest.mark.parametrize(
    ("path", "name"),
    [("a/B.PY", "python"), ("a.d.cts", "typescript"), ("a.h", "cpp"), ("x\\Rakefile", "ruby"), ("go", None),
     ("a.py/notes", None), ("a.md", None)],
)  # fmt: skip
def test_language_follows_the_file_name(path, name):
    assert getattr(language_of(path), "name", None) == name


@pytest.mark.parametrize(
    ("line", "name"),
    [(b"#!/usr/bin/python3.11 -u", "python"), (b"#! /bin/sh\r", "shell"), (b"#!/usr/bin/env A=1 node", "javascript"),
     (b"#!/usr/bin/env -S npx tsx", "typescript"), (b"#!/usr/bin/env ruby", "ruby"), (b"#!/opt/python/perl", None),
     (b"#!/usr/bin/make -f\nsh", None), (b"# bash", None), (b"#!\xff", None)],
)  # fmt: skip
def test_a_shebang_gives_the_language_of_a_file_with_no_extension(line, name):
    assert getattr(language_of("v1.2/deploy", line + b"\n"), "name", None) == name
    assert language_of("deploy.md", line) is None


def test_table_and_fallback_load_no_parser():
    code = "import sys, postil.extractors.code.fallback; print([m for m in sys.modules if 'tree_sitter' in m])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_long_signatures_values_and_docs_are_capped():
    source = f'TABLE = [{"1, " * 900}]\ndef wide({"a, " * 900}):\n    """{"word " * 900}"""\n'
    table, wide = extract_symbols(language_of("a.py"), source.encode())
    assert len(table.signature) < 100
    assert (len(wide.signature), wide.signature[-1]) == (1000, "…")
    assert (len(wide.doc), wide.doc[-1]) == (1000, "…")


def test_patterns_take_only_a_line_of_decorators_for_decorators():
    source = b"@objc(K) class K {\n  func first() {}\n  @inlinable\n  func second() {}\n}\n"
    symbols = scan_symbols(language_of("a.swift"), source)
    assert [(s.qualified_name, s.start_line) for s in symbols] == [("K", 1), ("K.first", 2), ("K.second", 3)]


@pytest.mark.parametrize(
    "definition",
    [
        "type A<T> = Merge<\n  T\n>",
        "type A<\n  T\n> = T extends {\n  a: infer R\n}\n  ? R\n  : never",
        "type A = {\n  a: 1\n} & {\n  b: 2\n}",
        "type A =\n| 'a'\n| 'b'",
        "const A = wrap({\n  a: 1,\n}, {\n  b: 2,\n})",
    ],
)
def test_patterns_follow_a_definition_past_a_closer_at_its_own_indentation(definition):
    symbols = scan_symbols(language_of("a.ts"), f"{definition}\ntype B = 1\n".encode())
    last = definition.count("\n") + 1
    assert [(symbol.name, symbol.end_line) for symbol in symbols] == [("A", last), ("B", last + 1)]


def test_a_misread_call_signature_is_no_method():
    source = b"interface K {\n  S<\n      B>\n  <, Code>(\n    )}\n"
    assert [s.name for s in extract_symbols(language_of("a.ts"), source) if s.kind != "field"] == ["K"]


def test_deep_nesting_needs_no_recursion():
    source = b"function deep() { return " + b"[" * 5000 + b"]" * 5000 + b" }"
    [(symbol, tokens)] = tokenize_symbols(language_of("a.js"), source)
    assert (symbol.name, tokens.count("[")) == ("deep", 5000)
