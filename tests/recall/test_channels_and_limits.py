"""Which notes a step recalls: the three channels, the step budget, the cooldown, the quota, and the log."""

import pytest

from postil.store.notes import activity
from support.agent import Agent, bash, edit, remember
from support.scene import TARIFF

PUSH = {"when": {"ops": ["git-push"]}}
NOTES = {
    "pool": ("QueuePool limit reached in the export", "The stream held its session. Close it between pages."),
    "mail": ("Overdue reminders are sent twice", "Long countdowns are delivered again."),
    "rest": ("We stay on REST, not GraphQL", "Permissions were unmanageable."),
    "code": ("小程序登录报 40163", "同一个凭证只能换一次。"),
    "excel": ("导出的表格用 Excel 打开乱码", "要加 BOM。"),
    "photo": ("iPhone photos come out sideways", "Rotate before resizing."),
}
MESSAGES = {
    "sqlalchemy.exc.TimeoutError: QueuePool limit of size 5 overflow 10 reached": "pool",
    "Customers get duplicate reminders": "mail",
    "should we move to graphql": "rest",
    '{"errcode":40163}': "code",
    "财务说 Excel 里全是乱码": "excel",
    "Why are iPhone pictures rotated?": "photo",
    "Why is the nudge overdue?": "mail",
    "Draft a message about the car pool, with a limit of four": None,
    "Add an export button to the page": None,
    "TypeError: Cannot read properties of undefined": None,
    "把登录按钮调大一点": None,
    "The icon for reminders that are overdue should be red": None,
    "thanks": None,
}


def test_words_recall_only_above_the_floor(scene):
    scene.configure('[search]\nsynonyms = [["nudge", "reminder"]]')
    client = scene.local({})
    keys = {remember(client, *note): key for key, note in NOTES.items()}
    got = {message: [keys[id] for id in Agent(client, message).step(message)["notes"]] for message in MESSAGES}
    assert got == {message: [key] if key else [] for message, key in MESSAGES.items()}


def test_triggers_come_first_then_anchors_then_words(scene):
    client = scene.local({"a.py": TARIFF, "b.py": ""})
    words = remember(client, "E3107 means too long")
    named = remember(client, "Round last", symbols=["compute_tariff"])
    written = remember(client, "Keep it empty", files=["b.py"])
    triggered = remember(client, "Warning", trigger=PUSH)
    context = Agent(client).step("compute_tariff gives E3107", edit("b.py"), bash("git push"))
    assert context["notes"] == [triggered, written, named]
    assert "1 more note did not fit" in context["message"]
    assert client.request("memory_audit", ref=words, action="withhold")["events"][0]["reason"].endswith("was full")


def test_a_plain_word_names_a_symbol_only_as_code(scene):
    client = scene.local({"a.py": "def send(a):\n    return a\n"})
    note = remember(client, "Blocks", symbols=["send"])
    assert Agent(client, "a").step("send it")["notes"] == []
    assert Agent(client, "b").step("test `send`")["notes"] == [note]


@pytest.mark.parametrize("budget", [600, 1200, 2600])
def test_a_step_keeps_its_budget_and_the_failed_attempts(scene, budget):
    scene.configure(f"[prompt]\nstep_chars = {budget}")
    client = scene.local({})
    evidence = {"attempts": [{"action": "use floats", "outcome": "failed"}]}
    for number in range(4):
        remember(client, f"Note {number} " + "long " * 90, "body " * 900, trigger=PUSH, evidence=evidence)
    context = Agent(client).step(None, bash("git push"))
    assert len(context["message"]) <= budget
    assert context["message"].count("failed: use floats") == len(context["notes"]) > 0


@pytest.mark.parametrize(
    ("now", "label"), [(TARIFF.replace("20", "30"), "its code has changed"), ("", "its code is gone")], ids=["a", "b"]
)
def test_a_note_says_when_its_code_has_changed_or_gone(scene, now, label):
    path, others = "deep/" * 40 + "a.py", {f"{number}.txt": "x" for number in range(7)}
    client = scene.local({path: TARIFF, **others})
    remember(client, "Round last", files=[*others, f"{path}:1"], trigger=PUSH)
    assert "its code" not in Agent(client, "a").step(None, bash("git push"))["message"]
    scene.put({path: now})
    assert label in Agent(client, "b").step(None, bash("git push"))["message"]
    assert label in Agent(client, "c").step(None, {"tool": "read", "path": path})["message"]


