"""Reading the text of a PDF, page by page. PDFium is not thread-safe: call this from one thread of a process."""

import re
import unicodedata
from collections import defaultdict
from contextlib import closing, suppress

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from postil.extractors.documents.outline import Heading, LineRole, Outline
from postil.extractors.documents.sections import split_outline
from postil.protocol.errors import Unreadable
from postil.protocol.extracted.entries import Section
from postil.protocol.settings import IndexSettings
from postil.ranking.radicals import replace_radicals

# PDFium writes U+FFFE or U+0002 for a hyphen that splits a word across two lines.
_UNPRINTABLE = re.compile("[\0-\b\v-\x1f\xad\ufffe\uffff]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_NUMBERING = re.compile(r"\s*+(?:(?:chapter|appendix|section)\s++)?(?:\d++|[a-z](?=\.\d))(?:\.\d++)*+[.:]?\s")
_NOT_WORD = re.compile(r"\W+")


def read_pdf(data: bytes, settings: IndexSettings) -> tuple[list[Section], str | None]:
    """Extract the sections of a PDF, titled by its bookmarks, and name any damaged pages. No chunk crosses a page."""
    max_pages = settings.max_pdf_pages
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            if len(document) > max_pages:
                raise Unreadable(
                    f"PDF has {len(document):,} pages, over the limit of {max_pages:,} (index.max_pdf_pages)"
                )
            sections, damaged = _read_pages(document, settings.chunk_chars)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY)
        raise Unreadable("encrypted PDF that needs a password" if locked else "damaged PDF") from error
    if not sections:
        raise Unreadable("damaged PDF" if damaged else "PDF has no text; a scan needs OCR first")
    if not damaged:
        return sections, None
    pages = f"page {damaged[0]} is" if len(damaged) == 1 else f"page {damaged[0]} and {len(damaged) - 1:,} more are"
    return sections, f"{pages} damaged; the other pages were read"


def _read_pages(document: pypdfium2.PdfDocument, chunk_chars: int) -> tuple[list[Section], list[int]]:
    """Return the sections, and the numbers of the pages that do not load."""
    bookmarks = _bookmarks_by_page(document)
    parents: list[Heading] = []
    sections: list[Section] = []
    damaged = []
    for index in range(len(document)):
        try:
            outline = Outline(_page_text(document, index))
        except pypdfium2.PdfiumError:
            damaged.append(index + 1)
            continue
        unplaced = _place_bookmarks(outline, bookmarks[index])
        if unplaced and not outline.headings:
            outline.headings.append(unplaced[0])
        continues = bool(parents) and not (outline.headings and outline.headings[0].line == 0)
        for position, section in enumerate(split_outline(outline, chunk_chars, parents)):
            section.page = index + 1
            if continues and position == 0:
                section.opens = False
            sections.append(section)
    return sections, damaged


def _page_text(document: pypdfium2.PdfDocument, index: int) -> str:
    with closing(document[index]) as page, closing(page.get_textpage()) as text_page:
        text: str = text_page.get_text_range()
    text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), replace_radicals(text))
    return _UNPRINTABLE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def _bookmarks_by_page(document: pypdfium2.PdfDocument) -> dict[int, list[Heading]]:
    bookmarks: dict[int, list[Heading]] = defaultdict(list)
    for bookmark in document.get_toc():
        with suppress(pypdfium2.PdfiumError, UnicodeError):  # A damaged bookmark costs only its title.
            destination = bookmark.get_dest()
            page = destination.get_index() if destination else None
            if page is not None and (title := " ".join(replace_radicals(bookmark.get_title()).split())):
                bookmarks[page].append(Heading(0, bookmark.level + 1, title))
    return bookmarks


def _place_bookmarks(outline: Outline, bookmarks: list[Heading]) -> list[Heading]:
    """Make a heading of each line that reads like one of the page's bookmarks, and return the others."""
    if not bookmarks:
        return []
    lines_by_key: dict[str, list[int]] = defaultdict(list)
    for index in reversed(range(len(outline.lines))):
        lines_by_key[_title_key(outline.lines[index])].append(index)
    unplaced = []
    for bookmark in bookmarks:
        key = _title_key(bookmark.title)
        if key and lines_by_key[key]:
            line = lines_by_key[key].pop()
            outline.headings.append(bookmark._replace(line=line))
            outline.roles[line] = LineRole.HEADING
        else:
            unplaced.append(bookmark)
    outline.headings.sort()
    return unplaced


def _title_key(title: str) -> str:
    """Reduce a title to its letters and digits, without its leading number.

    A bookmark often leaves out the number that its heading has on the page.
    """
    title = title.casefold()
    numbering = _NUMBERING.match(title)
    return _NOT_WORD.sub("", title[numbering.end() if numbering else 0 :])
