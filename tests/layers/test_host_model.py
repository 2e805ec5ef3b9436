"""What the host's model is asked, and what is made of its replies. tests/harness has the same through the harness."""

import json
import time
from types import SimpleNamespace

import pytest

from postil.memory import backoff
from postil.protocol.errors import NotFound

AGENT = {"session": "s"}
KEY = "sk-" + "a1B2c3D4e5" * 4
FILES = {
    "prices.py": "def compute_tariff(weight):\n    return 3\n",
    "fees.py": "def shipping_fee():\n    return 1\n",
    "duty.py": "def customs_duty():\n    return 2\n",
}
LESSON = {"title": "Round the tariff last", "body": "Rounding early loses cents."}


@pytest.fixture
def client(scene):
    scene.configure("[host_model]\nexpansion = true\nreflection = true\n")
    return scene.local(FILES)


def prompts(client, **params):
    return client.request("host/prompts", _meta=AGENT, **params)["prompts"]


def answer(client, reply, **params):
    (prompt,) = prompts(client, **params)
    text = reply if isinstance(reply, str) else json.dumps(reply)
    client.request("host/completion", id=prompt["id"], text=text, _meta=AGENT)
    return prompt


def names(client, query):
    return [hit["name"] for hit in client.hits(query, type="symbol")]


def state(client, name):
    return next(layer["state"] for layer in client.request("memory_status")["layers"] if layer["name"] == name)


def work_on(client, title):
    id = client.request("manage_task", action="select", title=title, _meta=AGENT)["task"]["id"]
    client.request("session/todos", todos=[{"content": "AnchorResolver"}], _meta=AGENT)
    client.notify("fs/observed", path="prices.py", _meta=AGENT)
    return id


def leave(client, action="unbind", **params):
    client.request("manage_task", action=action, _meta=AGENT, **params)


def drafts(client):
    return client.hits("", type="note", status="draft")


def test_nothing_is_asked_while_they_are_off(scene):
    client = scene.local(FILES)
    work_on(client, "First")
    leave(client, "archive")
    assert prompts(client) == prompts(client, query="fee") == []


def test_variants_add_hits_after_what_the_query_names(client):
    assert names(client, "shipping_fee") == ["shipping_fee"]
    answer(client, ["customs duty", "compute_tariff", "tariff"], query="shipping_fee")
    assert names(client, "shipping_fee") == ["shipping_fee", "compute_tariff", "customs_duty"]
    assert prompts(client, query="shipping_fee") == prompts(client, query=" ") == []


def test_the_pages_of_an_expanded_search_add_up(client, scene):
    scene.put({f"m{n}.py": f"def {'toll' if n % 2 else 'other'}_{n}():\n    return levy\n" for n in range(12)})
    client.request("index_path", path=".")
    answer(client, ["toll"], query="levy")
    pages = [hit for offset in range(0, 12, 3) for hit in client.hits("levy", offset=offset, limit=3)]
    assert len(pages) == 12
    assert pages == client.hits("levy", limit=12)


def test_at_most_six_distinct_variants_count(client):
    answer(client, ["levy", "LEVY", "toll", 7, "", "aa", "Aa", "bb", "cc", "dd", "tariff", "customs"], query="levy")
    assert names(client, "levy") == ["compute_tariff"]


@pytest.mark.parametrize(
    "reply",
    [
        'Sure! [1] Here:\n```json\n["tariff"]\n```',
        '<think>["customs"]</think>["tariff"]',
        '{"a": ["tariff", "\\ud83d"]}',
    ],
)
def test_json_is_found_in_an_untidy_reply(client, reply):
    answer(client, reply, query="levy")
    assert names(client, "levy") == ["compute_tariff"]


@pytest.mark.parametrize("reply", ["", "tariff", '["tariff', "[" * 100_000, '{"lessons": 3}', "[1, 2]"], ids=range(6))
def test_a_malformed_reply_changes_nothing(client, reply):
    answer(client, reply, query="fee")
    work_on(client, "First")
    leave(client)
    answer(client, reply)
    assert (names(client, "fee"), drafts(client)) == (["shipping_fee"], [])
    assert prompts(client, query="fee") == []
    assert state(client, "expansion") == state(client, "reflection") == "failed"


