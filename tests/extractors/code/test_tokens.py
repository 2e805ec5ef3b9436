import pytest

from postil.extractors.code.languages import language_of
from postil.extractors.code.tokens import tokenize_symbols


def tokens(extension, source):
    return tokenize_symbols(language_of(f"a.{extension}"), source.encode())[0][1]


def test_tokens_cover_the_whole_definition_but_its_name():
    source = '@cache\ndef pick(n):\n    """Doc."""\n    return pick("a b")  # Why.\n'
    expected = ["@", "cache", "def", "\0", "(", "n", ")", ":", "{", "return", "pick", "(", '"a b"', ")", "}"]
    assert tokens("py", source) == expected


SAME = [
    ("kt", "class K { val a = 1 }", "class K {\n  val a = 1\n}"),
    (
        "py",
        "def f(a, b): return g(a, 'x')",
        'def renamed(\n  a,\n  b,\n):\n  """Doc."""\n  # Why.\n  return g(a, "x",)',
    ),
    ("py", "def f():\n  x = a + \\\n b; return a, b", "def f():\n    x = (\n a\n + b\n)\n    return (\n a,\n b,\n)"),
    ("py", "def f(): return 'it\\'s', f'{a} b', ''", 'def f(): return "it\'s", f"{a} b", ""'),
    ("py", "def f():\n  for a, b in c:\n    with d, e: pass", "def f():\n  for (a, b) in c:\n    with (d, e,): pass"),
    ("py", "class K:\n  n = 1\n  def m(self): return 1", 'class L:\n  "Doc."\n  n = 1\n  @x\n  def m(self, a): pass'),
    ("py", "def f():\n  for a in 0XFF, 1E+5: pass", "def f():\n  for (\n a\n) in 0xff, 1e5: pass"),
    ("js", "const f = a => { return g('x', [a]) }", 'const g = (a) => {\n  // Why.\n  return (g("x", [a,],));\n};'),
    ("js", "function f() { return <p a='b'>x y</p> }", 'function f() { return (\n<p a="b">\n x\n y\n</p>\n); }'),
    ("js", "function f() { return a && b || c }", "function f() { return (a && b) || c }"),
    ("ts", "type T = 'a' | 'b' | 'c'", 'type T =\n  | "a"\n  | "b"\n  | "c";'),
    ("ts", "interface I { a: string, m(): void }", "interface I {\n  a: string;\n  m(n: number): void;\n}"),
    ("go", "func f(a int) { g(a); h() }", "// Doc.\nfunc f(\n\ta int,\n) {\n\tg(a) // Why.\n\th()\n}"),
    ("rs", "fn f<T>(a: T) where T: A { g(a) }", "/// Doc.\nfn f<T>(\n a: T,\n) where T: A, {\n /* Why. */ g(a,)\n}"),
    ("java", "class K { int n; K() {} void m() { a(); } }", "class L {\n int n;\n L() { b(); }\n void m() {}\n}"),
    ("c", "int f(void) { return a + b; }", "int\ng(void)\n{\n  /* Why. */\n  return a+b;\n}"),
    ("c", "#define M(a) g(a, 1)\n", "#define N(a) \\\n  g(a,1) /* Why. */\n"),
    ("cpp", "API int K::f() { return 1; }", "API int K::g()\n{\n  return 1;  // Why.\n}"),
    ("cs", "class K { int[] a = {1}; void M() {} }", "class K\n{\n  int[] a = { 1, };\n  void M() { N(); }\n}"),
    ("sh", "f() { a 'x'; b; }", 'g() {\n  # Why.\n  a "x"\n  b\n}'),
    ("rb", "def f(a); g('x'); end", 'def h(a)\n  # Why.\n  g("x")\nend'),
    ("php", "<?php function f() { g('x'); }", '<?php function h()\n{\n  // Why.\n  g("x",);\n}'),
    ("kt", "fun f(a: Int) { g(a); h() }", "fun k(\n  a: Int,\n) {\n  g(a) // Why.\n  h()\n}"),
    ("swift", "func f(a: Int) { g([a]); h() }", "func k(\n  a: Int\n) {\n  g([a,]) // Why.\n  h()\n}"),
    ("lua", "function M.f(a) g 'x'; h{a} end", 'function M.k(a)\n  -- Why.\n  g("x")\n  --[[ So. ]]\n  h({ a, })\nend'),
    ("lua", "function f() end", "function f()\n  -- Why.\nend"),
    ("dart", "void f(int a) { g('x' 'y', [a]); }", '/// Doc.\nvoid h(\n int a,\n) {\n g("x" // Why.\n "y", [a,],);\n}'),
    ("dart", "class K { K(); void m() { a(); } }", "class L {\n  L();\n  /// Doc.\n  @override\n  void m() {}\n}"),
    ("scala", "def f(a: A) = { g(a); (h + 1) }", "/** Doc. */\ndef k(\n  a: A,\n) = {\n  g(a) // Why.\n  h + 1\n}"),
    ("scala", "def f = g(1)", "def f =\n  // Why.\n  g(1)\n\n// Next.\nval x = 1"),
    ("scala", "def f =\n  a()\n  b", "def f =\n  a()\n  b\n\n/** Next. */\ndef g = 1"),
    ("scala", "class K:\n  def f =\n    a()\n    b\n  def g = 1", "class K:\n  def f = c\n\n  // Next.\n  def g = 1"),
    ("ex", "def f(a), do: g a, b: 1", '@doc "Doc."\ndef h(a),\n  # Why.\n  do:\n    g(a, b: 1)'),
    (
        "ex",
        "defmodule A.K do\n  def m, do: 1\nend",
        'defmodule A.L do\n  @moduledoc "Doc."\n  @doc false\n  @spec m :: t\n  def m, do: 2\nend',
    ),
]
DIFFERENT = [
    ("py", "def f():\n  if a:\n    b()\n    c()", "def f():\n  if a:\n    b()\n  c()"),
    ("py", "def f(): return 'a b'", "def f(): return 'a  b'"),
    ("py", "def f(): return '\\n'", "def f(): return r'\\n'"),
    ("py", "def f(): return f'{a} b'", "def f(): return f'{a}  b'"),
    ("py", "def f(): return (a + b) * c", "def f(): return a + b * c"),
    ("py", "def f(): return (a,)", "def f(): return (a)"),
    ("py", "def f(): return x[a,]", "def f(): return x[a]"),
    ("py", "def f(): return (await a).b", "def f(): return await a.b"),
    ("py", "@a\ndef f(): pass", "@b\ndef f(): pass"),
    ("py", "class K:\n  def m(self): pass", "class K:\n  def n(self): pass"),
    ("py", "class K:\n  size: int", "class K:\n  size: str"),
    ("js", "function f() { for (a;;) {} }", "function f() { for (;a;) {} }"),
    ("js", "function f() { return `a ${b}` }", "function f() { return `a${b}` }"),
    ("js", "export function f() {}", "function f() {}"),
    ("go", 'func f() { g("a b") }', 'func f() { g("a  b") }'),
    ("go", "type T struct { a int }", "type T struct { a string }"),
    ("rs", "fn f() -> T { g() }", "fn f() -> T { g(); }"),
    ("rs", 'fn f() { g(r"a b") }', 'fn f() { g(r"a  b") }'),
    ("java", 'class K { String a = " "; }', 'class K { String a = "  "; }'),
    ("c", "int f() {\n#if A\n g();\n#endif\n}", "int f() {\n#if B\n g();\n#endif\n}"),
    ("c", "int f() { return (*a).b; }", "int f() { return *a.b; }"),
    ("c", "int f() { return a + b; }", "int f() { return (a + b); }"),
    ("c", "int f() { return ' '; }", "int f() { return 'a'; }"),
    ("sh", "f() { a '$x'; }", 'f() { a "$x"; }'),
    ("sh", "f() { a; b; }", "f() { a b; }"),
    ("kt", "class K {\n  val a: Int = 1\n}", "class K {\n  val a: Long = 1\n}"),
    ("swift", "func f() { a?.b() }", "func f() { a!.b() }"),
    ("lua", "function f() if a then b() c() end end", "function f() if a then b() end c() end"),
    ("lua", "function f() return (a + b) * c end", "function f() return a + b * c end"),
    ("dart", "f() => 'a b';", "f() => 'a  b';"),
    ("dart", "f() => 'http://a/$b';", "f() => 'http://c/$b';"),
    ("dart", "const int a = 1;", "const num a = 1;"),
    ("scala", 'def f = s"$a // b"', 'def f = s"$a // c"'),
    ("scala", "def f =\n  if a then\n    b()\n    c()\n  d()", "def f =\n  if a then\n    b()\n  c()\n  d()"),
    ("ex", 'def f, do: "a #{b} c"', 'def f, do: "a #{b}  c"'),
    ("ex", "def f, do: (a + b) * c", "def f, do: a + b * c"),
    ("ex", "def f, do: g(h(a), b)", "def f, do: g(h(a, b))"),
]


@pytest.mark.parametrize(("extension", "before", "after"), SAME)
def test_form_makes_no_difference(extension, before, after):
    assert tokens(extension, before) == tokens(extension, after)


@pytest.mark.parametrize(("extension", "before", "after"), DIFFERENT)
def test_meaning_makes_a_difference(extension, before, after):
    assert tokens(extension, before) != tokens(extension, after)
