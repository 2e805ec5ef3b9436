"""Each fixture has the symbols expected of it in `expected`. `POSTIL_REWRITE=1` rewrites those files."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from postil.extractors.declarative.formats import DECLARATIVE_FORMATS, declarative_format_of
from postil.extractors.declarative.grammars import QUERY_FOLDER
from postil.extractors.declarative.symbols import extract_symbols, load_parser, tokenize_symbols

FOLDER = Path(__file__).parent / "fixtures"
FIXTURES = sorted(path for path in FOLDER.iterdir() if path.is_file())
each_fixture = pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)


def symbols_of(path, text):
    return extract_symbols(declarative_format_of(path), path, text.encode())


def names_in(path, text):
    return [symbol.qualified_name for symbol in symbols_of(path, text)]


@each_fixture
def test_fixture_gives_its_symbols(fixture):
    actual = "".join(
        f"{found.line} ({found.start_line}-{found.end_line}) {found.kind} {found.qualified_name} [{found.name}]"
        f" | {found.signature}{f' | {found.doc!r}' if found.doc else ''}\n"
        for found in symbols_of(fixture.name, fixture.read_text(encoding="utf-8"))
    )
    expected = FOLDER / "expected" / f"{fixture.name.lstrip('.').lower()}.txt"
    if os.environ.get("POSTIL_REWRITE"):
        expected.write_text(actual, encoding="utf-8", newline="\n")
    assert actual == expected.read_text(encoding="utf-8")


@each_fixture
def test_a_half_typed_file_has_each_name_on_its_line(fixture):
    whole = fixture.read_text(encoding="utf-8")
    format = declarative_format_of(fixture.name)
    for cut in range(0, len(whole), 17):
        for text in (whole[:cut], whole[cut:], whole[:cut] + whole[cut + 5 :]):
            symbols = symbols_of(fixture.name, text)
            assert symbols == [symbol for symbol, _ in tokenize_symbols(format, fixture.name, text.encode())]
            lines = text.split("\n")
            for symbol in symbols:
                assert symbol.name
                assert symbol.name in lines[symbol.line - 1]
                assert 1 <= symbol.start_line <= symbol.line <= symbol.end_line <= len(lines)


def test_every_format_has_a_fixture_and_every_query_compiles():
    assert {declarative_format_of(fixture.name) for fixture in FIXTURES} == set(DECLARATIVE_FORMATS)
    assert {path.stem for path in QUERY_FOLDER.iterdir()} == {row.name for row in DECLARATIVE_FORMATS if row.grammar}
    for row in DECLARATIVE_FORMATS:
        load_parser(row)


def test_looking_up_a_format_loads_no_grammar():
    script = "import sys, postil.extractors.declarative.formats; print('tree_sitter' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("db/V1__INIT.SQL", "sql"),
        ("deploy\\Dockerfile.prod", "dockerfile"),
        ("web.Dockerfile", "dockerfile"),
        ("Makefile.am", "make"),
        (".justfile", "just"),
        (".env.local.example", "env"),
        ("env.yml.example", "yaml"),
        ("phpunit.xml.dist", "xml"),
        (".env", None),
        ("makefile.py", None),
        ("Dockerfile.md", None),
        ("logo.svg", None),
        ("json", None),
        ("dist", None),
        ("schema.sql/notes", None),
    ],
)
def test_a_name_gives_its_format(path, name):
    found = declarative_format_of(path)
    assert (found and found.name) == name


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("a.yml", "a:\n  b: [1\nc:\n  d: 2\n", ["a", "a.b", "c", "c.d"]),
        ("a.yml", "a: 1\n<<<<<<< HEAD\nb: 2\n=======\nb: 3\n>>>>>>> x\nc: 4\n", ["a", "b", "b", "c"]),
        ("a.yml", "a:\n\tb: 1\n  c: 2\n", ["a", "a.b", "a.c"]),
        ("Dockerfile", "RUN <<EOF \nls \nEOF \nENV A=1 \n", ["A"]),
        ("a.json", '{"a": 1 "b": 2, "c": {"d": 3}}', ["c", "c.d"]),
        ("a.toml", "a = 1\nb = = \n[c]\nd = 2\n", ["a", "c", "c.d"]),
        ("a.tf", 'module "a" {\n  b = (\n\nvariable "c" {}\nlocals {\n  d = 1\n}\n', ["module.a", "var.c", "local.d"]),
        ("a.xml", '<mapper namespace="M"><select id="a">1 < 2 && 3</select><delete id="b"/></mapper>', ["M.a", "M.b"]),
        ("a.sql", "CREATE TABLE a (b int,\nCREATE TABLE c (d int);", ["a", "a.b", "c", "c.d"]),
    ],
)
def test_an_error_does_not_lose_what_follows(path, text, names):
    assert [name for name in names_in(path, text) if name in names] == names


def test_a_dockerfiles_heredoc_may_have_a_lower_case_tag():
    text = "RUN <<eot\nenv QUOTED=1 make\neot\nRUN echo $((1<<bits))\nENV A=1\n"
    assert names_in("Dockerfile", text) == ["A"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("icon.xml", '<svg id="icon"><path id="arrow"/></svg>'),
        ("kernel.config", "CONFIG_A=\"<b id='c'/>\"\n"),
        ("model.sql", "{{ config(materialized='table') }}\nSELECT 'CREATE TABLE a (b int)' FROM {{ ref('c') }}"),
    ],
)
def test_pictures_and_queries_declare_nothing(path, text):
    assert symbols_of(path, text) == []


def test_scripts_are_targets_in_each_manifest():
    for path, key in [("web/package.json", "scripts"), ("composer.json", "scripts"), ("deno.json", "tasks")]:
        assert [found.kind for found in symbols_of(path, json.dumps({key: {"dev": "run"}}))] == ["key", "target"]


def test_a_large_file_loses_its_deepest_keys_first():
    settings = {f"group{number}": {"size": {"min": 1, "max": 2}} for number in range(500)}
    expected = [name for group in settings for name in (group, f"{group}.size")]
    assert names_in("a.json", json.dumps(settings, indent=1)) == expected


def test_yaml_is_read_past_the_last_line_that_its_grammar_can_count():
    symbols = symbols_of("a.yml", "first:\n" + "  - 1\n" * 33_000 + "last: 2\n")
    assert [(symbol.name, symbol.line) for symbol in symbols] == [("first", 1), ("last", 33_002)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.yml", "a:\n" + "- " * 2000 + "b"),
        ("a.yml", "".join(" " * depth + "a:\n" for depth in range(400))),
        ("a.json", '{"a":' * 2000 + "1" + "}" * 2000),
        ("a.toml", "a = " + "[" * 2000 + "]" * 2000),
        ("a.proto", "message a {" * 2000),
        ("a.xml", '<b id="a">' * 1000 + "</b>" * 1000),
    ],
    ids=lambda value: value[:6],
)
def test_absurd_nesting_gives_the_outer_symbols(path, text):
    tokenized = tokenize_symbols(declarative_format_of(path), path, text.encode())
    assert tokenized[0][0].qualified_name == "a"
    assert max(len(symbol.qualified_name) for symbol, _ in tokenized) < 1000


@pytest.mark.parametrize(
    "column", ["key jsonb", "period timestamptz", "index serial", "partition boolean", "key bytea"]
)
def test_a_column_may_be_named_like_an_index(column):
    indexes = "KEY time (a), INDEX timestamp USING BTREE (a), PERIOD FOR SYSTEM_TIME (a, b)"
    assert names_in("a.sql", f"CREATE TABLE t ({column}, {indexes});") == ["t", f"t.{column.split()[0]}"]


@pytest.mark.parametrize(
    "later", ["SELECT a\n/\n(b + 1) FROM t;", "SELECT a\n  /\n  b FROM t;", "/*\nGO\n*/ SELECT 1;", "SELECT '\n/\n';"]
)
def test_what_only_looks_like_the_end_of_a_batch_does_not_lengthen_a_function(later):
    text = f"CREATE FUNCTION one() RETURNS int RETURN 1;\nCREATE TABLE t (a int);\n{later}\n"
    assert [(found.name, found.end_line) for found in symbols_of("a.sql", text)] == [("one", 1), ("t", 2), ("a", 2)]


def test_a_slash_ends_a_procedure_unless_it_divides():
    text = "CREATE PROCEDURE p IS\n  n int;\nBEGIN\n  n := 4\n  /\n  2;\nEND;\n/\nSHOW ERRORS\n"
    assert [(found.name, found.end_line) for found in symbols_of("a.sql", text)] == [("p", 7)]


def test_a_slash_ends_a_statement_that_has_no_semicolon():
    text = "CREATE VIEW v AS SELECT a FROM t\n/\nTRUNCATE TABLE t\n/\nCREATE VIEW w AS SELECT b FROM t\n/\n"
    assert [(found.name, found.end_line) for found in symbols_of("a.sql", text)] == [("v", 1), ("w", 5)]


def test_a_search_path_in_a_makefile_is_no_rule():
    assert names_in("Makefile", "vpath %.c src:lib\nvpath-check: a\n\ttrue\n") == ["vpath-check"]
