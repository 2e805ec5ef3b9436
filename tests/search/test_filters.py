"""Which filters of `query_memory` leave the code in the answer."""

import pytest

from postil.protocol.errors import BadParams
from support.scene import TARIFF

HARMLESS = [
    {"status": "active"},
    {"status": "all"},
    {"scope": "project"},
    {"anchor_state": "current"},
    {"files": ["."]},
    {"status": "active", "scope": "project", "tags": [], "files": [], "kind": None, "author": ""},
]


@pytest.fixture
def client(scene):
    client = scene.local({"prices.py": TARIFF, "guide.md": "# Prices\n\nCall `compute_tariff`.\n"})
    client.request("remember", title="compute_tariff is in cents", body="No floats.", files=["prices.py:1"], tags=["a"])
    client.request("edit_memory_page", command="create", path="a.md", file_text="- compute_tariff is slow\n")
    client.request("manage_task", action="select", title="Mend compute_tariff", _meta={"session": "a"})
    return client


def find(client, **params):
    return {hit["type"] for hit in client.hits("compute_tariff", **params)}


def test_a_harmless_filter_hides_nothing_and_no_type_refuses_it(client):
    for filters in HARMLESS:
        assert find(client, type="all", **filters) == {"symbol", "doc", "note", "page"}, filters
        for type in ("symbol", "doc", "note", "page", "task"):
            assert find(client, type=type, **filters) == {type}, filters


def test_a_harmless_filter_still_chooses_among_the_notes(client):
    client.request("forget", query="compute_tariff is in cents")
    assert find(client, status="active") == {"symbol", "doc", "page"}
    assert find(client, status="all") == {"symbol", "doc", "note", "page"}


def test_any_other_filter_asks_for_notes(client):
    assert find(client, tags=["a"]) == find(client, kind="lesson") == {"note"}
    assert find(client, status="archived") == set()
    with pytest.raises(BadParams, match=r"filtered by `kind`, `tags`\."):
        find(client, type="symbol", kind="lesson", tags=["a"], status="active")


def test_files_keep_code_documents_and_notes(client):
    assert find(client, files=["prices.py"]) == {"symbol", "note"}
    assert find(client, files=["guide.md", "./prices.py"]) == {"symbol", "doc", "note"}
    assert find(client, files=["guide.md"], type="symbol") == set()
    assert find(client, files=["prices.py"], tags=["a"]) == {"note"}
    assert "no file or folder src" in client.request("query_memory", query="compute_tariff", files=["src"])["text"]
    with pytest.raises(BadParams, match="`files`"):
        find(client, files=["prices.py"], type="task")


def test_a_small_folder_is_found_among_many_better_files(scene):
    files = {f"big/{number}/rates.py": TARIFF for number in range(40)}
    client = scene.local({**files, "tests/old/rates.py": TARIFF, "tests/old-2/rates.py": TARIFF})
    for query in ("compute_tariff", "heavy surcharge", "rates.py"):
        for folder in ("tests/old", "tests/old/", str(scene.root / "tests/old")):
            assert [hit["path"] for hit in client.hits(query, files=[folder])] == ["tests/old/rates.py"], query
