"""The user sees what was learned, and can keep, dismiss or delete it."""

import json

import pytest

from postil.protocol.errors import BadParams, Forbidden, NotFound
from postil.protocol.stored.session_records import record_id
from support.agent import Agent, bash
from support.learned import ERROR, FAILED, WORKED, learn_pitfall, run_command, store_record
from support.scene import TARIFF


@pytest.fixture
def client(scene):
    return scene.local({"prices.py": TARIFF}, index=False)


def remove(client, action, id=None, **params):
    return client.request("panel/remove_learned", action=action, id=id, **params)


def work(scene, client, request="Round the surcharge upwards", text="RATE = 2\n"):
    """Play a turn that writes a file, and return the id of its session's record."""
    session = {"session": "tuesday"}
    client.request("session/context", session, message=request)
    scene.put({"rates.py": text})
    client.request("session/context", session, message=request, calls=[{"tool": "write", "path": "rates.py"}])
    client.request("session/turn_ended", session, answer="It now uses the ceiling.")
    return record_id("tuesday")


def files_holding(scene, text):
    return [file.name for file in scene.home.rglob("*") if file.is_file() and text.encode() in file.read_bytes()]


def test_the_commands_show_what_was_learned_and_from_what(scene, client):
    assert scene.run("learned", "list").stdout == "Nothing has been learned here.\n"
    learn_pitfall(client)
    (id,) = learn_pitfall(client, "friday", error="Error: no profile was given")
    record = store_record(client)
    client.request("end_session", {"session": "tuesday"}, summary="Rounded it.")

    assert scene.run("learned", "list").stdout.splitlines()[:4] == [
        f"{id} Give `kilnctl fire` `--profile stoneware`. (2 sessions; shown in advance)",
        f"  Failed: {FAILED}",
        "  Error: Error: no profile was given",
        f"  Worked: {WORKED}",
    ]
    shown = scene.run("learned", "show", id).stdout
    assert all(text in shown for text in ("session monday", "session friday", ERROR))
    assert (
        f"tuesday, record {record}\n  Summary: Rounded it.\n  Branch: fuel\n  Asked: Round the surcharge upwards\n"
        "  Wrote: prices.py (compute_tariff)\n  Committed: 4be1c09 Round surcharges up\n"
        "  Answered: It now uses the ceiling.\n"
    ) in scene.run("sessions").stdout
    assert json.loads(scene.run("sessions", "--limit", "1", "--json").stdout)["more"] == 2
    assert "Learned: 1 pitfall, 1 session record\n" in client.request("memory_status")["text"]


def test_other_peoples_text_cannot_steer_the_terminal_or_start_a_line(scene, client):
    store_record(client, requests=["Fix\x1b]0;title\x07 it\np-00000000 forged\u202e"])
    assert "  Asked: Fix ]0;title it p-00000000 forged\n" in scene.run("learned", "show", "tuesday").stdout


@pytest.mark.parametrize(
    ("failed", "worked", "unrelated"),
    [(FAILED, WORKED, "kilnctl cool"), ("python3 bin/fire.py", "PROFILE=a python3 bin/fire.py", "python3 other.py")],
)
def test_a_pitfall_made_into_a_note_stops_its_command(client, failed, worked, unrelated):
    (id,) = learn_pitfall(client, failed=failed, worked=worked)
    note, agent = remove(client, "keep", id)["note"], Agent(client, "friday")
    assert not agent.hold(bash(unrelated))
    assert note in agent.hold(bash(failed))


def test_a_pitfall_made_into_a_note_speaks_only_as_the_note(client):
    (id,) = learn_pitfall(client)
    note = client.request("read_memory", ref=remove(client, "keep", id)["note"])["note"]
    assert (note["author"], note["evidence"]["symptoms"], WORKED in note["body"]) == ("user", [ERROR], True)

    assert learn_pitfall(client, "friday") == []
    client.request("session/context", {"session": "saturday"})  # The briefing may list the note's title.
    told = run_command(client, "saturday", FAILED, ERROR, failed=True)
    assert note["id"] in told
    assert "seen this error before" not in told


def test_a_record_made_into_a_note_is_tied_to_its_files(client):
    note = client.request("read_memory", ref=remove(client, "keep", store_record(client))["note"])["note"]
    assert (note["title"], note["anchors"][0]["path"]) == ("Round the surcharge upwards", "prices.py")
    assert client.request("panel/sessions")["sessions"] == []


def test_what_is_deleted_may_be_learned_again_and_what_is_dismissed_may_not(client):
    (id,) = learn_pitfall(client)
    remove(client, "delete", id)
    assert learn_pitfall(client, "friday") == [id]
    remove(client, "dismiss", id)
    remove(client, "delete", all=True)
    assert learn_pitfall(client, "saturday") == []
    with pytest.raises(NotFound, match="was dismissed"):
        remove(client, "delete", id)


