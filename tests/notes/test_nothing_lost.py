"""An edit keeps what it does not mention, and a deletion says when it could not finish."""

import sqlite3
from contextlib import closing

import pytest

from postil.protocol.errors import OverLimit, StorageFailed
from postil.store.database import check_sqlite
from support.sharing import AGENT, read, revise

FAILED = {"action": "Raising the time-out", "outcome": "failed", "why": "It leaks on"}
WORKED = {"action": "Closing it", "outcome": "succeeded"}
EVIDENCE = {
    "symptoms": ["boom"],
    "facts": [{"statement": "Ten are open", "source": "lsof"}],
    "hypotheses": [{"statement": "A leak"}],
    "attempts": [FAILED],
    "changes": ["pool.py"],
    "constraints": ["No restart"],
}


@pytest.fixture
def client(scene):
    return scene.local({}, index=False)


@pytest.fixture
def id(client):
    return client.request("remember", title="The pool leaks", body="Close it.", steps=["Look"], evidence=EVIDENCE)["id"]


@pytest.mark.parametrize("caller", [None, AGENT])
@pytest.mark.parametrize("filler", [{}, {name: [] for name in EVIDENCE}, {"attempts": None}, EVIDENCE])
def test_a_verification_keeps_all_other_evidence(client, id, caller, filler):
    note = revise(client, id, "edit", basis="verified", evidence={**filler, "verification": "Ran it"}, _meta=caller)
    assert note["evidence"] == {**EVIDENCE, "verification": "Ran it"}


def test_an_agent_adds_evidence_and_settles_a_hypothesis(client, id):
    settled = [{"statement": "A leak", "status": "confirmed"}]
    attempts = [{"action": FAILED["action"], "outcome": "failed"}, WORKED]
    note = revise(client, id, "edit", evidence={"attempts": attempts, "hypotheses": settled}, _meta=AGENT)
    assert note["evidence"] == {**EVIDENCE, "attempts": [FAILED, WORKED], "hypotheses": settled}
    with pytest.raises(OverLimit, match="no room"):
        revise(client, id, "edit", evidence={"symptoms": list(map(str, range(200)))}, _meta=AGENT)


def test_the_user_replaces_only_the_parts_given(scene, client, id):
    revise(client, id, "edit", evidence={"verification": "Ran it"})
    assert scene.run("note", "edit", id, "--verification", "").returncode == 0
    note = revise(client, id, "edit", evidence={"attempts": [WORKED], "symptoms": []})
    assert {"symptoms": [], **note["evidence"]} == {**EVIDENCE, "attempts": [WORKED], "symptoms": []}


@pytest.mark.parametrize("body", ["", " \n"])
def test_an_agents_blank_body_leaves_the_text_of_a_note_with_steps(client, id, body):
    assert revise(client, id, "edit", body=body, tags=["db"], _meta=AGENT)["body"] == "Close it."


def test_the_user_can_empty_the_body_of_a_note_with_steps(scene, client, id):
    assert scene.run("note", "edit", id, "--body", "").returncode == 0
    assert read(client, id)["body"] == ""


def test_evidence_that_the_user_read_and_wrote_back_is_replaced(client, id):
    evidence = {**EVIDENCE, "attempts": [WORKED], "verification": "Ran it"}
    note = revise(client, id, "edit", evidence=evidence, revision=read(client, id)["revision"])
    assert note["evidence"] == evidence


def test_the_panels_form_clears_what_the_user_cleared(client, id):
    change = {"id": id, "action": "edit", "body": "", "evidence": {"attempts": [], "verification": "Ran it"}}
    client.request("panel/revise", change=change, version=client.request("panel/note", id=id)["version"])
    note = read(client, id)
    assert (note["body"], "attempts" in note["evidence"]) == ("", False)


@pytest.mark.parametrize("fields", [{"action": "edit"}, {"action": "supersede", "body": "Close it twice."}])
def test_a_revision_warns_of_a_trigger_that_cannot_fire(client, id, fields):
    text = client.request("revise_memory", id=id, trigger={"when": {"ops": ["git-shove"]}}, **fields)["text"]
    assert "may never fire" in text


def test_a_deletion_that_a_reader_blocks_says_so_and_is_finished_later(scene, client, id):
    def is_on_disk():
        return any(b"Raising the time-out" in file.read_bytes() for file in database.parent.glob("notes.db*"))

    (database,) = scene.home.glob("projects/*/notes.db")
    with closing(sqlite3.connect(database, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM notes").fetchall()
        assert "Another program is reading" in client.request("forget", ids=[id], purge=True)["text"]
        reader.execute("COMMIT")
        assert is_on_disk()
        scene.local().request("remember", title="Later", body="By another process.")
        assert not is_on_disk()


def test_an_old_sqlite_is_refused_by_name(scene, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))
    check_sqlite.cache_clear()
    with pytest.raises(StorageFailed, match=r"needs SQLite 3\.26 or newer"):
        scene.local({}, index=False).request("remember", title="Ports", body="One.")
