"""A page's earlier text is saved before it is lost."""

import sys

import pytest

from postil.protocol.errors import BadPagePath, Conflict, NotFound, OverLimit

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


def test_a_deleted_page_still_has_its_history(scene, client):
    client.request("edit_memory_page", command="delete", path="b")
    assert scene.run("note", "history", "b/a.md").stdout.endswith("  was: earlier\n")
    assert client.request("read_memory", ref="b/a.md", history=True)["text"].endswith("  was: earlier")
    with pytest.raises(NotFound):
        client.request("read_memory", ref="b/a.md")


def test_what_the_history_cannot_keep_is_not_deleted(scene, client):
    folder = next(scene.home.glob("projects/*/pages/b"))
    scene.put(dict.fromkeys(["plan.png", ".DS_Store"], bytes(range(32)) * 9), folder)
    with pytest.raises(Conflict, match=r"plan\.png"):
        client.request("edit_memory_page", command="delete", path="b")
    (folder / "plan.png").unlink()
    client.request("edit_memory_page", command="delete", path="b")
    assert not folder.exists()
