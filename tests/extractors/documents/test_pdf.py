import pytest

from postil.extractors.documents.readers.pdf import read_pdf
from postil.protocol.errors import Unreadable
from postil.protocol.settings import IndexSettings
from support.pdf import build_pdf


def test_chunks_stay_within_their_page():
    sections = read_pdf(
        build_pdf(["first line\ncall get_user", "", "café"]), IndexSettings(chunk_chars=15, max_pdf_pages=3)
    )
    assert [(section.page, section.line, section.text) for section in sections] == [
        (1, 1, "first line"),
        (1, 2, "call get_user"),
        (3, 1, "café"),
    ]
    assert [mention.name for mention in sections[1].mentions] == ["get_user"]


def test_bookmarks_title_the_sections():
    pages = ["Intro\nHello.", "More.\n2.1 Use\nRun it.", "Still use.", "Tables."]
    sections = read_pdf(
        build_pdf(pages, [("Intro", 1), ("Use", 2), ("Appendix", 4)]), IndexSettings(chunk_chars=3000, max_pdf_pages=10)
    )
    assert [(section.page, section.line, section.title, section.opens) for section in sections] == [
        (1, 1, "Intro", True),
        (2, 1, "Intro", False),
        (2, 2, "Use", True),
        (3, 1, "Use", False),
        (4, 1, "Appendix", True),
    ]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "damaged"),
        (build_pdf(["text"])[:100], "damaged"),
        (build_pdf(["text"], locked=True), "encrypted"),
        (build_pdf(["text"] * 3), "3 pages, over the limit of 2"),
        (build_pdf([""]), "no text"),
    ],
    ids=["empty", "truncated", "encrypted", "long", "blank"],
)
def test_an_unreadable_file_says_why(data, reason):
    with pytest.raises(Unreadable, match=reason):
        read_pdf(data, IndexSettings(chunk_chars=3000, max_pdf_pages=2))
