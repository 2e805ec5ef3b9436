"""Merging, correcting, expiry, the cap and scopes."""

from datetime import UTC, datetime

import pytest

from postil.protocol.errors import BadParams, Conflict, NotFound, Unverified
from support.scene import TARIFF

AGENT = {"session": "s"}
NOTE = {"title": "Round the tariff last", "body": "Rounding early loses cents."}
PAST, FUTURE = "2001-01-01", "2999-01-01"


@pytest.fixture
def client(scene):
    return scene.local({"tariff.py": TARIFF}, index=False)


def save(client, who=None, **fields):
    return client.request("remember", who, **NOTE | fields)


def read(client, id):
    return client.request("read_memory", ref=id)["note"]


def revise(client, id, action, who=None, **fields):
    return client.request("revise_memory", who, id=id, action=action, **fields)["note"]


def days_left(client, id):
    expiry = read(client, id)["expires_at"]
    return expiry and round((datetime.fromisoformat(expiry) - datetime.now(UTC)).total_seconds() / 86400)


def test_a_merge_keeps_new_tags_anchors_and_evidence(client):
    id = save(client, tags=["money"], evidence={"symptoms": ["off by one"]})["id"]
    assert save(client)["action"] == "reinforced"
    attempt = {"action": "use floats", "outcome": "failed"}
    saved = save(client, tags=["MONEY", "tax"], files=["tariff.py:2"], evidence={"attempts": [attempt]})
    note = read(client, id)
    assert (saved["id"], saved["action"], note["tags"]) == (id, "merged", ["money", "tax"])
    assert note["evidence"] == {"symptoms": ["off by one"], "attempts": [attempt]}
    assert [anchor["symbol"] for anchor in note["anchors"]] == ["compute_tariff"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"title": "Always round the tariff"}, {"title": "Never round the tariff"}),
        ({"title": "部署", "body": "周五可以部署服务"}, {"title": "部署", "body": "周五不可以部署服务"}),
        ({"kind": "fact"}, {"kind": "goal"}),
        ({"steps": ["a", "b"]}, {"steps": ["b", "a"]}),
        ({"confidence": 0.0}, {"confidence": 0.9}),
        ({"evidence": {"verification": "ran it"}}, {"evidence": {"verification": "read it"}}),
        ({}, {"expires_at": FUTURE}),
        ({}, {"draft": True, "tags": ["unsure"]}),
        ({"evidence": {"symptoms": list(map(str, range(200)))}}, {"evidence": {"symptoms": ["one too many"]}}),
        ({"scope": "global", "draft": True}, {}),
        ({"scope": "global", "expires_at": FUTURE}, {}),
    ],
)
def test_what_a_merge_would_lose_is_saved_apart(client, first, second):
    id = save(client, **first)["id"]
    saved = save(client, AGENT, **second)
    assert (saved["action"], saved["similar"]) == ("created", [id])
    assert read(client, id)["revision"] == 1


def test_a_lasting_note_does_not_expire_with_the_one_it_merged_into(client):
    id = save(client, tags=["session"])["id"]
    assert save(client)["id"] == id
    assert days_left(client, id) is None


@pytest.mark.parametrize("kind", ["lesson", "goal"])
@pytest.mark.parametrize("edit", [{"tags": ["session"]}, {"priority": 2}])
def test_an_edit_replaces_only_an_expiry_that_retention_set(client, kind, edit):
    def expiry_after_edit(**fields):
        id = client.request("remember", **fields)["id"]
        return client.request("revise_memory", id=id, action="edit", **edit)["note"]["expires_at"]

    chosen = "2099-01-02T00:00:00Z"
    assert expiry_after_edit(title="Freeze", body="No releases.", kind=kind, expires_at=chosen) == chosen
    assert (expiry_after_edit(title="Port", body="The mailer.", kind="goal") is None) == ("priority" in edit)


def test_a_chosen_expiry_outlasts_restating_and_restoring(client):
    id = save(client, expires_at=FUTURE)["id"]
    save(client, AGENT)
    revise(client, id, "archive")
    assert revise(client, id, "restore")["expires_at"].startswith(FUTURE)


def test_verified_needs_its_verification_by_every_route(client):
    id = save(client, basis="verified", evidence={"verification": "pytest passed"})["id"]
    with pytest.raises(Unverified):
        save(client, basis="verified", evidence={"verification": " "})
    with pytest.raises(Unverified):
        revise(client, id, "edit", evidence={})
    with pytest.raises(Unverified):
        revise(client, id, "supersede", body="Round first.", basis="verified")


