import pytest

from postil.extractors.documents.readers.pdf import read_pdf
from postil.protocol.errors import Unreadable
from postil.protocol.settings import IndexSettings
from support.pdf import build_pdf


def test_chunks_stay_within_their_page():
    sections, _ = read_pdf(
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
    sections, _ = read_pdf(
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


def with_missing_pages(count, *missing):
    data = build_pdf([f"zebra{page}" for page in range(1, count + 1)])
    for page in missing:
        data = data.replace(b" %d 0 R" % (3 + 2 * page), b" 0 0 R").replace(b"[%d 0 R" % (3 + 2 * page), b"[0 0 R")
    return data


@pytest.mark.parametrize(
    ("missing", "pages", "problem"), [([1], [2, 3], "page 1 is"), ([2, 3], [1], "page 2 and 1 more are")]
)
def test_a_damaged_page_costs_only_itself_and_is_named(scene, missing, pages, problem):
    scene.project({})
    (scene.root / "a.pdf").write_bytes(with_missing_pages(3, *missing))
    client = scene.local(index=False)
    client.request("index_path", path=".")
    assert [page for page in (1, 2, 3) if page in [hit["page"] for hit in client.hits(f"zebra{page}")]] == pages
    reason = f"{problem} damaged; the other pages were read"
    assert client.request("memory_status")["skipped"] == [{"path": "a.pdf", "reason": reason}]


def test_no_sound_page():
    with pytest.raises(Unreadable, match="damaged PDF"):
        read_pdf(with_missing_pages(2, 1, 2), IndexSettings())
