"""Ways of writing that a grammar reads as something else, or not at all."""

import pytest

from postil.extractors.code.languages import language_of
from postil.extractors.code.symbols import extract_symbols

RUST = """\
cfg_if! {
    if #[cfg(unix)] {
        impl Pipe {
            pub fn open() -> Self {
                todo!()
            }
        }
    }
}
impl Pipe {
    cfg_net! {
        fn bind() {}
    }
}
lazy_static! {
    static ref WORD: Regex = word();
}
fn derive() {
    quote! {
        fn generated() {}
    }
}
"""
RUST_SYMBOLS = ["4-6 method Pipe.open", "12-12 method Pipe.bind", "16-16 constant WORD", "18-22 function derive"]
OPERATORS = """\
class M {
  public static M operator +(M a, M b) => a;
  public static implicit operator int(M m) { return 1; }
  ~M() {}
}
"""
OPERATOR_SYMBOLS = ["1-5 class M", "2-2 method M.operator +", "3-3 method M.operator int", "4-4 method M.~M"]


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("a.rs", RUST, RUST_SYMBOLS),
        ("a.rs", "let = ;\ncfg_net! {\n    fn bind() {}\n}\n", ["3-3 function bind"]),
        ("a.cs", OPERATORS, OPERATOR_SYMBOLS),
        ("a.cc", "TEST_F(Cart,\n       Adds) {\n  Lock l(m);\n}\n", ["1-4 function TEST_F(Cart, Adds)"]),
        ("a.cc", 'TEST_CASE("adds (twice)") {\n  f();\n}\n', ['1-3 function TEST_CASE("adds (twice)")']),
        ("a.c", "SYSCALL_DEFINE1(close, int, fd)\n{\n}\n", ["1-3 function SYSCALL_DEFINE1(close, int, fd)"]),
        ("a.cc", "REGISTER(Cart);\n", []),
        ("a.cc", "Box& Box::operator=(Box&&) = default;\n", ["1-1 method Box.operator="]),
        ("a.h", "Py_DEPRECATED(3) PyAPI_FUNC(PyObject *) Py_New(void);\n", ["1-1 function Py_New"]),
        (
            "a.h",
            "PyAPI_FUNC(int) Py_ASCII(void);\nint Py_SIZE(int a) {}\n",
            ["1-1 function Py_ASCII", "2-2 function Py_SIZE"],
        ),
        ("a.c", "PHP_FUNCTION(strlen)\n{\n}\n", ["1-3 function PHP_FUNCTION(strlen)"]),
        ("a.h", "\nLUA_API int (lua_gettop) (lua_State *L);\n", ["2-2 function lua_gettop"]),
        ("a.h", "ZEXTERN int ZEXPORT gzopen OF((const char *path,\n int mode));\n", ["1-2 function gzopen"]),
        ("a.c", "int a;\nmodule_init(a)\nmodule_exit(b)\nint f(void) {}\n", ["1-1 variable a", "4-4 function f"]),
        ("a.c", "int a;\nDEFINE_LIST(b)\nstatic const int N = 2;\n", ["1-1 variable a", "3-3 constant N"]),
        ("a.c", "int a;\nAPI(int)\nconst f(void) {}\n", ["1-1 variable a", "3-3 function f"]),
        ("a.kt", "class A { val b = 1 }\nval c = 2\n", ["1-1 class A", "1-1 property A.b", "2-2 variable c"]),
        ("a.kt", "class A { companion object { fun b() {} } }\n", ["1-1 class A", "1-1 method A.b"]),
        ("a.ts", "function f(on: { done(): void }) {}\n", ["1-1 function f"]),
        ("a.ts", "type Api = {\n  put: (a: A) => B;\n};\n", ["1-3 type Api", "2-2 method Api.put"]),
        ("a.js", "export const { add, drop } = slice.actions;\n", ["1-1 constant add", "1-1 constant drop"]),
        ("a.scala", "def f =\n  a()\n  b\n\n/** Doc. */\ndef g = 1\n", ["1-3 function f", "6-6 function g"]),
        ("a.lua", "local t = f({ a = 1 })\nlocal u = { { b = 1 }, [c] = 2 }\n", ["1-1 variable t", "2-2 variable u"]),
        ("a.lua", "local format = string.format\nlocal json = require 'json'\n", []),
        ("a.dart", "extension on Row {\n  int size() => 1;\n}\n", ["2-2 method Row.size"]),
        ("a.dart", "int f()\n    // Why.\n    => 1;\n", ["1-3 function f"]),
        ("a.exs", 'test "adds a row", c do\n  def unquote(a)(), do: 1\nend\n', ["1-3 function adds a row"]),
        ("a.py", 'UserId = typing.NewType("UserId", int)\n', ["1-1 type UserId"]),
    ],
)
def test_an_idiom_gives_its_symbols(path, source, expected):
    symbols = extract_symbols(language_of(path), source.encode())
    assert [f"{s.line}-{s.end_line} {s.kind} {s.qualified_name}" for s in symbols] == expected


def test_a_sphinx_comment_loses_its_marker():
    [symbol] = extract_symbols(language_of("a.py"), b"#: In seconds.\nTIMEOUT = 3\n")
    assert symbol.doc == "In seconds."


OPTIONS = """{
  computed: { total() {}, full: { get() {} } },
  watch: { "$route.path": function () {}, rows: { handler() {}, deep: true } },
  methods: { async load() {}, search: debounce(() => {}, 300) },
}"""


@pytest.mark.parametrize("script", [f"export default {OPTIONS}", f"export default defineComponent({OPTIONS})"])
def test_the_options_of_a_vue_component_are_methods(script):
    symbols = extract_symbols(language_of("a.vue"), script.encode())
    names = ["total", "full", "full.get", "$route.path", "rows", "rows.handler", "load", "search"]
    assert [(symbol.kind, symbol.qualified_name) for symbol in symbols] == [("method", name) for name in names]


@pytest.mark.parametrize("comment", ["--[[ Why. ]]", "--[[\n  Why.\n--]]", "--[[--\nWhy.\n]]", "--- Why."])
def test_each_form_of_lua_comment_is_documentation(comment):
    [symbol] = extract_symbols(language_of("a.lua"), f"{comment}\nfunction f() end\n".encode())
    assert (symbol.doc, symbol.start_line) == ("Why.", 1)
