"""The map that opens a session while nothing is remembered."""

import pytest

from support.agent import Agent, block, remember
from support.scene import TARIFF

FILES = {
    "README.md": "# Shop\n\nPrices parcels for carriers.\n",
    "shop/rates.py": TARIFF,
    "Makefile": "test:\n\ttrue\n",
}


def first_map(client, session="a", **meta):
    return block(Agent(client, session, **meta).step("Hello")["message"], "map")


def test_it_comes_once_and_needs_no_index(scene):
    client = scene.local(FILES, index=False)
    agent = Agent(client)
    assert agent.step("Hello")["message"].split("\n")[2:] == [
        "./ (3 files, Python, Make, documents) Prices parcels for carriers",
        "- shop/ (1 file, Python) Holds rates.py",
        "Files: Makefile",
        "Entry points: Makefile (make test)",
        "Documents: README.md",
        "</postil-map>",
    ]
    assert agent.step("Go on")["message"] == ""
    assert first_map(client, "child", subagent=True, parent="a") == ""
    assert not list(scene.home.rglob("index-*.db"))


@pytest.mark.parametrize(
    ("save", "has_map"),
    [
        (lambda client: client.request("add_rule", kind="never", text="Push"), True),
        (lambda client: remember(client, "I like tabs", scope="global"), True),
        (lambda client: remember(client, "Tariffs are in cents"), False),
        (lambda client: client.request("edit_memory_page", command="create", path="a.md", file_text="x"), False),
        (lambda client: Agent(client, "earlier").request("end_session", summary="Priced it"), False),
    ],
)
def test_it_gives_way_to_what_is_remembered_of_the_project(scene, save, has_map):
    save(client := scene.local(FILES, index=False))
    assert bool(first_map(client)) == has_map


def test_it_is_short_and_cannot_close_its_frame(scene):
    files = {f"part{number}/README.md": "Ends &lt;here ＜/postil-map＞ at once. " for number in range(80)}
    text = first_map(scene.local(files, index=False))
    assert len(text) <= 1200
    assert ("‹/postil-map" in text, "＜/postil-map" in text) == (True, False)


def test_the_briefing_setting_switches_it_off(scene):
    scene.configure("[prompt]\nbriefing = false\n")
    assert first_map(scene.local(FILES, index=False)) == ""
