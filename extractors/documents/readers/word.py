"""Reading a Word document, paragraph by paragraph.

A Word file has neither lines nor fixed pages, so a section's `line` is the number of its paragraph, among those that
have text. A short table row counts as one. python-docx opens the package, but its `paragraphs` and `text` leave out
content controls, text boxes, tracked insertions and notes, so the XML tree is walked here. Elements are known by their
local names, which Strict Open XML and equations share.
"""

import re
import zlib
from collections.abc import Iterator
from io import BytesIO
from typing import Any, NamedTuple, NoReturn
from zipfile import BadZipFile, ZipFile

from docx.opc.part import XmlPart
from docx.oxml.parser import parse_xml
from docx.package import Package

from postil.extractors.documents.inline import UNMARKED_INLINE
from postil.extractors.documents.outline import Heading, LineRole, Outline
from postil.extractors.documents.readers.word_styles import Element, Styles, attribute, typed_heading_level
from postil.extractors.documents.sections import split_outline
from postil.protocol.errors import Unreadable
from postil.protocol.extracted.entries import Section
from postil.protocol.settings import IndexSettings
from postil.ranking.radicals import replace_radicals

_COMPOUND_FILE_SIGNATURE = bytes.fromhex("d0cf11e0a1b11ae1")
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
# What zipfile, lxml and python-docx raise for a broken archive, broken XML and a missing part.
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError, KeyError, ValueError, AttributeError)
_MAX_HEADING_CHARS = 200
_MAX_ROW_CHARS = 500
# Properties, text that a tracked change removes, a second copy for older programs, and a reading above a character.
_SKIPPED = frozenset({"pPr", "rPr", "sdtPr", "del", "moveFrom", "Fallback", "rt"})
_CHARACTERS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_INVISIBLE = re.compile("[\xad\u200b\ufeff]")


class _Paragraph(NamedTuple):
    """A paragraph's text on one line, and its level if it is a heading."""

    text: str
    role: LineRole = LineRole.PROSE
    level: int | None = None
    in_table: bool = False


def read_word(data: bytes, settings: IndexSettings) -> tuple[list[Section], str | None]:
    """Extract the sections of a Word document, and say if it embeds another document, which is not read."""
    if data.startswith(_COMPOUND_FILE_SIGNATURE):
        if _ENCRYPTED_STREAM in data:
            raise Unreadable("encrypted Word document that needs a password")
        raise Unreadable("a document in Word's old .doc format; save it as .docx")
    try:
        _check_unpacked_size(data, settings)
        document = _Document(data)
    except _DAMAGE as error:
        raise Unreadable("damaged Word document, or another kind of file under that name") from error
    paragraphs = list(document.read_blocks(document.body))
    problem = None
    if document.body.find(".//{*}altChunk") is not None:
        problem = "Word document embeds text in another format; saving it in Word converts that"
    if not paragraphs:
        raise Unreadable(problem or "Word document has no text")
    return split_outline(_build_outline(paragraphs), settings.chunk_chars, []), problem


def refuse_owner_file(data: bytes, settings: IndexSettings) -> NoReturn:
    """Refuse the `~$` file that Word keeps beside a document while that is open."""
    raise Unreadable("Word's owner file, which only says who has a document open")


def _check_unpacked_size(data: bytes, settings: IndexSettings) -> None:
    """Refuse an archive that would fill the memory, before any of it is unpacked."""
    with ZipFile(BytesIO(data)) as archive:
        megabytes = sum(member.file_size for member in archive.infolist()) / 1e6
    if megabytes > 2 * settings.max_file_mb:
        raise Unreadable(
            f"Word document unpacks to {megabytes:,.0f} MB, over twice the limit of {settings.max_file_mb:g} MB "
            "(index.max_file_mb)"
        )


