"""Files that are not Unicode are read with `index.encodings`, and read again when that setting changes."""

import json
import time
from base64 import b64encode

import pytest

TEXT = "计算每个地区的运费和附加费用"
GBK = TEXT.encode("gbk")
MISREAD = GBK.decode("cp1251")


def set_encoding(scene, encoding):
    scene.configure(f'[index]\nencodings = ["{encoding}"]\n')


@pytest.fixture(params=["new files", "old files"])
def file_age(request, monkeypatch):
    """A cache compares a new file's content, and trusts an old file's timestamps."""
    if request.param == "old files":
        later = time.time_ns() + 10**10
        monkeypatch.setattr(time, "time_ns", lambda: later)


@pytest.mark.usefixtures("file_age")
def test_a_page_is_read_and_searched_in_the_users_encoding(scene):
    client = scene.local({}, index=False)
    scene.put({"global/pages/a.md": b"- canary " + GBK}, scene.home)
    for encoding, text in [("cp1251", MISREAD), ("gb18030", TEXT)]:
        set_encoding(scene, encoding)
        assert client.request("read_memory", ref="a.md")["page"]["text"] == f"- canary {text}"
        assert [hit["summary"] for hit in client.hits("canary", type="page")] == [f"canary {text}"]
    assert [hit["path"] for hit in client.hits("运费", type="page")] == ["a.md"]


@pytest.mark.usefixtures("file_age")
def test_a_shared_note_is_read_and_searched_in_the_users_encoding(scene):
    client = scene.local({".postil/notes/a.md": b"---\nid: n-a\n---\n# Tariffs\n\n" + GBK}, index=False)
    for encoding, text in [("cp1251", MISREAD), ("gb18030", TEXT)]:
        set_encoding(scene, encoding)
        assert client.request("read_memory", ref="n-a")["note"]["body"] == text
    assert [hit["id"] for hit in client.hits("运费", type="note")] == ["n-a"]


def test_an_edit_keeps_the_text_of_a_file_in_an_encoding_that_is_no_default(scene):
    text = "Тарифы считаются в копейках"
    set_encoding(scene, "cp866")
    client = scene.local({".postil/notes/a.md": f"---\n# {text}\nid: n-a\n---\n# A\n".encode("cp866")}, index=False)
    scene.put({"global/pages/a.md": f"{text}\n".encode("cp866")}, scene.home)
    client.request("revise_memory", id="n-a", action="edit", body="Two.")
    client.request("edit_memory_page", command="insert", scope="global", path="a.md", insert_line=1, insert_text="Two.")
    assert f"# {text}\n" in (scene.root / ".postil/notes/a.md").read_text("utf-8")
    assert (scene.home / "global/pages/a.md").read_text("utf-8") == f"{text}\nTwo.\n"


def test_instructions_sent_to_the_panel_are_read_in_the_users_encoding(scene):
    text = "Округлять тарифы до рублей"
    set_encoding(scene, "cp866")
    client = scene.local({}, index=False)
    content = b64encode(f"## Never\n\n- {text}\n".encode("cp866")).decode()
    client.request("panel/import", name="AGENTS.md", content=content)
    assert [hit["body"] for hit in client.hits("", type="rule")] == [text]


def test_the_status_names_each_file_that_is_not_unicode_with_its_encoding(scene):
    scene.project({"gbk.py": b"# " + GBK + b"\ndef tariff(): ...\n", "utf8.py": f"# {TEXT}\n", "ascii.py": "a = 1\n"})
    for encoding in ("cp1251", "gb18030"):
        set_encoding(scene, encoding)
        assert scene.run("index").returncode == 0
        status = json.loads(scene.run("status", "--json").stdout)
        assert status["not_unicode"] == [{"path": "gbk.py", "encoding": encoding}]
    assert (
        "Not Unicode: 1 file. If one is misread, name only its encoding in index.encodings.\n"
        "  gbk.py: read as gb18030\n"
    ) in scene.run("status").stdout
    assert {hit["path"] for hit in scene.local().hits("运费")} >= {"gbk.py"}