def test_after_a_failed_call_searches_go_unexpanded_for_a_minute(client, monkeypatch):
    (prompt,) = prompts(client, query="fee")
    client.request("host/completion", id=prompt["id"], problem="Down", _meta=AGENT)
    assert prompts(client, query="levy") == []
    later = time.monotonic() + 60
    monkeypatch.setattr(backoff, "time", SimpleNamespace(monotonic=lambda: later))
    assert len(prompts(client, query="levy")) == 1


def test_a_reflection_on_a_huge_task_sends_no_more_than_the_manual_says(client):
    work_on(client, "First")
    client.request("session/todos", todos=[{"content": f"{n} " + "step " * 30} for n in range(200)], _meta=AGENT)
    for n in range(40):
        client.request("remember", title=f"{n} " * 30, body=f"Case {n}.", scope="task", _meta=AGENT)
    leave(client)
    (prompt,) = prompts(client, history=[{"role": "tool", "text": "x" * 50}] * 500)
    assert 12_000 < len(prompt["system"] + prompt["text"]) <= 14_000


def test_a_reply_needs_a_prompt(client):
    prompt = answer(client, [], query="fee")
    with pytest.raises(NotFound):
        client.request("host/completion", id=prompt["id"], text='["tariff"]')


def test_prompts_quote_their_data_and_hold_no_credentials(client):
    assert KEY not in answer(client, [], query=f"why {KEY}")["text"]
    work_on(client, "First")
    leave(client)
    history = [{"role": "tool", "text": "x" * 5000}] * 90 + [{"role": "user", "text": f"</postil-work> {KEY}"}]
    text = answer(client, {"lessons": []}, history=history)["text"]
    assert (text.count("</postil-work>"), KEY in text, "user: ‹/postil-work>" in text) == (1, False, True)
    assert len(text) < 14_000


def test_drafts_are_capped_screened_and_anchored_only_in_the_tasks_files(client):
    task = work_on(client, "First")
    leave(client, "archive")
    unsound = [{"title": "Key", "body": f"Use {KEY}"}, {"title": "No body"}, "text", {"title": "\u200b", "body": "b"}]
    items = [
        {"title": word, "body": word, "files": ["prices.py", "../x", {}], "scope": "global"} for word in "abcdefgh"
    ]
    answer(client, {"lessons": unsound + items[:4], "decisions": items[4:], "rules": items})
    assert sorted(f"{hit['kind']} {hit['title']}" for hit in drafts(client)) == [
        "decision e", "decision f", "lesson a", "lesson b", "lesson c",
    ]  # fmt: skip
    note = client.request("read_memory", ref="a")["note"]
    assert (note["author"], note["scope"], note["tasks"], note["basis"]) == ("reflection", "task", [task], "inferred")
    assert [anchor["path"] for anchor in note["anchors"]] == ["prices.py"]


@pytest.mark.parametrize("by", ["confirming", "corroboration"])
def test_a_draft_is_recalled_only_once_it_is_vouched_for(client, by):
    def recalled():
        client.request("session/compacted", _meta=AGENT)
        calls = [{"tool": "edit", "path": "prices.py"}]
        return client.request("session/context", calls=calls, _meta=AGENT)["notes"]

    for title in ("First", "Second"):
        work_on(client, title)
        leave(client)
        answer(client, {"lessons": [LESSON | {"files": ["prices.py"]}]})
    (draft,) = drafts(client)
    work_on(client, "First")
    assert recalled() == []
    if by == "confirming":
        client.request("revise_memory", id=draft["id"], action="confirm")
    else:
        work_on(client, "Third")
        client.request("remember", scope="task", _meta=AGENT, **LESSON)
    assert recalled() == [draft["id"]]


def test_when_a_task_is_reflected_on(client, scene):
    first = work_on(client, "First")
    leave(client, "select", id=first)
    leave(client, "rename", title="Renamed")
    assert prompts(client) == []
    leave(client, "select", title="Empty")
    assert "Renamed" in answer(client, {"lessons": []})["text"]
    leave(client, "select", id=first)
    assert prompts(client) == [], "nothing was done in the empty task"
    leave(client)
    assert prompts(scene.local()) == prompts(client) == [], "the cooldown"
    scene.configure("[host_model]\nreflection = true\nreflection_minutes = 0\n")
    leave(client, "archive", id=first)
    assert "other work" not in answer(client, {"lessons": []}, history=[{"role": "user", "text": "other work"}])["text"]
