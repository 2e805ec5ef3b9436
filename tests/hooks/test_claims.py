"""An event is handled once, however many times the hook is registered."""

import json
from concurrent.futures import ThreadPoolExecutor

from support.hooks import Host


def start(scene, *label, source="compact"):
    """Send an event that brings the rules every time that it is handled. Return whether it did."""
    event = json.dumps(Host(scene).event("SessionStart", source=source))
    done = scene.run("hook", "claude-code", *label, input=event, env={"POSTIL_HOOK_SECONDS": "120"})
    assert (done.returncode, done.stderr) == (0, "")
    return "postil-usage" in done.stdout


def test_of_hooks_that_start_together_one_answers(scene):
    scene.project({"a.py": ""})
    with ThreadPoolExecutor() as pool:
        assert sum(pool.map(lambda label: start(scene, *label), [[], ["--plugin"], ["--user"]])) == 1


def test_a_claim_stops_neither_its_owner_nor_another_event_and_does_not_last(scene):
    scene.project({"a.py": ""})
    assert [start(scene), start(scene), start(scene, "--plugin", source="clear")] == [True, True, True]
    claims = scene.home / "hook-claims"
    claims.write_bytes(b"\xff damaged\n" + b"".join(b"0" + line[10:] for line in claims.read_bytes().splitlines(True)))
    assert start(scene, "--plugin")
    assert len(claims.read_bytes().splitlines()) == 1


def test_a_hook_answers_when_it_cannot_claim(scene):
    scene.project({"a.py": ""})
    (scene.home / "hook-claims").mkdir(parents=True)
    assert start(scene)