def test_a_note_comes_again_only_after_an_edit_or_a_compaction(scene):
    client = scene.local({})
    note = remember(client, "Warning", trigger=PUSH)
    agent = Agent(client)

    def two_steps():
        return [agent.step(None, bash("git push"))["notes"] for _ in range(2)]

    assert two_steps() == [[note], []]
    client.request("revise_memory", id=note, action="edit", body="Worse.")
    assert two_steps() == [[note], []]
    agent.request("session/compacted")
    assert two_steps() == [[note], []]


def test_drafts_and_archived_notes_are_not_recalled(scene):
    client = scene.local({})
    remember(client, "Draft E3107", trigger=PUSH, draft=True)
    client.request("forget", ids=[remember(client, "Old E3107", trigger=PUSH)])
    assert Agent(client).step("E3107", bash("git push"))["message"] == ""


def test_the_cooldown_delays_words_but_no_trigger(scene):
    client = scene.local({})
    first, second = remember(client, "E3107 is length"), remember(client, "E4208 is width")
    triggered = remember(client, "Warning", trigger=PUSH)
    agent = Agent(client)
    assert agent.step("E3107")["notes"] == [first]
    assert agent.step("E4208", bash("git push"))["notes"] == [triggered]
    assert [agent.step("E4208")["notes"] for _ in range(2)] == [[], [second]]


@pytest.mark.parametrize("quota", ["session_notes = 1", "session_chars = 100"])
def test_a_quota_stops_words_but_no_trigger(scene, quota):
    scene.configure(f"[prompt]\ncooldown_steps = 0\n{quota}")
    client = scene.local({})
    first, _ = remember(client, "E3107 is length"), remember(client, "E4208 is width")
    triggered = remember(client, "Warning", trigger=PUSH)
    agent = Agent(client)
    assert agent.step("E3107")["notes"] == [first]
    assert agent.step("E4208", bash("git push"))["notes"] == [triggered]


def test_the_log_and_what_was_shown_survive_a_restart(scene):
    client = scene.local({})
    recalled = remember(client, "Warning", trigger=PUSH)
    guarded = remember(client, "Guarded", trigger={**PUSH, "guard": {"paths": ["a/*"]}})
    Agent(client).step(None, bash("git push"))
    client.memory.close()
    client = scene.local()
    assert Agent(client).step(None, bash("git push"))["notes"] == []
    assert {
        (e["subject"], e["action"], e["reason"]) for e in client.request("memory_audit", session="a")["events"]
    } == {
        (recalled, "recall", "the op git-push"),
        (recalled, "withhold", "the op git-push, but it has been shown"),
        (guarded, "withhold", "the op git-push, but its guard did not pass"),
    }


def test_the_log_is_bounded(scene, monkeypatch):
    monkeypatch.setattr(activity, "MAX_EVENTS", 3)
    client = scene.local({})
    remember(client, "Warning", trigger=PUSH)
    for session in "abcde":
        Agent(client, session).step(None, bash("git push"))
    assert sorted(event["session"] for event in client.request("memory_audit", action="recall")["events"]) == [*"cde"]


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("Overdue invoices keep retrying", {"Overdue", "invoices", "retrying"}),
        ("duplicated invoices with ERR_TOO_MANY", {"duplicated", "invoices", "ERR_TOO_MANY"}),
        ("the web hooks in billing.py fail for invoices", {"web hooks", "billing.py", "invoices"}),
    ],
)
def test_the_reason_gives_the_words_as_they_were_written(scene, message, words):
    client = scene.local({"billing.py": ""}, index=False)
    remember(client, "An overdue invoice is retried twice by the webhook: ERR_TOO_MANY", files=["billing.py"])
    Agent(client).step(message)
    (event,) = client.request("memory_audit", action="recall")["events"]
    assert set(event["reason"].removeprefix("it shares ").split(", ")) == words
