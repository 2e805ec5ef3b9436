"""The table of document formats. A new format is a row here and a module in `readers`.

Every scanned path is looked up here, so a reader is imported only when a document needs it.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from postil.protocol.extracted.entries import WORD_EXTENSIONS
from postil.protocol.patterns import lazy_pattern

if TYPE_CHECKING:
    from postil.extractors.documents.outline import Outline
    from postil.protocol.extracted.entries import Section
    from postil.protocol.settings import IndexSettings


class DocumentFormat(Struct, frozen=True, eq=False):
    """A kind of document: which files have it, and the function that reads them."""

    name: str
    extensions: tuple[str, ...]
    reader: str
    """The `module:function` in `readers`. It has the signature of `parse`, or for a binary format of `read_binary`."""
    is_binary: bool = False
    """Whether its files are not text. They are not decoded, and have no lines that an editor could show."""
    file_names: tuple[str, ...] = ()
    """Names with no extension. One in lower case matches in any case; one in capitals matches only as it is."""

    def parse(self, text: str) -> Outline:
        """Find the headings of a text document, and the role of each line."""
        outline: Outline = self.load_reader()(text)
        return outline

    def read_binary(self, data: bytes, settings: IndexSettings) -> tuple[list[Section], str | None]:
        """Extract a binary document's sections, and say what part is missing. Raise `Unreadable` if none is read."""
        result: tuple[list[Section], str | None] = self.load_reader()(data, settings)
        return result

    def load_reader(self) -> Any:
        """Import the reader, and return its function."""
        module, _, function = self.reader.partition(":")
        return getattr(import_module(f"postil.extractors.documents.readers.{module}"), function)


MARKDOWN = DocumentFormat(
    "markdown", ("md", "markdown", "mdx", "mdc", "mdown", "mkd", "mkdn", "qmd", "rmd"), "markdown:parse_markdown"
)
RST = DocumentFormat("rst", ("rst", "rest"), "rst:parse_rst")
ASCIIDOC = DocumentFormat("asciidoc", ("adoc", "asciidoc"), "asciidoc:parse_asciidoc")
PLAIN_TEXT = DocumentFormat(
    "text", ("txt", "text"), "underlines:parse_plain_text",
    file_names=(
        "authors", "bugs", "building", "changelog", "changes", "contributing", "contributors", "copying", "faq",
        "hacking", "history", "licence", "license", "maintainers", "news", "notes", "notice", "readme", "todo",
        "upgrading",
        # In lower case these are usually scripts.
        "INSTALL", "RELEASE", "SECURITY", "USAGE",
    ),
)  # fmt: skip
PDF = DocumentFormat("pdf", ("pdf",), "pdf:read_pdf", is_binary=True)
WORD = DocumentFormat("word", WORD_EXTENSIONS, "word:read_word", is_binary=True)
_WORD_OWNER_FILE = DocumentFormat("word owner file", (), "word:refuse_owner_file", is_binary=True)

DOCUMENT_FORMATS = {row.name: row for row in (MARKDOWN, RST, ASCIIDOC, PLAIN_TEXT, PDF, WORD)}

_BY_EXTENSION = {extension: row for row in DOCUMENT_FORMATS.values() for extension in row.extensions}
_BY_FILE_NAME = {name: row for row in DOCUMENT_FORMATS.values() for name in row.file_names}
# Tools read these. `requirements/` holds pip's files only under the names of environments: it may hold specifications.
_NOT_PROSE = lazy_pattern(
    r"(?:^|/)(?:cmakelists|cmakecache|robots|runtime|meson_options|(?:app-)?ads"
    r"|(?:[^/]*[-_.])?(?:requirements|constraints)(?:[-_.\d][^/]*)?"
    r"|requirements/(?:base|common|main|default|dev|development|local|prod|production|tests?|testing|docs?|lint|ci)"
    r")\.txt$"
)


def document_format_of(path: str) -> DocumentFormat | None:
    """Return the format that a file's name implies, or None if the file is not a document."""
    path = path.replace("\\", "/")
    name = path.rpartition("/")[2]
    _, dot, extension = name.lower().rpartition(".")
    if extension == "txt" and _NOT_PROSE.search(path.lower()):
        return None
    if extension in WORD_EXTENSIONS and name.startswith("~$"):
        return _WORD_OWNER_FILE
    if dot:
        return _BY_EXTENSION.get(extension)
    return _BY_FILE_NAME.get(name) or _BY_FILE_NAME.get(name.lower())
