"""The user is told when agents see only a part of what was written for them."""

import pytest

LINE = "- This line says nothing much at all, at some length\n"


def create(client, path, text, scope="project"):
    return client.request("edit_memory_page", command="create", path=path, file_text=text, scope=scope)["text"]


def test_pages_that_fit_bring_no_warning(scene):
    client = scene.local({})
    assert create(client, "MEMORY.md", LINE * 100) == "Created MEMORY.md."
    assert create(client, "topics/long.md", LINE * 600) == "Created topics/long.md."
    assert create(client, "MEMORY.md", LINE * 10, "global") == "Created MEMORY.md."
    assert "prompts" not in client.request("memory_status")["text"]


def test_a_cut_page_is_named_on_saving_and_by_status_and_doctor(scene):
    client = scene.local({})
    assert "prompt.pages_bytes" in create(client, "MEMORY.md", LINE * 600)
    edited = client.request("edit_memory_page", command="insert", path="MEMORY.md", insert_line=0, insert_text="More")
    assert "prompt.pages_bytes" in edited["text"]
    for command in ("status", "doctor"):
        assert "left out of agents' prompts: MEMORY.md." in scene.run(command).stdout


def test_a_page_that_another_crowds_out_is_named(scene):
    client = scene.local({})
    create(client, "MEMORY.md", LINE * 200)
    assert "prompt.pages_bytes" in create(client, "style.md", LINE * 200)
    assert "prompts: style.md." in client.request("memory_status")["text"]


@pytest.mark.parametrize("text", [LINE * 100, "- a\n" * 70, "word " * 600], ids=["bytes", "lines", "one line"])
def test_the_global_page(scene, text):
    client = scene.local({})
    create(client, "MEMORY.md", text, "global")
    assert "The global MEMORY.md is cut" in client.request("memory_status")["text"]