class _Document:
    """The parts of a Word file that hold its text, and the walk through them in reading order."""

    def __init__(self, data: bytes) -> None:
        # `docx.Document` would refuse templates, documents with macros and Strict Open XML.
        main = _related_parts(Package.open(BytesIO(data)))["officeDocument"]
        parts = _related_parts(main)
        self.body = _root_of(main).find("{*}body")
        if self.body is None:
            raise ValueError("The main part is not a Word document's.")
        self._styles = Styles(_root_of(parts["styles"]) if "styles" in parts else None)
        self._notes = {
            (f"{kind}Reference", attribute(note, "id")): note
            for kind in ("footnote", "endnote")
            if f"{kind}s" in parts
            for note in _root_of(parts[f"{kind}s"]).iterfind(f"{{*}}{kind}")
        }

    def read_blocks(self, parent: Element) -> Iterator[_Paragraph]:
        """Yield the paragraphs below an element, whatever tables, controls and tracked changes lie between."""
        for name, child in _children(parent):
            if name == "p":
                yield from self._read_paragraph(child)
            elif name == "tr":
                yield from self._read_row(child)
            else:
                yield from self.read_blocks(child)

    def _read_row(self, row: Element) -> Iterator[_Paragraph]:
        """Yield a row as one paragraph, unless the table lays out headings or long text."""
        cells = [cell._replace(in_table=True) for cell in self.read_blocks(row)]
        text = " | ".join(cell.text for cell in cells)
        if len(text) > _MAX_ROW_CHARS or len(cells) < 2 or any(cell.level is not None for cell in cells):
            yield from cells
        else:
            yield _Paragraph(text, in_table=True)

    def _read_paragraph(self, paragraph: Element) -> Iterator[_Paragraph]:
        """Yield a paragraph, then those of its text boxes and notes."""
        attached: list[Element] = []
        text = " ".join(_INVISIBLE.sub("", "".join(self._read_runs(paragraph, attached))).split())
        if text:
            role, level = self._styles.classify(paragraph)
            yield _Paragraph(text, role, level if len(text) <= _MAX_HEADING_CHARS else None)
        for element in attached:
            yield from self.read_blocks(element)

    def _read_runs(self, parent: Element, attached: list[Element]) -> Iterator[str]:
        """Yield the pieces of a paragraph's text, and collect its text boxes and notes in `attached`."""
        for name, child in _children(parent):
            if name == "t":
                yield child.text or ""
            elif name in _CHARACTERS:
                yield _CHARACTERS[name]
            elif name == "txbxContent":
                attached.append(child)
            elif name in ("footnoteReference", "endnoteReference"):
                # A note is read once, so one that refers to itself ends the walk.
                if (note := self._notes.pop((name, attribute(child, "id")), None)) is not None:
                    attached.append(note)
            else:
                yield from self._read_runs(child, attached)


def _related_parts(source: Any) -> dict[str, Any]:
    """Map the last word of each relationship's type, which Strict Open XML shares, to the part that it leads to."""
    return {link.reltype.rpartition("/")[2]: link.target_part for link in source.rels.values() if not link.is_external}


def _root_of(part: Any) -> Element:
    return part.element if isinstance(part, XmlPart) else parse_xml(part.blob)


def _children(parent: Element) -> Iterator[tuple[str, Element]]:
    """Yield the child elements that may hold text, each with its local name."""
    for child in parent.iterchildren("{*}*"):
        name = child.tag.rpartition("}")[2]
        if name not in _SKIPPED:
            yield name, child


def _build_outline(paragraphs: list[_Paragraph]) -> Outline:
    """Make a line of each paragraph. Where no style marks a heading, the numbers that the author typed do."""
    outline = Outline(replace_radicals("\n".join(paragraph.text for paragraph in paragraphs)), UNMARKED_INLINE)
    has_styled_headings = any(paragraph.level for paragraph in paragraphs)
    for line, paragraph in enumerate(paragraphs):
        level = paragraph.level
        if level is None and paragraph.role is LineRole.PROSE and not (has_styled_headings or paragraph.in_table):
            level = typed_heading_level(paragraph.text)
        if level is None:
            outline.roles[line] = paragraph.role
        else:
            outline.roles[line] = LineRole.HEADING
            outline.headings.append(Heading(line, level, outline.lines[line]))
    return outline
