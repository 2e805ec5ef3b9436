import re

import pytest
from msgspec import UNSET, Struct, UnsetType, field

from postil.protocol.calls import Operation
from support.plugins import plugin_files
from support.reference import DOCS, pages
from support.wire_types import WIRE_TYPES, build_wire_types

PAGES = [DOCS.parent / "README.md", DOCS.parent / "README.zh.md", *sorted(DOCS.glob("*.md"))]


@pytest.mark.parametrize("path", pages(), ids=lambda path: path.name)
def test_reference_pages_are_fresh(path):
    assert path.read_text(encoding="utf-8") == pages()[path], "Run `python3 dev.py generate`."


def test_the_plugins_hold_what_set_up_writes():
    assert {path: path.read_text(encoding="utf-8") for path in plugin_files()} == plugin_files(), (
        "Run `python3 dev.py generate`."
    )


def test_the_typescript_wire_types_are_fresh():
    assert WIRE_TYPES.read_text(encoding="utf-8") == build_wire_types(), "Run `python3 dev.py generate`."


def test_a_wire_field_is_optional_only_where_it_can_be_absent():
    class Sparse(Struct, omit_defaults=True):
        count: int = 0

    class Sample(Struct):
        sparse: Sparse
        python_name: list[str | None] = field(default=[], name="names")
        page: int | UnsetType = UNSET

    text = build_wire_types({"sample": Operation("sample", Sample, Sample, "user", "")})
    assert "SampleOutput = {\n  sparse: SparseOutput\n  names: (string | null)[]\n  page?: number\n}" in text
    assert "SampleInput = {\n  sparse: SparseInput\n  names?: (string | null)[]\n  page?: number\n}" in text
    assert "SparseOutput = {\n  count?: number\n}" in text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose)
    assert [(path, part) for path, part in links if not leads_somewhere(page.parent / (path or page.name), part)] == []


def leads_somewhere(target, fragment):
    if not (target.exists() and fragment):
        return target.exists()
    headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return fragment in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[2:] if f"docs/{page.name}" not in readme] == []
