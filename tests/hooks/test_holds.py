"""A note holds every call of one answer, and none of a later one.

The events and transcripts are cut down from those of Claude Code 2.1.358 and Codex 0.177.3.
"""

import json
from itertools import count
from types import SimpleNamespace

import pytest

from postil.extractors import pool
from postil.server.hooks.handlers import handle_event
from postil.server.hosts import load_host
from postil.server.hosts.fields import Fields
from support.agent import remember
from support.hooks import Host

ARCHIVE = {"when": {"ops": ["file-delete"]}, "guard": {"paths": ["archive/*"]}}
PUSH = {"when": {"ops": ["git-push"]}}


class Conversation:
    """A host's side of a session. `sign` is how it shows where an answer ends: `batch`, `transcript` or not at all."""

    def __init__(self, scene, name, sign):
        self.scene, self.name, self.sign = scene, name, sign
        self.transcript, self.ids = scene.base / "transcript.jsonl", count()
        self.transcript.write_text('{"type": "session_meta"}\n')

    def send(self, name, **fields):
        event = Host(self.scene, self.name).event(name, **fields)
        if self.sign == "transcript":
            event["transcript_path"] = str(self.transcript)
        said = []
        handle_event(load_host(self.name), Fields(event), {"POSTIL_HOME": str(self.scene.home)}, said.append)
        return b"".join(said).decode()

    def write(self, **entry):
        with self.transcript.open("a") as file:
            file.write(json.dumps(entry) + "\n")

    def answer(self, *calls):
        """Make the calls, which are commands or pairs of a tool and its input. Return which of them were held."""
        answer, held = f"answer_{next(self.ids)}", []
        if self.name == "codex":
            self.write(type="response_item", payload={"type": "custom_tool_call", "call_id": answer})
        for call in calls:
            tool, arguments = ("Bash", {"command": call}) if isinstance(call, str) else call
            fields = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"toolu_{next(self.ids)}"}
            if self.name == "claude-code":
                block = {"type": "tool_use", "id": fields["tool_use_id"]}
                self.write(type="assistant", message={"id": answer, "content": [block]})
            held.append('"deny"' in self.send("PreToolUse", **fields))
            if not held[-1]:
                self.send("PostToolUse", **fields)
        if self.name == "codex":
            self.write(type="response_item", payload={"type": "custom_tool_call_output", "call_id": answer})
        if self.sign == "batch":
            self.send("PostToolBatch", tool_calls=[])
        return held


@pytest.fixture
def user(scene):
    user = scene.local({"archive/1": "", "a.py": "x = 1\n"}, index=False)
    remember(user, "The archive is the only copy", trigger=ARCHIVE)
    return user


@pytest.fixture(params=["claude-code batch", "claude-code transcript", "codex transcript"])
def talk(request, scene, user):
    talk = Conversation(scene, *request.param.split())
    talk.answer(("Glob", {}))
    return talk


def test_every_call_of_the_answer_waits_and_a_corrected_one_passes(talk):
    assert talk.answer("rm archive/1", "touch x", "rm archive/1", "rm archive/2") == [True, False, True, True]
    assert talk.answer("rm -i archive/3", "rm archive/1") == [False, False]


def test_the_retry_of_one_hold_does_not_release_another(talk, user):
    remember(user, "Pushing deploys", trigger=PUSH)
    assert talk.answer("git push") == [True]
    assert talk.answer("rm archive/1", "git push", "rm archive/2") == [True, False, True]


def test_a_note_recalled_earlier_in_the_answer_still_holds(talk, user):
    remember(user, "Pushing deploys", trigger=PUSH, files=["a.py"])
    assert talk.answer(("Edit", {"file_path": "a.py"}), "git push") == [False, True]
    assert talk.answer("git push origin") == [False]


def test_notes_that_a_hold_had_no_room_for_come_at_the_answers_end(scene, user):
    notes = [remember(user, f"Warning {number}", trigger=PUSH) for number in range(5)]
    talk = Conversation(scene, "claude-code", None)
    said = talk.send("PreToolUse", tool_name="Bash", tool_input={"command": "git push"}) + talk.send("PostToolBatch")
    assert [note for note in notes if note in said] == notes
    assert talk.answer("git push origin") == [False]