@pytest.mark.parametrize("one_by_one", [True, False])
def test_deleted_text_is_in_no_file_while_another_process_has_them_open(scene, client, one_by_one):
    client.request("remember", title="Prices are in cents", body="Always.")
    (id,) = learn_pitfall(client)
    assert WORKED in run_command(client, "friday", FAILED, ERROR, failed=True)
    record = work(scene, client)
    texts = ("kilnctl", "glazing", "stoneware", "surcharge", "upward", "ceiling")
    assert all(files_holding(scene, text) for text in texts)
    assert client.request("panel/recalls")["learned"] == {id: "Give `kilnctl fire` `--profile stoneware`."}

    for arguments in [[id], [record]] if one_by_one else [["--all", "--yes"]]:
        assert scene.run("learned", "delete", *arguments).returncode == 0
    assert {text: files_holding(scene, text) for text in texts} == {text: [] for text in texts}
    assert client.request("memory_audit", action="recall")["events"] == []
    assert client.request("panel/overview")["notes"] == 1


@pytest.mark.parametrize(("action", "requests"), [("delete", [["Rename the zones"]]), ("dismiss", [])])
def test_a_session_that_goes_on_does_not_bring_back_its_removed_record(scene, client, action, requests):
    remove(client, action, work(scene, client))
    client.request("session/turn_ended", {"session": "tuesday"}, answer="Bye.")
    assert client.request("panel/learned")["record_count"] == 0
    work(scene, client, "Rename the zones", "RATE = 3\n")
    records = [session["record"] for session in client.request("panel/sessions")["sessions"]]
    assert [record["requests"] for record in records if record] == requests


def test_bad_requests_remove_nothing(scene, client):
    (id,) = learn_pitfall(client)
    unasked = scene.run("learned", "delete", "--all")
    assert (unasked.returncode, "Pass --yes" in unasked.stderr) == (2, True)
    for params in ({"action": "delete"}, {"action": "delete", "id": id, "all": True}, {"action": "keep", "all": True}):
        with pytest.raises(BadParams):
            remove(client, **params)
    with pytest.raises(NotFound, match="postil learned list"):
        remove(client, "delete", "")
    for method in ("panel/learned", "panel/sessions"):
        with pytest.raises(Forbidden):
            client.request(method, {"session": "agent"})
    with pytest.raises(Forbidden):
        client.request("panel/remove_learned", {"session": "agent"}, action="delete", all=True)
    assert len(client.request("panel/learned")["pitfalls"]) == 1


def test_with_learning_off_nothing_is_added_and_what_is_there_can_still_be_removed(client):
    (id,) = learn_pitfall(client)
    client.request("panel/settings", changes={"learning.enabled": False})
    assert learn_pitfall(client, "friday", "loom weave", "Error: no warp given", "loom weave --warp 3") == [id]
    assert "(learning is off)" in client.request("memory_status")["text"]
    assert remove(client, "delete", all=True)["ids"] == [id]


@pytest.mark.parametrize("fault", ["damaged", "unusable"])
def test_a_bad_file_of_what_was_learned_costs_no_prompt_and_no_note(scene, client, fault):
    client.request("add_rule", kind="must", text="Run the linter")
    learn_pitfall(client)
    client.memory.close()
    (file,) = scene.home.glob("projects/*/learned-1.db")
    file.unlink()
    if fault == "damaged":
        file.write_bytes(b"not a database" * 500)
    else:
        file.mkdir()  # Permissions would not stop root.

    client = scene.local()
    call = {"tool": "bash", "command": FAILED, "output": ERROR, "failed": True}
    context = client.request("session/context", {"session": "friday"}, message="Fire the batch", calls=[call])
    assert "Run the linter" in context["system"]
    run_command(client, "friday", WORKED, "done")
    client.request("session/turn_ended", {"session": "friday"})
    assert client.request("remember", title="Prices are in cents", body="Always.")["action"] == "created"
    assert client.request("query_memory", query="cents")["hits"]
    assert len(json.loads(client.request("panel/export")["text"])["notes"]) == 2
    assert client.request("panel/sessions")["sessions"]
    assert "Active: 1 note" in client.request("memory_status")["text"]
    assert scene.run("backup").returncode == 0
    states = {each["check"]: each["state"] for each in json.loads(scene.run("doctor", "--json").stdout)["findings"]}
    assert (states["notes"], states["learned"]) == ("ok", "ok" if fault == "damaged" else "warning")


def test_what_was_learned_follows_a_relink_and_is_in_no_backup_or_work_tree(scene, client):
    (id,) = learn_pitfall(client)
    client.request("remember", title="Prices are in cents", body="Always.")
    scene.run("backup", str(scene.base / "copy"))
    assert [file.name for file in scene.base.glob("copy/projects/*/*.db")] == ["notes.db"]
    assert scene.git("status", "--porcelain") == ""
    store = json.loads(scene.run("relink", "--json").stdout)["id"]
    scene.run("relink", "--fresh")
    assert client.request("panel/learned")["pitfalls"] == []
    scene.run("relink", store)
    assert client.request("panel/learned")["pitfalls"][0]["id"] == id
