"""A lazy index is filled when a query finds nothing in it."""

import pytest

from support.scene import TARIFF

FILES = {"a.py": TARIFF, "b.py": "def never_read(): ...\n"}
AGENT = {"session": "a"}


@pytest.mark.parametrize("meta", [None, AGENT])
def test_a_query_with_no_index_builds_one(scene, meta):
    client = scene.local(FILES, index=False, long_lived=True)
    answer = client.request("query_memory", query="never_read", _meta=meta)
    assert ([hit["citation"] for hit in answer["hits"]], answer["partial"]) == (["b.py:1"], False)


def test_a_partial_index_is_filled_only_by_an_agent_that_finds_nothing(scene):
    client = scene.local(FILES, index=False, long_lived=True)
    client.request("fs/observed", path="a.py")
    assert client.request("query_memory", query="compute_tariff", _meta=AGENT)["partial"]
    assert client.hits("never_read") == []
    assert [hit["citation"] for hit in client.hits("never_read", _meta=AGENT)] == ["b.py:1"]


def test_nothing_is_indexed_unasked_if_the_user_has_said_so(scene):
    scene.configure("[index]\nlazy = false\n")
    answer = scene.local(FILES, index=False, long_lived=True).request("query_memory", query="never_read", _meta=AGENT)
    assert (answer["hits"], answer["partial"]) == ([], True)
