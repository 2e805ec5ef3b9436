"""The tokens that anchors hash change with a declaration's meaning, and with nothing else."""

from pathlib import Path

import pytest

from postil.extractors.code.tokens import OWN_NAME
from postil.extractors.declarative.formats import declarative_format_of
from postil.extractors.declarative.symbols import tokenize_symbols

# A file, then the same in another style with comments, then an edit of the first as (old, new).
CASES = {
    "a.yml": (
        "pool:\n  hosts:\n    - one\n    - two\n  note: a long text\n",
        "pool: # Why.\n    'hosts': [\"one\", 'two']\n    note: >\n      a long\n      text\n# Next.\n",
        ("  note", "note"),
    ),
    "b.yml": ("pool:\n  run: |\n    a\n    # b\n", "pool:\n    run: |\n        a\n        # b\n", ("# b", "# c")),
    "c.yml": ("pool: {{ .Values.a }}\n", "pool:   {{ .Values.a }} # Why.\n", (".a", ".b")),
    "a.json": ('{"pool": {"a": [1, 2]}}', '{\n"pool": {\n// Why.\n"a": [1,\n2,],},\n}', ("1", '"1"')),
    "a.toml": ('[pool]\na = "x"\nb = [1, 2]\n', "[pool] # Why.\n'a'='x'\nb = [\n  1,\n  2,\n]\n", ("2]", "3]")),
    "a.properties": ("pool=a b\n", "# Why.\npool : a \\\n  b\n", ("b", "c")),
    "a.ini": ("[pool]\na = 1\n", "[pool]\n; Why.\na: 1 ; So.\n", ("1", "2")),
    ".env.example": ("pool=a\n", 'export pool="a" # Why.\n', ("=a", "=b")),
    "a.sql": (
        "CREATE TABLE pool (a int DEFAULT 'x');",
        "create table `pool` (\n  `a` INT default 'x' -- Why.\n)",
        ("'x'", "'X'"),
    ),
    "b.sql": (
        "CREATE FUNCTION pool() AS $$ SELECT 1; SELECT 2 $$;",
        "create function pool() as $body$\n  select 1; -- Why.\n  select 2\n$body$;",
        ("2", "3"),
    ),
    "c.sql": (
        "{% macro pool(a='x') %}{{a}}{% endmacro %}",
        '{% macro pool(a="x") %}\n{# Why. #}\n{{ a }}\n{% endmacro %}',
        ("{{a}}", "{{b}}"),
    ),
    "Makefile": ("pool: a b\n\trun 'x'\n", 'pool: a \\\n  b # Why.\n\n\trun "x"\n', ("run", "walk")),
    "justfile": ("pool a:\n  run\n", "pool  a: # Why.\n    run\n", ("run", "walk")),
    "Dockerfile": ("FROM a AS pool\nRUN b c\n", "FROM a AS pool\n# Why.\nRUN b \\\n  c\n", ("c", "d")),
    "a.xml": (
        '<m><s id="pool" t="a">b &lt; 1</s></m>',
        "<m>\n<s id='pool'\n t='a'>\n<!-- Why. -->\nb <![CDATA[<]]> 1\n</s></m>",
        ("1", "2"),
    ),
    "a.proto": ("message pool { int32 a = 1; }", "message pool {\n  // Why.\n  int32 a=1;\n}", ("1", "2")),
    "a.graphql": (
        'type pool { a(b: [S] = ["c", "d"]): Int, e: ID }',
        'type pool {\n "Why."\n a(b: [S] = [\n"c"\n"d"\n]): Int # So.\n e: ID\n}',
        ('"d"', '"f"'),
    ),
    "a.tf": (
        'module "pool" {\n a = ["${f("#")}x", 1]\n}\n',
        'module "pool" {\n  # Why.\n  a    = [\n "${f("#")}x",\n 1,\n ]\n}\n',
        ("}x", "}y"),
    ),
}
each_case = pytest.mark.parametrize("path", CASES)


def tokenize(path, text):
    return tokenize_symbols(declarative_format_of(path), path, text.encode())


def first_tokens(path, text):
    return tokenize(path, text)[0][1]


@each_case
def test_style_and_comments_change_nothing(path):
    text, restyled, _ = CASES[path]
    assert first_tokens(path, restyled) == first_tokens(path, text)


@each_case
def test_a_rename_changes_nothing(path):
    text = CASES[path][0]
    assert OWN_NAME in first_tokens(path, text)
    assert first_tokens(path, text.replace("pool", "lake_2")) == first_tokens(path, text)


@each_case
def test_an_edit_changes_the_tokens(path):
    text, _, edit = CASES[path]
    assert first_tokens(path, text.replace(*edit)) != first_tokens(path, text)


def test_a_key_does_not_change_with_its_place_among_its_siblings():
    def by_name(text):
        return {symbol.qualified_name: tokens for symbol, tokens in tokenize("a.yml", text) if symbol.name != "all"}

    one, two = "- name: one\n  size: 1\n", "- size: 2\n  name: two\n"
    assert by_name(f"all:\n{one}{two}") == by_name(f"all:\n{two}{one}")


def test_an_error_elsewhere_in_yaml_changes_no_symbol():
    text = (Path(__file__).parent / "fixtures" / "settings.yaml").read_text(encoding="utf-8")
    text += "items:\n  - &first\n    name: one\n    values: [\n      1,\n      2\n    ]\n"
    assert tokenize("a.yml", text + "---\n]\n") == tokenize("a.yml", text)
