"""A page's earlier text is saved before it is lost."""

import sys

import pytest

from postil.protocol.errors import BadPagePath, OverLimit

DIES_AFTER_THE_FILE_CHANGES = """
import os
from postil.server.cli.main import main
from postil.store.pages import PageFolder

for name in ("write", "delete"):
    setattr(PageFolder, name, lambda *given, real=getattr(PageFolder, name): (real(*given), os._exit(9)))
main()
"""


@pytest.fixture
def client(scene):
    client = scene.local({}, index=False)
    client.request("edit_memory_page", command="create", path="b/a.md", file_text="earlier")
    return client


@pytest.mark.parametrize("edit", [{"command": "str_replace", "old_str": "earlier"}, {"command": "delete"}])
def test_a_crash_just_after_the_file_changes(scene, client, edit):
    sidecar = scene.sidecar(command=[sys.executable, "-P", "-c", DIES_AFTER_THE_FILE_CHANGES])
    with pytest.raises(EOFError):
        sidecar.request("edit_memory_page", path="b/a.md", **edit)
    assert client.hits("earlier", type="page") == []
    assert client.request("memory_audit", ref="b/a.md")["events"][0]["before"] == "earlier"


def test_a_refused_change_leaves_no_history(scene, client):
    with pytest.raises(OverLimit):
        client.request("edit_memory_page", command="insert", path="b/a.md", insert_line=0, insert_text="a " * 200_000)
    (next(scene.home.glob("projects/*/pages/b")) / ".git").mkdir()
    with pytest.raises(BadPagePath):
        client.request("edit_memory_page", command="delete", path="b")
    assert [event["action"] for event in client.request("memory_audit", ref="b/a.md")["events"]] == ["create"]
