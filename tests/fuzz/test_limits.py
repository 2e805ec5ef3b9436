"""At a stated limit a request works. Just past it and far past it, it gets a short refusal that names the limit."""

import json
from base64 import b64encode

import pytest

from postil.protocol.errors import BadSettings, OverLimit, PostilError
from postil.server.cli.bounded import read_note_text
from postil.server.rpc.frames import MAX_FRAME_BYTES
from support.sidecar import RpcError

AGENT = {"session": "s"}


def words(size):
    return ("cents " * size)[:size]


def names(count):
    return [f"a{number}" for number in range(count)]


def note(**fields):
    return "remember", {"title": "Cents", "body": "Floats drift", **fields}


def page(path="a.md", text=""):
    return "edit_memory_page", {"command": "create", "path": path, "file_text": text}


def instructions(text):
    return "panel/import", {"name": "AGENTS.md", "content": b64encode(text.encode()).decode(), "dry_run": True}


LIMITS = {
    "title": (500, lambda n: note(title=words(n))),
    "body": (100_000, lambda n: note(body=words(n))),
    "tags": (100, lambda n: note(tags=names(n))),
    "a tag": (1000, lambda n: note(tags=[words(n)])),
    "symbols": (100, lambda n: note(symbols=names(n))),
    "steps": (200, lambda n: note(steps=names(n))),
    "a step": (10_000, lambda n: note(steps=[words(n)])),
    "evidence": (200, lambda n: note(evidence={"symptoms": names(n)})),
    "triggers": (100, lambda n: note(trigger={"when": {"intents": names(n)}})),
    "reason": (2000, lambda n: ("forget", {"purge": True, "reason": words(n)})),
    "an agent's rule": (4000, lambda n: ("add_rule", {"kind": "must", "text": words(n)})),
    "summary": (20_000, lambda n: ("end_session", {"summary": words(n)})),
    "a task's title": (200, lambda n: ("manage_task", {"action": "select", "title": words(n)})),
    "todos": (500, lambda n: ("session/todos", {"todos": [{"content": name} for name in names(n)]})),
    "hits": (500, lambda n: ("query_memory", {"limit": n})),
    "offset": (1_000_000, lambda n: ("query_memory", {"query": "cents", "offset": n})),
    "events": (5000, lambda n: ("memory_audit", {"limit": n})),
    "a page": (262_144, lambda n: page(text=words(n))),
    "a page's depth": (64, lambda n: page("a/" * (n - 1) + "a.md")),
    "a page's path": (4096, lambda n: page("a" + "/" * (n - 5) + "a.md")),
    "instructions' entries": (1000, lambda n: instructions("# Rules\n- " + "\n- ".join(names(n)))),
    "instructions' lines": (20_000, lambda n: instructions("a" + "\n" * n)),
}


@pytest.fixture
def client(scene):
    return scene.local({}, index=False)


@pytest.mark.parametrize("name", LIMITS)
def test_a_request(client, name):
    limit, request = LIMITS[name]

    def send(size):
        method, params = request(size)
        client.request(method, None if method.startswith("panel/") else AGENT, **params)

    for size in (limit * 10, limit + 1):
        with pytest.raises(PostilError, match=f"{limit}|{limit:,}") as refused:
            send(size)
        assert len(str(refused.value)) < 2000
    send(limit)


def test_a_frame(scene):
    sidecar = scene.sidecar(scene.project())

    def send(id, size):
        body = json.dumps({"id": id, "method": "memory_status"}).encode().ljust(size)
        sidecar.write(b"Content-Length: %d\r\n\r\n%b" % (size, body))
        return sidecar.result(id)

    with pytest.raises(RpcError, match="at most 64 MB"):
        send("over", MAX_FRAME_BYTES + 1)
    assert send("at", MAX_FRAME_BYTES)["root"] == str(scene.root)


def test_a_shared_note(scene, client):
    text = "---\n---\n# Cents\n"
    scene.put({".postil/notes/a.md": text.ljust(1 << 20), ".postil/notes/b.md": text.ljust((1 << 20) + 1)})
    overview = client.request("panel/overview")
    assert (overview["notes"], overview["problems"]) == (1, {".postil/notes/b.md": "it is larger than 1 MB"})


def test_pages_past_the_searched_ones_are_still_exported_and_kept_in_history(scene, client):
    scene.put({f"global/pages/b/{number:04}.md": "cents" for number in range(2001)}, scene.home)
    assert client.request("query_memory", type="page")["total"] == 2000
    assert len(json.loads(client.request("panel/export", with_global=True)["text"])["global_pages"]) == 2001
    client.request("edit_memory_page", command="delete", path="b", scope="global")
    assert client.request("memory_audit", ref="b/2000.md")["events"][0]["before"] == "cents"


def test_the_start_of_a_query_counts(client):
    client.request("remember", title="Cents", body="Floats drift")
    assert client.hits("cents".rjust(4000) + " zebra" * 100_000)
    assert not client.hits("zebra".ljust(4000) + " cents")


def test_a_global_folder_in_nobodys_home_is_a_bad_setting(scene, client):
    scene.configure("[pages]\nglobal_folder = '~no such user/pages'")
    with pytest.raises(BadSettings, match="global_folder"):
        client.request("edit_memory_page", command="view", scope="global")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["import"], "big.json"),
        (["import"], "big.md"),
        (["import"], "global.json"),
        (["bench", "--queries"], "big.json"),
    ],
)
def test_a_huge_file_is_refused_unread(scene, command, name):
    scene.project()
    with (scene.base / name).open("wb") as file:
        file.truncate(1 << 40)
    result = scene.run(*command, str(scene.base / name))
    assert (result.returncode, ",000,000 bytes" in result.stderr) == (1, True)


def test_an_endless_body_is_refused():
    with open("/dev/zero", "rb") as zeros, pytest.raises(OverLimit, match="100,000 characters"):
        read_note_text(zeros)


def test_huge_settings_are_refused(scene, client):
    scene.configure("#" * 1_000_001)
    with pytest.raises(BadSettings, match="over 1,000,000 bytes"):
        client.request("query_memory")


def test_a_huge_event_is_refused(scene):
    scene.project()
    result = scene.run("hook", "codex", input=" " * ((64 << 20) + 1))
    assert (result.returncode, "at most 64 MB" in result.stderr) == (0, True)
