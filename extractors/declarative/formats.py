"""The table of declarative formats. It is plain data, so importing it loads no reader and no grammar."""

from msgspec import Struct


def declarative_format_of(path: str) -> "DeclarativeFormat | None":
    """Return the format that a file's name implies, in any letter case."""
    name = path.replace("\\", "/").rpartition("/")[2].lower()
    rest, dot, extension = name.rpartition(".")
    if found := _BY_FILE_NAME.get(name) or _BY_EXTENSION.get(dot + extension):
        return found
    if extension in _SAMPLE_SUFFIXES:
        return declarative_format_of(rest) or (_BY_EXTENSION[".env.example"] if "env" in rest.split(".") else None)
    return None if extension in _NOT_VARIANTS else _BY_STEM.get(name.partition(".")[0])


class DeclarativeFormat(Struct, frozen=True, eq=False):
    """A format whose files declare things by name: which files have it, and how they are read."""

    name: str
    title: str
    extensions: tuple[str, ...]
    reader: str
    """The `module:function` in this package that takes a path and its source, and returns a `DeclarativeOutline`."""
    declares: str
    """What becomes a symbol, in words for the reference page."""
    grammar: str | None = None
    """The `module:function` that returns its tree-sitter grammar. Its query file has the format's name."""
    file_names: tuple[str, ...] = ()
    stems: tuple[str, ...] = ()
    """File names that may take a suffix, as in `Dockerfile.dev`."""
    max_symbols: int = 5000
    """How many symbols one file may give. The most deeply nested are dropped first."""


_MAX_KEYS = 1000

DECLARATIVE_FORMATS: tuple[DeclarativeFormat, ...] = (
    DeclarativeFormat(
        "sql", "SQL", (".sql", ".ddl", ".pgsql", ".psql", ".mysql", ".tsql", ".bqsql", ".hql", ".cql"),
        "readers.sql:read_sql", "Tables, views, columns, functions, procedures, triggers, types and Jinja macros",
    ),
    DeclarativeFormat(
        "yaml", "YAML", (".yaml", ".yml"), "settings.yaml:read_yaml", "Keys, and list items with a `name` or `id`",
        "tree_sitter_yaml:language", max_symbols=_MAX_KEYS,
    ),
    DeclarativeFormat(
        "json", "JSON", (".json", ".jsonc", ".webmanifest"), "settings.parsed:read_json",
        "Keys, named list items, and the scripts of `package.json`, `composer.json` and `deno.json`",
        "tree_sitter_json:language", file_names=(".babelrc", ".swcrc", ".jshintrc"), max_symbols=_MAX_KEYS,
    ),
    DeclarativeFormat(
        "toml", "TOML", (".toml",), "settings.parsed:read_toml", "Tables, keys and named list items",
        "tree_sitter_toml:language", file_names=("Pipfile",), max_symbols=_MAX_KEYS,
    ),
    DeclarativeFormat(
        "properties", "Java properties", (".properties",), "settings.flat:read_properties", "Keys",
        max_symbols=_MAX_KEYS,
    ),
    DeclarativeFormat(
        "ini", "INI", (".ini", ".cfg", ".cnf"), "settings.flat:read_ini", "Sections and keys",
        file_names=(".flake8", ".pylintrc", ".coveragerc", ".sqlfluff"), max_symbols=_MAX_KEYS,
    ),
    DeclarativeFormat(
        "env", "Environment samples", (".env.example", ".env.sample", ".env.template", ".env.dist"),
        "settings.flat:read_env", "Variables", max_symbols=_MAX_KEYS,
    ),
    DeclarativeFormat(
        "make", "Make", (".mk", ".mak", ".make"), "readers.recipes:read_make", "Targets and variables",
        file_names=("GNUmakefile",), stems=("Makefile",),
    ),
    DeclarativeFormat(
        "just", "just", (".just", ".justfile"), "readers.recipes:read_just", "Recipes, aliases and variables",
        file_names=("justfile",),
    ),
    DeclarativeFormat(
        "dockerfile", "Dockerfile", (".dockerfile",), "readers.dockerfile:read_dockerfile", "Stages, `ENV` and `ARG`",
        stems=("Dockerfile", "Containerfile"),
    ),
    DeclarativeFormat(
        "xml", "XML",
        (".xml", ".config", ".csproj", ".fsproj", ".vbproj", ".props", ".targets", ".resx", ".xaml", ".fxml", ".bpmn"),
        "readers.xml:read_xml",
        "MyBatis statements, elements with an `id`, Android and `.resx` resources, .NET settings, Maven properties, "
        "and Ant and MSBuild targets",
        "tree_sitter_xml:language_xml", max_symbols=_MAX_KEYS,
    ),
    DeclarativeFormat(
        "proto", "Protocol Buffers", (".proto",), "readers.proto:read_proto",
        "Messages, enums, services, rpcs and fields",
    ),
    DeclarativeFormat(
        "graphql", "GraphQL", (".graphql", ".graphqls", ".gql"), "readers.graphql:read_graphql",
        "Types, fields, directives, operations and fragments",
    ),
    DeclarativeFormat(
        "hcl", "Terraform and HCL", (".tf", ".tfvars", ".tofu", ".hcl", ".nomad"), "readers.hcl:read_hcl",
        "Resources, data sources, modules, variables, outputs, locals and other blocks with a label",
        "tree_sitter_hcl:language",
    ),
)  # fmt: skip

# `phpunit.xml.dist` is XML, and `.env.local.example` is a sample of an environment.
_SAMPLE_SUFFIXES = frozenset({"example", "sample", "template", "dist"})
# `makefile.py` and `Dockerfile.md` are about the format, not in it.
_NOT_VARIANTS = frozenset({
    "md", "mdx", "rst", "txt", "adoc", "html", "css", "svg", "png", "snap", "dockerignore", "pl", "pm", "vim", "el",
    "py", "js", "mjs", "cjs", "jsx", "ts", "tsx", "go", "rs", "rb", "java", "kt", "scala", "cs", "c", "h", "cc", "cpp",
    "php", "swift", "sh", "lua", "dart", "ex", "exs", "vue",
})  # fmt: skip

_BY_EXTENSION = {extension: row for row in DECLARATIVE_FORMATS for extension in row.extensions}
_BY_FILE_NAME = {name.lower(): row for row in DECLARATIVE_FORMATS for name in row.file_names}
_BY_STEM = {stem.lower(): row for row in DECLARATIVE_FORMATS for stem in row.stems}
