"""Notes that name code in their text, and the titles that open a session."""

import pytest

from support.agent import Agent, block, edit, read, remember

FILES = {
    "app/config.py": "KEYS = []\n",
    "app/myconfig.py": "",
    "app/util.py": "def load_all(): ...\ndef send(): ...\n",
    "lib/util.py": "def load_all(): ...\ndef to_cents(): ...\n",
    "shop.py": "from lib.util import to_cents\n",
}


@pytest.mark.parametrize(
    ("body", "tied"),
    [
        ("Keys go in config.py.", ["app/config.py"]),
        ("新的键写在config.py里", ["app/config.py"]),
        ("Mind util.py, load_all and what we send.", []),
        ("Mind `lib/util.py:2`.", ["lib/util.py"]),
        ("to_cents rounds down.", ["lib/util.py"]),
        ("send() blocks.", ["app/util.py"]),
        ("See https://example.com/app/config.py and gone.py.", []),
    ],
)
def test_a_note_is_tied_to_the_one_file_that_a_name_means(scene, body, tied):
    client = scene.local(FILES, index=False)
    remember(client, "Warning", body)
    assert [path for path in FILES if Agent(client, f"w{path}").step(None, edit(path))["notes"]] == tied
    assert [path for path in FILES if Agent(client, f"r{path}").step(None, read(path))["margin"]] == tied


def test_a_message_that_names_the_symbol_recalls_it(scene):
    client = scene.local(FILES, index=False)
    note = remember(client, "Warning", "send() blocks.")
    assert Agent(client, "a").step("Call `send` here")["notes"] == [note]
    assert Agent(client, "b").step("Send it")["notes"] == []


def test_a_tie_does_not_get_round_a_guard(scene):
    client = scene.local(FILES)
    trigger = {"when": {"writes": ["app/*"]}, "guard": {"not_paths": ["app/config.py"]}}
    remember(client, "Warning", "All but config.py is generated.", trigger=trigger)
    assert Agent(client).step(None, edit("app/config.py"))["notes"] == []


def test_a_tie_is_no_anchor(scene):
    client = scene.local(FILES)
    note = remember(client, "Warning", "Keys go in config.py.")
    (scene.root / "app/config.py").unlink()
    assert client.request("read_memory", ref=note)["note"]["anchors"] == []
    assert scene.run("check").returncode == 0


@pytest.mark.parametrize(
    ("given", "path", "state"),
    [
        ("config.py", "app/config.py", "current"),
        ("config.py:1", "app/config.py", "current"),
        ("./config.py", "config.py", "missing"),
        ("util.py", "util.py", "missing"),
    ],
)
def test_a_file_may_be_given_by_its_ending(scene, given, path, state):
    client = scene.local(FILES, index=False)
    note = remember(client, "Warning", files=[given])
    assert scene.run("note", "add", "Typed", "Something else.", "--file", given).returncode == 0
    for ref in (note, "Typed"):
        (anchor,) = client.request("read_memory", ref=ref)["note"]["anchors"]
        assert (anchor["path"], anchor["state"]) == (path, state)


def test_the_briefing_lists_titles_while_there_are_few(scene):
    client = scene.local(FILES)
    note = remember(client, "Keys are sorted", "MARK: in config.py.")
    remember(client, "Pushes are slow", trigger={"when": {"ops": ["git-push"]}})
    remember(client, "Unsure", draft=True)
    agent = Agent(client)
    briefing = block(agent.step("Go on")["message"], "briefing")
    assert [word for word in (note, "Keys are sorted", "MARK", "Pushes", "Unsure") if word not in briefing] == [
        "MARK",
        "Pushes",
        "Unsure",
    ]
    assert agent.step(None, edit("app/config.py"))["notes"] == [note]
    for number in range(30):
        remember(client, f"Fact {number}", f"It is {number}.")
    assert note not in Agent(client, "b").step("Go on")["message"]