def test_a_correction_needs_a_replacement_in_force(client):
    id = save(client)["id"]
    with pytest.raises(BadParams, match="replacement"):
        revise(client, id, "supersede")
    for unfit in (id, save(client, body="A", draft=True)["id"], save(client, body="B", expires_at=PAST)["id"]):
        with pytest.raises(Conflict):
            revise(client, id, "supersede", replacement=unfit)
    new = save(client, body="Round first.", supersedes=[id])["id"]
    assert (read(client, id)["superseded_by"], read(client, new)["supersedes"]) == (new, [id])
    assert [hit["id"] for hit in client.hits("tariff", type="note")] == [new]


def test_history_keeps_text_author_and_reason_and_undo_brings_anchors_back(client):
    id = save(client, files=["tariff.py:2"])["id"]
    anchors = read(client, id)["anchors"]
    revise(client, id, "edit", AGENT, body="New.", files=[], reason="clearer")
    reading = client.request("read_memory", ref=id, history=True)
    event = reading["history"][-1]
    assert (event["author"], event["reason"], event["before"]["body"]) == ("agent", "clearer", NOTE["body"])
    assert "by the user, edited by an agent" in reading["text"]
    with pytest.raises(Conflict):
        revise(client, id, "edit", body="Stale.", revision=1)
    assert revise(client, id, "undo")["anchors"] == anchors


def test_naming_an_anchor_again_does_not_confirm_it(scene, client):
    id = save(client, files=["tariff.py:2"])["id"]
    scene.put({"tariff.py": TARIFF.replace("20", "300")})
    assert revise(client, id, "edit", files=["tariff.py:2"])["anchors"][0]["state"] == "changed"
    assert revise(client, id, "confirm")["anchors"][0]["state"] == "current"


@pytest.mark.parametrize(
    ("setting", "fields", "days"),
    [
        ("", {}, None),
        ("", {"kind": "goal"}, 90),
        ("", {"kind": "goal", "priority": 1}, 135),
        ("", {"kind": "goal", "priority": 2}, None),
        ("", {"kind": "goal", "expires_at": "never"}, None),
        ("", {"tags": ["Session"]}, 30),
        ('retention = "full"', {}, 365),
        ('retention = "full"', {"tags": ["sprint"]}, 90),
        ('retention = "full"', {"kind": "goal", "tags": ["project_plan"]}, 365),
        ("retention_days = {DevOps = 5}", {"tags": ["DevOps"]}, 5),
        ("retention_days = {goal = 0, lesson = 7}", {}, 7),
    ],
)
def test_retention(scene, client, setting, fields, days):
    scene.configure(f"[notes]\n{setting}")
    assert days_left(client, save(client, **fields)["id"]) == days


def test_an_expired_note_is_kept_and_restoring_starts_its_time_again(client):
    id = save(client, kind="goal", expires_at=PAST)["id"]
    assert client.hits("tariff", type="note") == client.hits(id, type="note") == []
    assert [hit["id"] for hit in client.hits("", status="expired")] == [id]
    revise(client, id, "restore")
    assert days_left(client, id) == 90


def test_a_reader_is_told_how_sure_the_writer_was(client):
    assert "confidence 0.4" in client.request("read_memory", ref=save(client, confidence=0.4)["id"])["text"]


def test_the_cap_archives_the_least_used_and_says_so(scene, client):
    scene.configure("[notes]\nmax_active = 3")
    client.request("add_rule", kind="must", text="Run the tests")
    _, used, idle = (save(client, body=f"Step {n}", priority=int(n == 0))["id"] for n in range(3))
    read(client, used)
    assert save(client, body="Old", expires_at=PAST)["archived"] == []
    saved = save(client, body="Step 3")
    assert saved["archived"] == [idle]
    assert f"notes.max_active: {idle}" in saved["text"]
    assert read(client, idle)["status"] == "archived"


def test_promotion_moves_a_note_with_its_history(scene, client):
    other = scene.local({}, root=scene.base / "other", index=False)
    id = save(client, AGENT, scope="global")["id"]
    assert read(client, id)["proposed_global"]
    assert other.hits("tariff", type="note") == []
    revise(client, id, "promote")
    assert [hit["scope"] for hit in other.hits("tariff", type="note")] == ["global"]
    revise(other, id, "demote")
    history = other.request("read_memory", ref=id, history=True)["history"]
    assert [event["action"] for event in history] == ["create", "promote", "demote"]
    with pytest.raises(NotFound):
        read(client, id)


def test_rules_and_anchored_notes_stay_in_their_project(client):
    for id in (save(client, files=["tariff.py"])["id"], client.request("add_rule", kind="must", text="Test")["id"]):
        with pytest.raises(Conflict):
            revise(client, id, "promote")
    assert "stays in this project" in save(client, scope="global")["text"]


def test_the_status_counts_active_notes_and_rules(client):
    save(client)
    save(client, body="Old", expires_at=PAST)
    client.request("add_rule", kind="must", text="Test")
    assert "Active: 1 note, 1 rule" in client.request("memory_status")["text"]