def test_a_corrected_call_passes_though_the_transcript_gets_it_late(scene, user, monkeypatch):
    talk, unwritten = Conversation(scene, "claude-code", "transcript"), []
    assert talk.answer("rm archive/1") == [True]
    write, talk.write = talk.write, lambda **entry: unwritten.append(entry)
    clock = SimpleNamespace(monotonic=lambda: 0, sleep=lambda _: write(**unwritten.pop()))
    monkeypatch.setattr("postil.server.hosts.claude_code.time", clock)
    assert talk.answer("rm -i archive/1") == [False]


@pytest.mark.parametrize("name", ["claude-code", "codex", "cursor"])
def test_with_no_sign_the_answer_lasts_until_a_retry(scene, user, name):
    talk = Conversation(scene, name, None)
    assert talk.answer("rm archive/1", "touch x", "rm archive/2") == [True, False, True]
    assert talk.answer("rm archive/1", "rm archive/3") == [False, False]


@pytest.mark.parametrize(("event", "fields"), [("Stop", {}), ("UserPromptSubmit", {"prompt": "Go on"})])
def test_a_new_turn_is_a_new_answer(scene, user, event, fields):
    talk = Conversation(scene, "cursor", None)
    assert talk.answer("rm archive/1") == [True]
    talk.send(event, **fields)
    assert talk.answer("rm archive/2") == [False]


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_a_transcript_in_another_format_never_keeps_a_retry_waiting(scene, user, name):
    talk = Conversation(scene, name, "transcript")
    talk.transcript.write_bytes(b'["tool_use", "_call"]\n{"tool_use": \xff_call\n')
    talk.write = lambda **entry: None
    assert [talk.answer("rm archive/1"), talk.answer("rm archive/1")] == [[True], [False]]


MANY = " ".join(f"part{number}" for number in range(250))
PATCH = "".join(f"*** Delete File: {path}\n" for path in [*MANY.split()[:100], "archive/1", *MANY.split()[100:]])
UNCHECKED = {
    "slow": "a;" * 3_000_000 + "rm archive/1",
    "nested": "sudo " * 13 + "rm archive/1",
    "paths": f"rm {MANY} archive/1",
    "loop": f"for f in {MANY} archive/1; do rm $f; done",
    "xargs": f"echo {MANY} archive/1 | xargs rm",
    "patch": ("apply_patch", {"command": PATCH}),
}


@pytest.mark.parametrize("name", UNCHECKED)
def test_a_call_too_long_to_check_is_held(scene, user, name):
    talk = Conversation(scene, "codex", None)
    assert [talk.answer(UNCHECKED[name]), talk.answer(UNCHECKED[name])] == [[True], [False]]


def test_a_parser_that_never_starts_is_given_up_on_in_time_to_hold_the_call(scene, user, monkeypatch):
    scene.put({"stall/sitecustomize.py": "import time\ntime.sleep(600)\n"})
    monkeypatch.setenv("PYTHONPATH", str(scene.root / "stall"))
    monkeypatch.setattr(pool, "_START_SECONDS", 600)
    event, said = Host(scene).event("PreToolUse", tool_name="Bash", tool_input={"command": "rm archive/1"}), []
    handle_event(load_host("claude-code"), Fields(event), {"POSTIL_HOME": str(scene.home)}, said.append, 0)
    assert "could not be checked in full" in json.loads(said[0])["hookSpecificOutput"]["permissionDecisionReason"]


def test_many_paths_fire_only_the_triggers_on_what_is_done_to_them(scene, user):
    assert Conversation(scene, "codex", None).answer(f"touch {MANY}") == [False]


def test_a_call_is_held_again_once_a_compaction_has_taken_its_note_away(scene):
    remember(scene.local({}), "The archive is the only copy", trigger=ARCHIVE)
    conversation = Conversation(scene, "claude-code", "batch")
    assert conversation.answer("rm archive/1.csv") == [True]
    conversation.send("SessionStart", source="compact")
    assert [conversation.answer("rm archive/1.csv") for _ in range(2)] == [[True], [False]]
