"""Which members are fields, and that they leave the other symbols as they are."""

import pytest

from postil.extractors.code.languages import language_of
from postil.extractors.code.symbols import extract_symbols
from postil.extractors.code.tokens import tokenize_symbols

PYTHON = """\
class K:
    a: int
    LIMIT = 3
    b, c = 1, 2
    def __init__(self, other):
        self.a = self.late = 1
        if other:
            self.d: int = 1
        self.d, self.e = 2, 3
        self.size = 0
        other.f = 4
        def callback():
            self.g = 5
    def reset(self):
        self.h = 6
    @property
    def size(self): ...
    late = None
"""
TYPESCRIPT = """\
class K extends View<{ no: 1 }> {
  a?: number
  constructor(private b: B, readonly c = 1, no: N) { this.a = 1; this.d = 2; this.m = this.m.bind(this) }
  m(options: { no: 1 }) { this.no = 1 }
}
interface I { e: { f: 1 }; "g-h": 2; [no: string]: 3 }
type U = { kind: 1; i: 1 } | { kind: 2 }
type C<T> = T extends { no: 1 } ? 1 : 2
enum E { J, L = 2 }
"""


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("a.py", PYTHON, "K.a:2 K.b:4 K.c:4 K.d:8 K.e:9 K.late:18"),
        ("a.ts", TYPESCRIPT, "K.a:2 K.b:3 K.c:3 K.d:3 I.e:6 I.e.f:6 I.g-h:6 U.kind:7 U.i:7 E.J:9 E.L:9"),
        ("a.js", "class K { a = 1; f = () => 1 }\nexport default class { no = 1 }", "K.a:1"),
        ("a.go", "package p\ntype S struct { a, b T; Base; _ T; c []struct{ d T } }", "S.a:2 S.b:2 S.c:2 S.c.d:2"),
        ("a.rs", "enum E { A(u8), B { c: u8 } }\nstruct T(u8);", "E.A:1 E.B:1 E.B.c:1"),
        ("a.java", "class K { int a, b; int a() {} static { new R() { int no; }; } }", "K.a:1 K.b:1"),
        ("a.c", "struct s { int (*a)(void); union { int b; }; struct { int c; } d; };", "s.a:1 s.b:1 s.d:1 s.d.c:1"),
        ("a.cc", "class K { int m(); int a = 1; virtual void v() = 0; B& b; };", "K.a:1 K.b:1"),
        ("a.cs", "record R(int A);\nclass K(int no) { int b; const int C = 1; }", "R.A:1 K.b:2"),
        ("a.kt", "data class K(val a: Int, no: Int, var b: Int = 1)\n", "K.a:1 K.b:1"),
        ("a.php", "<?php class K { function __construct(public int $a, int $no) {} }", "K.a:1"),
        ("a.rb", "class K\n has_many :a\n attr_reader :b\n def initialize\n  @b = @c = 1\n end\nend", "K.a:2 K.c:5"),
    ],
)  # fmt: skip
def test_a_type_gives_its_fields(path, source, expected):
    symbols = extract_symbols(language_of(path), source.encode())
    assert " ".join(f"{s.qualified_name}:{s.line}" for s in symbols if s.kind == "field") == expected


def test_what_is_nested_in_a_field_is_named_after_the_type():
    source = b"class K { handlers = { open() {} } }"
    symbols = extract_symbols(language_of("a.js"), source)
    assert [symbol.qualified_name for symbol in symbols] == ["K", "K.handlers", "K.open"]


def test_a_field_counts_whole_in_its_type_and_has_tokens_of_its_own():
    [(_, of_class), (_, of_field)] = tokenize_symbols(language_of("a.py"), b"class K:\n  size: int = 1\n")
    assert of_class == ["class", "\0", ":", "{", "size", ":", "int", "=", "1", "}"]
    assert of_field == ["\0", ":", "int", "=", "1"]
