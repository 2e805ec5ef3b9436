from concurrent.futures import ThreadPoolExecutor

import pytest

from postil.memory.notebook.page_index import split_into_entries
from postil.protocol.errors import BadPagePath, BadParams, Conflict, Forbidden, NotFound

AGENT = {"session": "s"}
PAGE = "# C#\n\n- Builds are slow\n- Deploy by canary [source: ops call; added: 2024-05-01; confidence: high]\n"


@pytest.fixture
def client(scene):
    return scene.local({}, index=False)


def page(client, command, path="a.md", who=AGENT, **params):
    return client.request("edit_memory_page", who, command=command, path=path, **params)


def test_every_command_and_the_history_they_leave(client):
    page(client, "create", file_text="one\nthree")
    page(client, "insert", "./a.md", insert_line=1, insert_text="2")
    page(client, "str_replace", old_str="2", new_str="two")
    assert page(client, "view", view_range=[2, -1])["text"].split("\n")[1:] == ["   2\ttwo", "   3\tthree"]
    history = client.request("read_memory", ref="a.md", history=True)["history"]
    assert [event["before"] for event in history] == [None, "one\nthree", "one\n2\nthree\n"]
    page(client, "rename", new_path="n-plus/one.md")
    assert page(client, "view", "")["paths"] == ["n-plus/one.md"]
    page(client, "delete", "n-plus")
    assert client.hits("three", type="page") == []
    assert client.request("memory_audit", ref="n-plus/one.md")["events"][0]["before"] == "one\ntwo\nthree\n"


def test_a_careless_edit_is_refused_and_changes_nothing(client):
    page(client, "create", file_text="aaa\n")
    for error, command, params in [
        (Conflict, "create", {"file_text": "b"}),
        (Conflict, "str_replace", {"old_str": "aa"}),
        (Conflict, "str_replace", {"old_str": "b"}),
        (BadParams, "str_replace", {"old_str": "aaa", "new_str": "\0"}),
        (BadParams, "insert", {"insert_line": 2, "insert_text": "b"}),
        (BadParams, "insert", {"insert_line": 0}),
        (BadParams, "view", {"view_range": [2, 5]}),
        (BadPagePath, "rename", {"new_path": "../b.md"}),
        (NotFound, "delete", {"path": "b.md"}),
    ]:
        with pytest.raises(error):
            page(client, command, **params)
    assert page(client, "view")["page"]["text"] == "aaa\n"
    assert "Search leaves it out" in page(client, "create", "b.txt", file_text="b")["text"]


def test_concurrent_edits_all_land(scene, client):
    page(client, "create", file_text="")

    def write(writer):
        own = scene.local()
        for n in range(8):
            page(own, "insert", insert_line=0, insert_text=f"{writer}-{n}")

    with ThreadPoolExecutor() as threads:
        list(threads.map(write, range(3)))
    assert len(set(page(client, "view")["page"]["text"].split())) == 24


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_hand_written_page_is_cited_with_its_source_and_can_be_edited(scene, client, encoding, end):
    scene.put({"global/pages/a.md": PAGE.replace("\n", end).encode(encoding)}, scene.home)
    (hit,) = client.hits("canary", type="page")
    assert (hit["citation"], hit["title"], hit["summary"]) == ("a.md:4", "C#", "Deploy by canary")
    assert (hit["source"], hit["added"], hit["confidence"]) == ("ops call", "2024-05-01", "high")
    page(client, "str_replace", who=None, scope="global", old_str="slow\n", new_str="slow\n- Very\n")
    assert client.hits("canary", type="page")[0]["line"] == 5
    assert f"slow{end}- Very{end}".encode() in (scene.home / "global/pages/a.md").read_bytes()


@pytest.mark.parametrize(
    ("entry", "summary", "source"),
    [
        ("- Use canary [source: ops] for now", "Use canary for now", "ops"),
        ("- Use canary [added: 2024; source: [wiki](w.md)].", "Use canary", "[wiki](w.md)"),
        ("- canary 发布【source：周会；added：2024】。", "canary 发布", "周会"),
        ("- Use canary [source: ops", "Use canary [source: ops", None),
    ],
)
def test_a_source_is_read_as_people_write_it(client, entry, summary, source):
    page(client, "create", file_text=entry)
    assert [(hit["summary"], hit["source"]) for hit in client.hits("canary", type="page")] == [(summary, source)]


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("one\ntwo\n\nthree\n", [("", 1, 2), ("", 4, 4)]),
        ("# A #\n- one\n  more\n  - two\n• three\n4) four", [("A", 2, 3), ("A", 4, 4), ("A", 5, 5), ("A", 6, 6)]),
        ("# Bare\n\n## [`Markup`](kept.md)\ntext", [("Bare", 1, 1), ("[`Markup`](kept.md)", 4, 4)]),
        ("Run:\n````md\n```\n# code\n\n- code\n````\n\nafter", [("", 1, 7), ("", 9, 9)]),
        ("1. ```sh\n   one\n   ```\n2. two\n# A\ntext", [("", 1, 3), ("", 4, 4), ("A", 6, 6)]),
        ("    code\n\n    - code\n\ntext", [("", 1, 3), ("", 5, 5)]),
        ("---\n# comment\nowner: ops\n---\n\n<!--\n# hidden\n-->", [("", 1, 4), ("", 6, 8)]),
    ],
)
def test_a_page_is_split_into_list_items_paragraphs_and_bare_headings(text, entries):
    assert [(entry.heading, entry.line, entry.end_line) for entry in split_into_entries(text)] == entries


def test_global_pages_are_the_users_and_may_live_anywhere(scene, client):
    folder = scene.project({"README.md": "canary", "a.md": PAGE}, scene.base / "wiki")
    scene.configure(f"[pages]\nglobal_folder = '{folder}'")
    assert [hit["path"] for hit in client.hits("canary", type="page")] == ["a.md"]
    assert client.request("read_memory", AGENT, ref="a.md")["page"]["text"] == PAGE
    for command in ("create", "str_replace", "insert", "delete", "rename"):
        with pytest.raises(Forbidden):
            page(client, command, scope="global")
    with pytest.raises(BadPagePath):
        client.request("read_memory", AGENT, ref=".git/config")
