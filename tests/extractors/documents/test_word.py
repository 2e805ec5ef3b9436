from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from postil.extractors.documents.formats import document_format_of
from postil.protocol.errors import Unreadable
from postil.protocol.settings import IndexSettings
from support.scene import TARIFF

MAIN_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
TRANSITIONAL = (
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
)
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main", "http://purl.oclc.org/ooxml/officeDocument/relationships"
COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504)


def build_word(body, *, styles="", footnotes="", main_type=MAIN_TYPE, dialect=TRANSITIONAL):
    def links(**targets):
        rows = (f'<Relationship Id="{kind}" Type="{dialect[1]}/{kind}" Target="{to}"/>' for kind, to in targets.items())
        return f'<Relationships xmlns="{package}/relationships">{"".join(rows)}</Relationships>'

    def part(name, content):
        return f'<w:{name} xmlns:w="{dialect[0]}" xmlns:mc="urn:compatibility">{content}</w:{name}>'

    package = "http://schemas.openxmlformats.org/package/2006"
    with ZipFile(data := BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{package}/content-types"><Default Extension="xml" ContentType="application/xml"/>'
            f'<Override PartName="/word/document.xml" ContentType="{main_type}"/></Types>',
        )
        archive.writestr("_rels/.rels", links(officeDocument="word/document.xml"))
        archive.writestr("word/_rels/document.xml.rels", links(styles="styles.xml", footnotes="footnotes.xml"))
        archive.writestr("word/document.xml", part("document", f"<w:body>{body}</w:body>"))
        archive.writestr("word/styles.xml", part("styles", styles))
        archive.writestr("word/footnotes.xml", part("footnotes", footnotes))
    return data.getvalue()


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text, style="", properties=""):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{run(text)}</w:p>'


def style(id, name, rest=""):
    return f'<w:style w:styleId="{id}"><w:name w:val="{name}"/>{rest}</w:style>'


def row(*cells):
    return "<w:tbl><w:tr>" + "".join(f"<w:tc>{cell}</w:tc>" for cell in cells) + "</w:tr></w:tbl>"


def read(data, name="spec.docx"):
    return document_format_of(name).read_binary(data, IndexSettings(max_file_mb=1))


def trails(body, **parts):
    return [(section.line, section.trail) for section in read(build_word(body, **parts))[0]]


def test_text_is_read_once_and_in_order():
    box = f"<w:txbxContent>{paragraph('In a box')}</w:txbxContent>"
    note = '<w:r><w:footnoteReference w:id="2"/></w:r>'
    body = (
        f"<w:p>{run('Re')}{run('funds ')}<w:del>{run('never ')}</w:del><w:ins>{run('need')}</w:ins>"
        f"<w:r><w:br/><w:instrText>PAGEREF</w:instrText></w:r><w:hyperlink>{run('two')}</w:hyperlink>{note}</w:p><w:p/>"
        f"<w:sdt><w:sdtContent>{paragraph('In a control')}</w:sdtContent></w:sdt>"
        f"<w:p><w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        f"</mc:AlternateContent></w:r>{run('Beside it')}</w:p><w:moveFrom>{paragraph('Moved away')}</w:moveFrom>"
        + row(paragraph("limit"), row(paragraph("10"), paragraph("days")))
    )
    footnotes = f'<w:footnote w:id="2"><w:p>{run("A note")}{note}</w:p></w:footnote>'
    [section], problem = read(build_word(body, footnotes=footnotes))
    assert section.text == "Refunds need two\nA note\nIn a control\nBeside it\nIn a box\nlimit | 10 | days"
    assert (section.line, section.end_line, problem) == (1, 6, None)


def test_headings_are_known_by_name_inheritance_and_outline_level():
    styles = (
        style("1", "heading 1")
        + style("a", "标题 2")
        + style("b", "Mine", '<w:basedOn w:val="a"/>')
        + style("c", "三级", '<w:pPr><w:outlineLvl w:val="2"/></w:pPr>')
        + style("d", "TOC Heading", '<w:basedOn w:val="1"/><w:pPr><w:outlineLvl w:val="9"/></w:pPr>')
        + style("e", "Loop", '<w:basedOn w:val="e"/>')
    )
    body = (
        paragraph("Spec", "Title")
        + paragraph("Contents", "d")
        + paragraph("A", "1")
        + paragraph("B", "b")
        + row(paragraph("C", "c"), paragraph("2.1 Text", "e"))
        + paragraph("D", properties='<w:outlineLvl w:val="0"/>')
    )
    assert trails(body, styles=styles) == [(1, "Spec"), (3, "A"), (4, "A > B"), (5, "A > B > C"), (7, "D")]


def test_typed_numbers_make_headings_where_no_style_does():
    lines = ["第一章 总则 1", "第一章 总则", "一、范围", "二、本系统用于退款。", "1.1退款", "1.5 days is the limit."]
    assert trails("".join(map(paragraph, lines))) == [
        (1, ""),
        (2, "第一章 总则"),
        (3, "第一章 总则 > 一、范围"),
        (5, "第一章 总则 > 一、范围 > 1.1退款"),
    ]


@pytest.mark.parametrize(
    "kind", [{"main_type": "application/vnd.ms-word.document.macroEnabled.main+xml"}, {"dialect": STRICT}]
)
def test_documents_with_macros_and_strict_ones_are_read(kind):
    assert trails(paragraph("A", "Heading1") + paragraph("Text"), **kind) == [(1, "A")]


def test_an_embedded_document_is_named_as_unread():
    assert "embeds text in another format" in read(build_word(paragraph("Text") + "<w:altChunk/>"))[1]


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("empty.docx", b"", "damaged"),
        ("cut.docx", build_word(paragraph("Text"))[:300], "damaged"),
        ("unclosed.docx", build_word("<w:p>"), "damaged"),
        ("blank.docx", build_word("<w:p/>"), "no text"),
        ("old.docx", COMPOUND_FILE, "old .doc format"),
        ("locked.docx", COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"), "needs a password"),
        ("bomb.docx", build_word(" " * 3_000_000), "unpacks to 3 MB"),
        ("~$spec.docx", bytes(162), "owner file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_gives_its_reason(name, data, reason):
    with pytest.raises(Unreadable, match=reason):
        read(data, name)


def test_a_hit_names_its_paragraph_and_links_to_code(scene):
    body = paragraph("Intro") + paragraph("Refunds", "Heading1") + paragraph("compute_tariff needs a &lt;token&gt;.")
    client = scene.local({"a.py": TARIFF, "spec.docx": build_word(body)})
    assert client.request("query_memory", query="refunds")["text"].splitlines() == [
        "spec.docx paragraph 2-3 § Refunds",
        "  compute_tariff needs a <token>.",
        "  symbols: compute_tariff a.py:1",
    ]
    assert "docs: spec.docx paragraph 2 Refunds" in client.request("query_memory", query="compute_tariff")["text"]
