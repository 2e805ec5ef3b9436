import pytest

from postil.extractors.documents.formats import DOCUMENT_FORMATS, document_format_of


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("docs/GUIDE.MD", "markdown"),
        ("a.b/page.mdx", "markdown"),
        ("index.rst", "rst"),
        ("notes.Txt", "text"),
        ("v1.2/ChangeLog", "text"),
        ("INSTALL", "text"),
        ("manual.PDF", "pdf"),
        ("guide.adoc", "asciidoc"),
        ("Spec.DOCX", "word"),
        ("requirements/billing.txt", "text"),
        ("requirements/dev.txt", None),
        ("lib/CMakeLists.txt", None),
        ("requirements-dev.txt", None),
        ("test_requirements.txt", None),
        ("constraints.txt", None),
        ("static/robots.txt", None),
        ("scripts/install", None),
        ("readme.py", None),
        ("md", None),
    ],
)
def test_a_path_tells_the_format(path, expected):
    assert document_format_of(path) is DOCUMENT_FORMATS.get(expected)
