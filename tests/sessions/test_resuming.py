"""What an agent that takes up a task is told of the code that has changed since the task read it."""

import pytest

from support.agent import Agent, block, remember
from support.scene import TARIFF

LABEL = "\n\ndef label(parcel):\n    lines = [parcel.name, parcel.street]\n    return ', '.join(lines).upper()\n"
CHANGED = TARIFF.replace("20", "30") + LABEL


def start_task(scene, **lines):
    client = scene.local({"a.py": TARIFF + LABEL, "notes.txt": "x"})
    agent = Agent(client, "earlier")
    agent.observe("a.py", **lines)
    agent.todos("Tariffs")
    agent.observe("notes.txt")
    return client, agent


def resume(agent):
    found = agent.task("select", title="Tariffs")["changes"]
    return [(change["symbol"], change["state"], change["path"]) for change in found]


EDITS = {
    "shifted": ({"a.py": "# A comment\n\n" + TARIFF + LABEL}, []),
    "changed": ({"a.py": CHANGED}, [("compute_tariff", "changed", "a.py")]),
    "moved": ({"a.py": LABEL, "b.py": TARIFF}, [("compute_tariff", "moved", "b.py")]),
    "renamed": ({"a.py": TARIFF.replace("compute_tariff", "price") + LABEL}, [("compute_tariff", "moved", "a.py")]),
    "gone": ({"a.py": LABEL}, [("compute_tariff", "gone", None)]),
    "file gone": ({"notes.txt": None}, [(None, "gone", None)]),
}


@pytest.mark.parametrize(("files", "expected"), EDITS.values(), ids=EDITS)
def test_resuming_tells_what_has_changed(scene, files, expected):
    client, _ = start_task(scene)
    scene.put(files)
    assert resume(Agent(client)) == expected


def test_a_renamed_symbol_is_given_its_new_name(scene):
    client, _ = start_task(scene)
    scene.put(EDITS["renamed"][0])
    text = Agent(client).task("select", title="Tariffs")["text"]
    assert "- compute_tariff moved, now at a.py:1 (now called price)" in text.splitlines()


def test_a_change_to_what_was_never_read_is_not_reported(scene):
    client, _ = start_task(scene, line=8, end_line=10)
    scene.put({"a.py": CHANGED})
    assert resume(Agent(client)) == []


@pytest.mark.parametrize("access", ["read", "write"])
def test_a_change_that_the_task_has_seen_is_not_reported(scene, access):
    client, earlier = start_task(scene)
    scene.put({"a.py": CHANGED})
    earlier.observe("a.py", access)
    assert resume(Agent(client)) == []


def test_reading_another_part_before_selecting_hides_nothing(scene):
    client, _ = start_task(scene)
    scene.put({"a.py": CHANGED})
    agent = Agent(client)
    agent.observe("a.py", line=8, end_line=10)
    assert resume(agent) == [("compute_tariff", "changed", "a.py")]


def test_a_session_that_starts_again_hears_of_changes_and_doubts_once(scene):
    client, _ = start_task(scene)
    doubtful = remember(client, "Round last", symbols=["compute_tariff"])
    remember(client, "Upper case", symbols=["label"])
    other = Agent(client, "other")
    other.todos("Other")
    remember(other, "Private", symbols=["compute_tariff"], scope="task")
    scene.put({"a.py": CHANGED})
    agent = Agent(scene.local(), "earlier")
    card = block(agent.step()["message"], "task")
    assert "compute_tariff changed, now at a.py:1" in card
    assert doubtful in card
    assert agent.step()["message"] == ""
    assert agent.task("show")["doubtful"] == [doubtful]


@pytest.mark.parametrize("state", ["untracked", "committed", "renamed in a commit", "renamed and edited"])
@pytest.mark.parametrize("name", ["a.py", "a.txt"])
def test_a_file_that_was_renamed_right_after_a_hook_saw_it_has_moved(scene, name, state):
    scene.project()
    scene.put({name: TARIFF + LABEL})
    if state != "untracked":
        scene.commit()
    earlier = Agent(scene.local(one_shot=True), "earlier")
    earlier.todos("Tariffs")
    earlier.observe(name)
    scene.put({name: None, f"src/b{name}": CHANGED if "edited" in state else TARIFF + LABEL})
    if state.startswith("renamed"):
        scene.commit()
    agent = Agent(scene.local())
    assert resume(agent) == [(None, "moved", f"src/b{name}")]
    assert f"- {name} moved, now at src/b{name}" in agent.task("show")["text"]
