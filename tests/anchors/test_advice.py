"""What a note's writer is told when an anchor may not be what was meant."""

import pytest

FEEDS = {
    "handler.py": "def refresh_feed(store):\n    return store.load()\n\ndef remove_feed(store):\n    store.drop()\n",
    "client.py": "class Client:\n    def refresh_feed(self):\n        return self.put('/refresh')\n",
}


def advice_in(result):
    return [line for line in result["text"].splitlines()[1:] if not line.startswith("at ")]


@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ({"symbols": ["refresh_feed"]}, "refresh_feed could also mean Client.refresh_feed at client.py:2."),
        ({"symbols": ["remove_fed"]}, "No symbol is named remove_fed. The nearest names: remove_feed"),
        ({"symbols": ["client.py::remove_feed"]}, "client.py does not define remove_feed."),
        ({"files": ["client.py:4"]}, "client.py has no line 4."),
    ],
)
def test_a_doubt_is_told_on_saving_and_on_editing(scene, fields, advice):
    client = scene.local(FEEDS)
    saved = client.request("remember", title="Feeds are slow", body="Allow a minute.", **fields)
    edited = client.request("revise_memory", id=saved["id"], action="edit", **fields)
    (line,) = advice_in(saved)
    assert line.startswith(advice)
    assert advice_in(edited) == [line]


@pytest.mark.parametrize(
    "fields",
    [
        {"symbols": ["remove_feed"]},
        {"symbols": ["Client.refresh_feed"]},
        {"symbols": ["handler.py::refresh_feed"]},
        {"symbols": ["refresh_feed"], "files": ["handler.py"]},
        {"symbols": ["refresh_feed", "Client.refresh_feed"]},
        {"files": ["client.py", "client.py:3"]},
    ],
)
def test_an_anchor_that_is_clear_gets_no_advice(scene, fields):
    saved = scene.local(FEEDS).request("remember", title="Feeds are slow", body="Allow a minute.", **fields)
    assert advice_in(saved) == []
