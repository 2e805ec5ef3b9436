"""The table of supported languages. It is plain data, so importing it loads no grammar."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from postil.extractors.code import syntax
from postil.extractors.code.syntax import Syntax

SHEBANG_BYTES = 256


def language_of(path: str, data: bytes = b"") -> "Language | None":
    """Return the language that a file's name implies, in any letter case, or else the shebang that starts `data`."""
    name = _name_of(path).lower()
    _, dot, extension = name.rpartition(".")
    language = _BY_FILE_NAME.get(name) or _BY_EXTENSION.get(dot + extension)
    if language or not (data.startswith(b"#!") and may_be_script(path)):
        return language
    # Launchers and their options come first, as in `/usr/bin/env -S npx tsx`.
    words = data[2:SHEBANG_BYTES].partition(b"\n")[0].decode(errors="replace").split()
    programs = (_name_of(word).rstrip("0123456789.") for word in words)
    return next(filter(None, map(_BY_INTERPRETER.get, programs)), None)


def may_be_code(path: str) -> bool:
    """Tell whether a file may be source code, going by its name alone."""
    return language_of(path) is not None or may_be_script(path)


def may_be_script(path: str) -> bool:
    """Tell whether a file has no extension, so that a shebang may give its language."""
    return "." not in _name_of(path)[1:]


