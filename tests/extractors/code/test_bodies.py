"""The index leaves the bodies of Go's functions unparsed. Its symbols must be those of a whole parse."""

import pytest

from postil.extractors.code.bodies import find_ranges_outside_bodies
from postil.extractors.code.languages import language_of
from postil.extractors.code.symbols import extract_symbols
from postil.extractors.code.tokens import tokenize_symbols

GO = language_of("a.go")
LAST = "\nfunc last() {\n\treturn\n}\n"


def parsed_text(source):
    return b"".join(source[part.start_byte : part.end_byte] for part in find_ranges_outside_bodies(GO, source))


def test_only_heads_and_braces_are_parsed():
    source = b"package a\n\nfunc (c *Cart) Total() int {\n\tif c == nil {\n\t\treturn 0\n\t}\n\n\treturn 1\n}\n"
    assert parsed_text(source) == b"package a\n\nfunc (c *Cart) Total() int {\n}\n"


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ('func a() {\n\tx := `{\n"b": 1\n}\nfunc quoted() {\n`\n}', ["a"]),
        ("func a() {\n\t/*\n}\nfunc commented() {\n\t*/\n}", ["a"]),
        ("func a() {\n\tx, y := '`', \"`\" // `\n}\nfunc b() {\n\tx := '`'\n}", ["a", "b"]),
        ("const start = `\nfunc quoted() {\n\t`\nfunc a() {}\nconst end = `\n}\n`", ["start", "a", "end"]),
        ("func a() {\nagain:\n\tgoto again\n}", ["a"]),
        ("func a() {\n\tif true {\n}\n\treturn\n}", ["a"]),
        ("func a() {\n\t}\n\tfunc b() {\n}", ["a", "b"]),
        ("func a() {\n\t}\n\tfunc (c Cart) b() {\n}", ["a", "b"]),
        ("func a(options struct {\n\tb int\n}) {\n\treturn\n}", ["a"]),
        ("func a(\n\tb int,\n) {\n\ttype local struct{}\n}", ["a"]),
        ("func a() { return }\ntype B struct {\n\tc int\n}", ["a", "B", "c"]),
    ],
)
def test_literals_and_unusual_layouts_hide_no_symbol(code, names):
    source = f"package a\n\n{code}\n{LAST}".encode()
    symbols = extract_symbols(GO, source)
    assert [symbol.name for symbol in symbols] == [*names, "last"]
    assert symbols == [symbol for symbol, _ in tokenize_symbols(GO, source)]


def test_an_indented_type_that_closes_at_the_margin_passes_for_the_body_above():
    """A known defect. It also takes an indented end of that function, which no formatter or editor writes."""
    source = b"package a\n\nfunc a() {\n\t}\n\ttype B struct {\n}\n"
    assert [symbol.name for symbol in extract_symbols(GO, source)] == ["a"]


@pytest.mark.parametrize("unit", ["\nfunc a() {\n\tb", "\nfunc a() {\n\t/*", "\nfunc a() {\n\t`", "{", "\n"])
def test_functions_that_never_end_take_linear_time(unit):
    source = f"\nfunc a() {{{unit * 100_000}".encode()
    assert parsed_text(source) == source
