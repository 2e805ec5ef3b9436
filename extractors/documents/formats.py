"""Which files are documents. Every scanned path passes through here, so this imports nothing."""

_BY_EXTENSION = {
    **dict.fromkeys(("md", "markdown", "mdx", "mdc", "mdown", "mkd", "mkdn", "qmd", "rmd"), "markdown"),
    **dict.fromkeys(("rst", "rest"), "rst"),
    **dict.fromkeys(("txt", "text"), "text"),
    "pdf": "pdf",
}
_BARE_NAMES = frozenset({
    "authors", "bugs", "building", "changelog", "changes", "contributing", "contributors", "copying", "faq",
    "hacking", "history", "licence", "license", "maintainers", "news", "notes", "notice", "readme", "todo",
    "upgrading",
})  # fmt: skip
# In lower case these are usually scripts.
_CAPITAL_NAMES = frozenset({"INSTALL", "RELEASE", "SECURITY", "USAGE"})


def format_of(path: str) -> str | None:
    """One of `markdown`, `rst`, `text` and `pdf`, or None for a file that is not a document."""
    name = path.replace("\\", "/").rpartition("/")[2]
    _, dot, extension = name.lower().rpartition(".")
    if dot:
        return _BY_EXTENSION.get(extension)
    return "text" if name.lower() in _BARE_NAMES or name in _CAPITAL_NAMES else None
