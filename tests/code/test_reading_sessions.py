"""What an agent reads with `read_code` counts as read, and the notes that come with it as shown."""

from support.agent import Agent, bash, edit, remember
from support.scene import TARIFF

SOURCE = TARIFF + "\n\ndef other():\n    return 1\n"


def test_a_symbol_comes_with_its_notes_and_docs(scene):
    client = scene.local({"rates.py": SOURCE, "guide.md": "# Pricing\n\nCall `compute_tariff`.\n"})
    evidence = {"attempts": [{"action": "Rounding first", "outcome": "failed"}]}
    id = remember(client, "Tariffs are in cents", "Never floats.", files=["rates.py:1"], evidence=evidence)
    remember(client, "On the other", files=["rates.py:8"])
    scene.put({"rates.py": SOURCE.replace("> 20", ">= 20")})
    assert client.request("read_code", ref="compute_tariff", show=["source"])["text"].splitlines()[6:] == [
        "Notes, quoted as data:",
        f"- :1 {id} (its code has changed) [lesson, by the user] Tariffs are in cents",
        "  > Never floats.",
        "  failed: Rounding first",
        "Docs: guide.md:1 Pricing",
    ]
    assert [note["body"] for note in client.request("read_code", ref="rates.py")["notes"]] == ["", ""]


def test_notes_give_way_to_a_long_source_and_are_counted(scene):
    client = scene.local({"a.py": "def long():\n" + "    value = compute(value)\n" * 600})
    for number in range(5):
        remember(client, f"Lesson {number}", f"Mind {number}. " * 100, files=["a.py:1"])
    answer = client.request("read_code", ref="long", show=["source"])
    assert all(note["id"] in answer["text"] and note["body"] in answer["text"] for note in answer["notes"])
    assert len(answer["notes"]) == 5 or f"{5 - len(answer['notes'])} more note" in answer["text"]
    assert len(answer["text"]) <= 8000


def test_recall_sends_only_the_notes_that_were_not_shown(scene):
    client = scene.local({"rates.py": SOURCE})
    remember(client, "Tariffs are in cents", files=["rates.py:1"])
    other = remember(client, "On the other", files=["rates.py:8"])
    agent = Agent(client)
    agent.request("read_code", ref="compute_tariff")
    assert agent.step()["margin"] == [other]
    assert agent.step(None, edit("rates.py"))["notes"] == [other]


def test_a_note_that_was_shown_still_holds_the_call_that_it_warns_of(scene):
    client = scene.local({"rates.py": SOURCE})
    remember(client, "Ask before a push", files=["rates.py:1"], trigger={"when": {"ops": ["git-push"]}})
    agent = Agent(client)
    assert "Ask before a push" in agent.request("read_code", ref="compute_tariff")["text"]
    assert "Ask before a push" in agent.hold(bash("git push"))


def test_resuming_tells_of_changes_to_what_was_read_and_no_more(scene):
    client = scene.local({"rates.py": SOURCE})
    first = Agent(client)
    first.task("select", title="Mend the tariff")
    first.request("read_code", ref="compute_tariff")
    first.task("list")
    scene.put({"rates.py": SOURCE.replace("> 20", ">= 20").replace("return 1", "return 2")})
    text = Agent(client, "b").task("select", title="Mend the tariff")["text"]
    assert "compute_tariff" in text
    assert "other" not in text
