"""Deciding from a word's spelling whether it names something in the code."""

import re

# A hump is `aB` or, as in `HTTPTransport`, a word after an acronym; the plural in `URLs` is none.
_COMPOUND = re.compile(r"[^\W_]_++[^\W_]|[a-z]\d*+[A-Z]|[A-Z]\d*+[A-Z][a-z]{2}")
_LITERALS = frozenset({"true", "false", "null", "none", "nil", "undefined", "nan", "nullptr", "self", "this", "_"})
_PRODUCTS = frozenset({
    "CMake", "ChatGPT", "DevOps", "FreeBSD", "GitHub", "GitLab", "JavaScript", "LinkedIn", "MacOS", "MinGW",
    "MongoDB", "MySQL", "NetBSD", "NumPy", "OAuth", "OpenBSD", "OpenSSL", "PostgreSQL", "PowerShell", "PyCharm",
    "PyPI", "SQLite", "TypeScript", "VSCode", "WeChat", "WebAssembly", "YouTube", "gRPC", "iOS", "iPhone", "macOS",
})  # fmt: skip
_EXTENSIONS = frozenset({
    "bash", "bat", "c", "cc", "cfg", "cjs", "cmake", "cn", "com", "conf", "cpp", "crt", "cs", "csproj", "cts", "dll",
    "dylib", "exe", "gif", "go", "gradle", "gz", "h", "hpp", "ico", "ini", "io", "ipynb", "jar", "java", "jpeg",
    "jpg", "js", "jsonc", "jsx", "kt", "lock", "md", "mdx", "mjs", "mod", "mts", "org", "pdf", "pem", "php", "png",
    "proto", "ps1", "py", "pyc", "pyi", "rb", "rs", "rst", "scss", "sh", "so", "svg", "swift", "tar", "tgz", "toml",
    "ts", "tsx", "txt", "vue", "wasm", "whl", "yaml", "yml", "zip", "zsh",
})  # fmt: skip
# After a type, as in `Response.json`, these are members.
_EXTENSIONS_OR_MEMBERS = frozenset({"css", "csv", "db", "dev", "html", "json", "log", "net", "sql", "xml"})
_BARE_FILES = frozenset({
    "CHANGELOG", "Dockerfile", "Gemfile", "LICENSE", "Makefile", "README", "node_modules", "__pycache__", "go.sum",
    ".env", ".git", ".github", ".gitignore", ".gitattributes", ".ignore", ".netrc", ".npmrc", ".bashrc", ".venv",
})  # fmt: skip


def is_compound(name: str) -> bool:
    """Tell whether a name is in snake_case, camelCase, UPPER_SNAKE or PascalCase of several words."""
    return bool(_COMPOUND.search(name))


def is_literal(word: str) -> bool:
    """Tell whether a word is a value such as `null`, which no project defines."""
    return word.lower() in _LITERALS


def is_product_name(word: str) -> bool:
    """Tell whether a word is a well-known product's name that happens to be spelled like an identifier."""
    return word in _PRODUCTS


def is_file_name(word: str) -> bool:
    """Tell whether a word is a file, an extension or a host, such as `setup.py`, `.json` or `example.com`."""
    stem, dot, extension = word.rpartition(".")
    if word in _BARE_FILES:
        return True
    if extension in _EXTENSIONS_OR_MEMBERS:
        owner = stem.rpartition(".")[2]
        return bool(dot) and not (owner[:1].isupper() and not owner.isupper())
    return bool(dot) and (extension in _EXTENSIONS or (extension.isupper() and extension.lower() in _EXTENSIONS))