def _name_of(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


class Language(Struct, frozen=True, eq=False):
    """A programming language: which files have it, its grammar, and how its definitions are read."""

    name: str
    title: str
    extensions: tuple[str, ...]
    grammar: str
    """The `module:function` that returns the tree-sitter grammar."""
    queries: tuple[str, ...]
    """The names of its files in `queries`. Where two patterns capture one name, the earlier wins."""
    syntax: Syntax
    patterns: str | None
    """The key of its line patterns in the fallback; None where functions are declared as in C, with no keyword."""
    file_names: tuple[str, ...] = ()
    interpreters: tuple[str, ...] = ()
    """The programs that a shebang may name, without their version numbers."""
    wrappers: tuple[str, ...] = ()
    """Node types that belong to the definition inside them, such as an `export` statement."""
    decorators: tuple[str, ...] = ()
    """Node types that belong to a definition but not to its signature."""
    prefixes: tuple[str, ...] = ()
    """Node types that stand before a definition as its siblings, and belong to its signature."""
    doc_attributes: bool = False
    """Whether its documentation is in attributes, as in Elixir's `@doc`."""
    field_owners: tuple[str, ...] = ()
    """The kinds of symbol, other than types, that have fields."""
    lexed_nodes: tuple[str, ...] = ()
    """Node types whose tokens are read from their text, because the grammar hides or joins their parts."""
    argument_lists: tuple[str, ...] = ()
    """Node types that mean the same with and without their parentheses."""
    constructors: tuple[str, ...] = ()
    """Names that make a method a constructor."""
    named_constructors: bool = False
    """Whether a constructor has its type's name."""
    ignored_owners: tuple[str, ...] = ()
    """Parts of a path that are left out of a qualified name."""
    directives: bool = False
    """Whether it has directives such as `#if`, which are hidden from the grammar."""
    macros: bool = False
    """Whether it has C's macros and prototypes."""
    terminated_members: bool = False
    """Whether its grammar wants a line end or a `;` after a type's last member, though the language does not."""
    always_scanned: bool = False
    """Whether its grammar misreads valid code without reporting an error, so the patterns check every file."""
    detached_heads: bool = False
    """Whether an error in a body can leave its head outside the error, so the patterns check all of such a file."""
    overlong_blocks: bool = False
    """Whether its grammar lets an indented block take in the blank lines and comments that follow it."""
    max_depth: int | None = None
    """How deep in the tree a pattern can start. With a bound, the query skips every function body."""
    skippable_function: bytes = b""
    """The keyword of a top-level function whose body holds no symbol, so that the index need not parse it."""
    container: Literal["component", "notebook"] | None = None
    """The kind of file that its code is embedded in. `extractors.text` takes the code out for the grammar."""


_JAVASCRIPT = Language(
    "javascript", "JavaScript", (".js", ".jsx", ".mjs", ".cjs"),
    "tree_sitter_javascript:language", ("javascript", "ecmascript"), syntax.JAVASCRIPT, "ecmascript",
    file_names=("Jakefile",), interpreters=("node", "nodejs"),
    wrappers=("export_statement", "lexical_declaration", "variable_declaration", "ambient_declaration"),
    decorators=("decorator",),
    constructors=("constructor",),
    ignored_owners=("prototype", "module", "exports", "this", "window", "globalThis"),
)  # fmt: skip
_TYPESCRIPT = replace(
    _JAVASCRIPT, name="typescript", title="TypeScript", extensions=(".ts", ".mts", ".cts"), file_names=(),
    interpreters=("deno", "bun", "tsx", "ts-node"),
    grammar="tree_sitter_typescript:language_typescript", queries=("typescript", "ecmascript"),
)  # fmt: skip
_PYTHON = Language(
    "python", "Python", (".py", ".pyi", ".pyw"),
    "tree_sitter_python:language", ("python",), syntax.PYTHON, "python",
    file_names=("SConstruct", "SConscript"), interpreters=("python", "pypy", "uv"),
    wrappers=("decorated_definition",), decorators=("decorator",), constructors=("__init__",),
)  # fmt: skip

LANGUAGES: tuple[Language, ...] = (
    _PYTHON,
    _JAVASCRIPT,
    _TYPESCRIPT,
    replace(
        _TYPESCRIPT, name="tsx", title="TSX", extensions=(".tsx",), interpreters=(),
        grammar="tree_sitter_typescript:language_tsx",
    ),
    Language(
        "go", "Go", (".go",), "tree_sitter_go:language", ("go",), syntax.GO, "go",
        max_depth=2, skippable_function=b"func",
    ),
    Language(
        "rust", "Rust", (".rs",), "tree_sitter_rust:language", ("rust",), syntax.RUST, "rust",
        decorators=("attribute_item",),
    ),
    Language(
        "java", "Java", (".java",), "tree_sitter_java:language", ("java",), syntax.JAVA, None,
        decorators=("annotation", "marker_annotation"), named_constructors=True,
    ),
    Language(
        "c", "C", (".c",), "tree_sitter_c:language", ("c",), syntax.C, None,
        decorators=("attribute_declaration",), directives=True, macros=True,
    ),
    # The C++ grammar reads C headers well, and the C grammar cannot read classes.
    Language(
        "cpp", "C++", (".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tpp",
                       ".tcc", ".cppm", ".ixx", ".cu", ".cuh", ".ino"),
        "tree_sitter_cpp:language", ("cpp", "c"), syntax.C, None,
        wrappers=("template_declaration", "friend_declaration"), decorators=("attribute_declaration",),
        named_constructors=True, directives=True, macros=True,
    ),
    Language(
        "csharp", "C#", (".cs", ".csx"), "tree_sitter_c_sharp:language", ("csharp",), syntax.CSHARP, None,
        decorators=("attribute_list",), named_constructors=True, directives=True,
    ),
    Language(
        "shell", "Shell", (".sh", ".bash", ".zsh", ".ksh"),
        "tree_sitter_bash:language", ("shell",), syntax.SHELL, "shell",
        file_names=(".bashrc", ".bash_profile", ".bash_aliases", ".zshrc", ".profile", "PKGBUILD", "APKBUILD"),
        interpreters=("sh", "bash", "zsh", "ksh", "dash", "ash"), wrappers=("declaration_command",),
    ),
    Language(
        "ruby", "Ruby", (".rb", ".rake", ".gemspec", ".ru"),
        "tree_sitter_ruby:language", ("ruby",), syntax.RUBY, "ruby",
        file_names=("Rakefile", "Gemfile", "Guardfile", "Vagrantfile", "Podfile", "Fastfile"),
        interpreters=("ruby", "jruby"), constructors=("initialize",), ignored_owners=("self",),
        field_owners=("module",),
    ),
    Language(
        "php", "PHP", (".php", ".phtml"), "tree_sitter_php:language_php", ("php",), syntax.PHP, "php",
        interpreters=("php",),
        wrappers=("const_declaration",), decorators=("attribute_list",), constructors=("__construct",),
    ),
    Language(
        "kotlin", "Kotlin", (".kt", ".kts"), "tree_sitter_kotlin:language", ("kotlin",), syntax.KOTLIN, "kotlin",
        decorators=("annotation",), constructors=("constructor",), terminated_members=True, always_scanned=True,
    ),
    Language(
        "swift", "Swift", (".swift",), "tree_sitter_swift:language", ("swift",), syntax.SWIFT, "swift",
        interpreters=("swift",), decorators=("attribute",), constructors=("init",), directives=True,
    ),
    Language(
        "lua", "Lua", (".lua",), "tree_sitter_lua:language", ("lua",), syntax.LUA, "lua",
        interpreters=("lua", "luajit", "resty"), wrappers=("variable_declaration",), ignored_owners=("self", "_G"),
        field_owners=("variable", "constant"), argument_lists=("arguments",),
    ),
    Language(
        "dart", "Dart", (".dart",), "tree_sitter_dart:language", ("dart",), syntax.DART, "dart",
        interpreters=("dart",), decorators=("annotation",), named_constructors=True, lexed_nodes=("string_literal",),
        prefixes=("external", "late", "const_builtin", "final_builtin", "inferred_type", "type_identifier", ".",
                  "type_arguments", "nullable_type", "function_type", "record_type", "void_type"),
        detached_heads=True,
    ),
    Language(
        "scala", "Scala", (".scala", ".sc", ".sbt"), "tree_sitter_scala:language", ("scala",), syntax.SCALA, "scala",
        interpreters=("scala", "scala-cli"), decorators=("annotation",), constructors=("this",),
        field_owners=("module",), lexed_nodes=("interpolated_string",), overlong_blocks=True,
    ),
    Language(
        "elixir", "Elixir", (".ex", ".exs"), "tree_sitter_elixir:language", ("elixir",), syntax.ELIXIR, "elixir",
        interpreters=("elixir",), ignored_owners=("__MODULE__",), doc_attributes=True, field_owners=("module",),
        lexed_nodes=("alias", "atom", "keyword"), argument_lists=("arguments",), detached_heads=True,
    ),
)  # fmt: skip

# A notebook or a script may name another language. These rows give the usual one.
CONTAINERS: tuple[Language, ...] = (
    replace(
        _TYPESCRIPT, name="component", title="Vue, Svelte and Astro", extensions=(".vue", ".svelte", ".astro"),
        interpreters=(), container="component",
    ),
    replace(
        _PYTHON, name="notebook", title="Jupyter notebooks", extensions=(".ipynb",), file_names=(), interpreters=(),
        container="notebook",
    ),
)  # fmt: skip

_BY_EXTENSION = {extension: language for language in (*LANGUAGES, *CONTAINERS) for extension in language.extensions}
_BY_FILE_NAME = {name.lower(): language for language in LANGUAGES for name in language.file_names}
_BY_INTERPRETER = {program: language for language in LANGUAGES for program in language.interpreters}
