"""The `panel/*` operations, where a browser would add nothing."""

from base64 import b64encode

import pytest

from postil.protocol.errors import BadParams, Conflict, Forbidden, ImportFailed, SecretFound
from postil.protocol.operations import OPERATIONS

AGENT = {"session": "agent"}


def test_looking_leaves_no_trace(scene):
    client = scene.local({})
    assert client.request("panel/overview")["store"] is None
    assert not (scene.root / ".git" / "postil-id").exists()
    id = client.request("remember", title="Quiet", body="Nobody has read this.")["id"]
    before = client.request("panel/overview"), client.request("memory_audit")
    client.request("panel/note", id=id)
    assert client.request("panel/note", id=id)["note"]["reads"] == 0
    assert (client.request("panel/overview"), client.request("memory_audit")) == before


def test_agents_are_refused(scene):
    client = scene.local({})
    assert {each.audience for name, each in OPERATIONS.items() if name.startswith("panel/")} == {"user"}
    for method in ("panel/overview", "panel/settings"):
        with pytest.raises(Forbidden):
            client.request(method, _meta=AGENT)


def test_a_shared_rule_is_accepted_only_as_it_was_seen(scene):
    client = scene.local({})
    id = client.request("add_rule", kind="must", text="Run the linter")["id"]
    client.request("revise_memory", id=id, action="share")
    (file,) = (scene.root / ".postil" / "notes").iterdir()
    file.write_text(file.read_text().replace("linter", "formatter"))
    seen, stamp = client.request("panel/note", id=id), client.request("panel/overview")["stamp"]
    file.write_text(file.read_text().replace("formatter", "deploy script"))
    assert client.request("panel/overview")["stamp"] != stamp
    with pytest.raises(Conflict):
        client.request("panel/revise", version=seen["version"], change={"id": id, "action": "accept"})
    assert client.request("panel/overview")["rules_text"] == ""


def test_code_is_confirmed_only_as_it_was_seen(scene):
    code = "def rate(zone):\n    return ZONES[zone] * {}\n"
    client = scene.local({"a.py": code.format(1)})
    id = client.request("remember", title="Rates", body="Flat.", files=["a.py:1"])["id"]
    scene.put({"a.py": code.format(20)})
    version = client.request("panel/note", id=id)["version"]
    scene.put({"a.py": code.format(300)})
    edit = {"id": id, "action": "edit", "body": "Times 20."}
    for params in ({"change": {"id": id, "action": "confirm"}}, {"change": edit, "confirms": True}):
        with pytest.raises(Conflict, match="changed again"):
            client.request("panel/revise", version=version, **params)
    with pytest.raises(SecretFound):
        client.request("panel/revise", version=version, change={**edit, "body": "ghp_" + "a1B2" * 9, "files": []})
    note = client.request("panel/revise", version=version, change={**edit, "files": ["a.py:1"]})["note"]
    assert (note["body"], [anchor["state"] for anchor in note["anchors"]]) == ("Times 20.", ["changed"])


@pytest.mark.parametrize("more", [{}, {"files": ["b.py"]}])
def test_one_undo_takes_a_correction_back(scene, more):
    def revised(confirms=False, **change):
        version = client.request("panel/note", id=id)["version"]
        note = client.request("panel/revise", version=version, change={"id": id, **change}, confirms=confirms)["note"]
        return note["body"], note["anchors"][0]["state"]

    code = "def rate(zone):\n    return ZONES[zone] * {}\n"
    client = scene.local({"a.py": code.format(1), "b.py": "ZONES = {}\n"})
    id = client.request("remember", title="Rates", body="Flat.", files=["a.py:1"])["id"]
    scene.put({"a.py": code.format(20)})
    assert revised(confirms=True, action="edit", body="Times 20.", **more) == ("Times 20.", "current")
    assert revised(action="undo") == ("Flat.", "changed")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("# Mine\r\n[prompt]\r\nrules = true # for now\r\n", "utf-16"),
        ("# Mine\nprompt.rules = true # for now\n", "utf-8-sig"),
        ("# Mine\nprompt = { rules = true } # for now\n", "utf-8"),
    ],
)
def test_settings_keep_the_rest_of_the_file(scene, text, encoding):
    client = scene.local({})
    scene.configure(text.encode(encoding))
    changes = {"prompt.rules": False, "prompt.hold": False, "agent.toolset": "full", "embeddings.floor": 0.5}
    assert client.request("panel/settings", changes=changes)["values"].items() >= changes.items()
    written = (scene.home / "config.toml").read_bytes().decode(encoding)
    assert ("# Mine" in written, "# for now" in written, "\r\n" in written) == (True, True, "\r\n" in text)


@pytest.mark.parametrize(
    ("changes", "error_type"),
    [
        ({"typescript.enabled": True}, Forbidden),
        ({"embeddings.provider": "openai"}, Forbidden),
        ({"prompt": {"rules": False}}, Forbidden),
        ({"notes.match_weight": 0}, BadParams),
        ({"agent.toolset": None}, BadParams),
    ],
)
def test_one_bad_setting_stops_them_all(scene, changes, error_type):
    with pytest.raises(error_type):
        scene.local({}).request("panel/settings", changes={"prompt.margin": False, **changes})
    assert not (scene.home / "config.toml").exists()


def test_an_import_reads_only_what_it_is_sent(scene):
    client = scene.local({"AGENTS.md": "## Never\n\n- Read this file\n"})
    content = b64encode("## 禁止\n\n- 提交生成的文件\n".encode("utf-16")).decode()
    assert client.request("panel/import", name=str(scene.root / "AGENTS.md"), content=content)["rules"] == 1
    assert [hit["body"] for hit in client.hits("", type="rule")] == ["提交生成的文件"]
    with pytest.raises(ImportFailed):
        client.request("panel/import", name="memory.db", content=content)


def test_steps_are_edited_only_as_seen_and_the_model_is_told(scene):
    client = scene.local({})
    was, steps = ([{"content": "Port the mailer", "status": status}] for status in ("pending", "completed"))
    client.request("session/todos", todos=was, _meta=AGENT)
    edit = {"action": "steps", "id": client.request("panel/tasks", session="agent")["bound"], "was": was}
    with pytest.raises(Conflict, match="no longer this session's"):
        client.request("panel/tasks", session="other", steps=steps, **edit)
    with pytest.raises(SecretFound):
        client.request("panel/tasks", session="agent", steps=[{"content": "Use ghp_" + "a1B2" * 9}], **edit)
    assert client.request("panel/tasks", session="agent", steps=steps, **edit)["todos"] == steps
    with pytest.raises(Conflict, match="steps have changed"):
        client.request("panel/tasks", session="agent", steps=[], **edit)
    assert "[x] Port the mailer" in client.request("session/context", _meta=AGENT)["message"]


def test_the_board_holds_fifty_tasks_and_counts_the_rest(scene):
    client = scene.local({})
    for number in range(53):
        client.request("manage_task", action="select", title=f"Task {number}", _meta=AGENT)
    board = client.request("panel/tasks", session="agent")
    assert (len(board["tasks"]), board["more"], board["tasks"][0]["id"]) == (50, 3, board["bound"])
