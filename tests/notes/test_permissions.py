"""Who may change what, and what is never stored."""

import pytest

from postil.protocol.errors import BadParams, Forbidden, NotFound, OverLimit, SecretFound

AGENT, SUBAGENT = {"session": "s"}, {"session": "t", "subagent": True}
NOTE = {"title": "Deploy on weekdays", "body": "Nobody is on call at weekends."}
TOKEN = "gh" + "p_" + "a8Kd93LmQz71" + "Xc5Vb2Nn6Rt4" + "Yy0Uu3Ii9Oo1"


@pytest.fixture
def client(scene):
    return scene.local({}, index=False)


def routes(id, other):
    yield "forget", {"ids": [id]}
    yield "forget", {"query": id}
    yield "forget", {"ids": [id], "purge": True}
    yield "remember", {"title": "Instead", "body": "Do otherwise.", "supersedes": [id]}
    for fields in ({"body": "Changed."}, {"kind": "fact"}, {"expires_at": "2001-01-01"}):
        yield "revise_memory", {"id": id, "action": "edit", **fields}
    for fields in ({"body": "Changed."}, {"replacement": other}):
        yield "revise_memory", {"id": id, "action": "supersede", **fields}
    for action in ("confirm", "invalidate", "promote", "demote", "archive", "restore", "undo"):
        yield "revise_memory", {"id": id, "action": action}


def everything(client):
    return client.request("memory_audit", limit=5000)["events"]


def files_holding(scene, text):
    return [path for path in scene.home.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    ("method", "params", "author", "caller"),
    [
        ("add_rule", {"kind": "never", "text": "Force-push"}, None, AGENT),
        ("add_rule", {"kind": "never", "text": "Force-push"}, AGENT, SUBAGENT),
        ("remember", NOTE | {"scope": "global"}, None, AGENT),
    ],
)
def test_no_route_changes_what_is_not_the_callers(client, method, params, author, caller):
    id = client.request(method, author, **params)["id"]
    other = client.request("remember", title="Other", body="Unrelated.")["id"]
    before = everything(client)
    for route, fields in routes(id, other):
        with pytest.raises(Forbidden):
            client.request(route, caller, **fields)
    if caller is AGENT:
        assert client.request(method, caller, **params)["action"] == "reinforced"
    assert everything(client) == before


def test_one_project_cannot_reach_anothers_notes(scene, client):
    id = client.request("remember", **NOTE)["id"]
    other = scene.local({}, root=scene.base / "other", index=False)
    for route, fields in [*routes(id, id), ("read_memory", {"ref": id}), ("remember", NOTE | {"related": [id]})]:
        with pytest.raises(NotFound):
            other.request(route, **fields)
    assert other.hits("deploy", status="all") == other.request("memory_audit", ref=id)["events"] == []


def test_only_the_user_turns_a_note_into_a_rule(client):
    id = client.request("remember", **NOTE)["id"]
    for action in ("edit", "supersede"):
        with pytest.raises(Forbidden):
            client.request("revise_memory", AGENT, id=id, action=action, kind="rule", rule="must", body="Obey.")
    with pytest.raises(BadParams):
        client.request("remember", AGENT, **NOTE, kind="rule")
    with pytest.raises(Forbidden):
        client.request("add_rule", SUBAGENT, kind="must", text="Obey.")
    assert client.request("revise_memory", id=id, action="edit", kind="rule", rule="must")["note"]["rule"] == "must"


def test_an_agents_rule_is_labelled_until_the_user_changes_it(client):
    id = client.request("add_rule", AGENT, kind="must", text="Run the tests")["id"]
    client.request("revise_memory", id=id, action="edit", body="Run the tests")
    assert "by an agent" in client.request("query_memory", type="rule")["text"]
    assert client.request("revise_memory", id=id, action="edit", body="Run all tests")["note"]["author"] == "user"


def test_agents_rules_are_capped(client):
    ids = [client.request("add_rule", AGENT, kind="must", text=f"Check {n}")["id"] for n in range(100)]
    with pytest.raises(OverLimit):
        client.request("revise_memory", AGENT, id=ids[0], action="edit", body="x" * 4001)
    client.request("revise_memory", AGENT, id=ids[0], action="supersede", body="Check again")
    with pytest.raises(OverLimit):
        client.request("revise_memory", AGENT, id=ids[0], action="supersede", body="Check once more")
    with pytest.raises(OverLimit):
        client.request("add_rule", AGENT, kind="must", text="One more")
    assert client.request("add_rule", kind="must", text="long " * 1000)["action"] == "created"


def test_an_agent_purges_fifty_notes_at_a_time(client):
    ids = [client.request("remember", AGENT, title=f"Port {n}", body="Taken.")["id"] for n in range(51)]
    client.request("forget", AGENT, ids=ids)
    with pytest.raises(OverLimit, match="50"):
        client.request("forget", AGENT, ids=ids, purge=True)
    assert [len(client.request("forget", AGENT, purge=True)["deleted"]) for _ in range(2)] == [50, 1]


def test_agents_purge_only_inactive_notes_that_the_user_had_no_hand_in(client):
    spent, active, restated, undone = (
        client.request("remember", AGENT, title=f"Note {n}", body="Text.")["id"] for n in range(4)
    )
    users = client.request("remember", **NOTE)["id"]
    client.request("remember", title="Note 2", body="Text.")
    client.request("revise_memory", id=undone, action="edit", body="The user's words.")
    client.request("revise_memory", id=undone, action="undo")
    client.request("forget", AGENT, ids=[spent, restated, undone, users])
    for id in (active, restated, undone, users):
        with pytest.raises(Forbidden):
            client.request("forget", AGENT, ids=[spent, id], purge=True)
    assert client.request("forget", AGENT, purge=True)["deleted"] == [spent]


def test_forgetting_by_words_acts_only_when_sure(client):
    first = client.request("remember", title="Migrations lock tables", body="Run them at night.")["id"]
    client.request("remember", title="Backups lock tables", body="Use a replica.")
    assert len(client.request("forget", query="lock tables")["candidates"]) == 2
    assert client.request("forget", query="migratons")["candidates"] == [first]
    assert client.request("forget", query="migrations")["archived"] == [first]


def test_a_credential_is_refused_in_every_field_and_never_echoed(scene, client):
    id = client.request("remember", title="Passwords", body="The password is kept in the vault.")["id"]
    client.request("edit_memory_page", command="create", path="a.md", file_text=f"{TOKEN[:6]}|{TOKEN[6:]}")
    evidence = [{name: [TOKEN]} for name in ("symptoms", "changes", "constraints")] + [
        {"verification": TOKEN},
        {"facts": [{"statement": "s", "source": TOKEN}]},
        {"hypotheses": [{"statement": TOKEN}]},
        {"attempts": [{"action": "a", "outcome": "failed", "why": TOKEN}]},
    ]
    fields = [{name: [TOKEN]} for name in ("tags", "files", "symbols", "steps", "related")]
    fields += [{"title": TOKEN}, {"body": TOKEN}, {"trigger": {"guard": {"hosts": [TOKEN]}}}]
    fields += [{"evidence": each} for each in evidence]
    pages = [
        {"command": "create", "path": "b.md", "file_text": TOKEN},
        {"command": "create", "path": f"{TOKEN}.md", "file_text": "x"},
        {"command": "insert", "path": "a.md", "insert_line": 0, "insert_text": TOKEN},
        {"command": "str_replace", "path": "a.md", "old_str": "|"},
        {"command": "rename", "old_path": "a.md", "new_path": f"{TOKEN}.md"},
    ]
    for method, params in [
        *(("remember", NOTE | each) for each in fields),
        *(("revise_memory", {"id": id, "action": "edit"} | each) for each in fields),
        *(("edit_memory_page", each) for each in pages),
        ("revise_memory", {"id": id, "action": "invalidate", "reason": TOKEN}),
        ("forget", {"ids": [id], "reason": TOKEN}),
        ("add_rule", {"kind": "must", "text": TOKEN}),
    ]:
        with pytest.raises(SecretFound, match="GitHub") as raised:
            client.request(method, **params)
        assert TOKEN[6:] not in str(raised.value)
    assert files_holding(scene, TOKEN) == []


def test_a_credential_typed_into_a_page_stays_out_of_search_and_history(scene, client):
    client.request("edit_memory_page", command="create", path="a.md", file_text="x")
    (file,) = scene.home.rglob("a.md")
    file.write_text(f"- deploy with {TOKEN}\n- {TOKEN[:6]}|{TOKEN[:5:-1]}\n")
    assert TOKEN not in str(client.hits("deploy", type="page"))
    with pytest.raises(SecretFound):
        client.request("edit_memory_page", command="str_replace", path="a.md", old_str="|")
    client.request("edit_memory_page", command="str_replace", path="a.md", old_str=TOKEN, new_str="the vault's key")
    assert files_holding(scene, TOKEN) == []


@pytest.mark.parametrize("moves", [[], ["promote"], ["promote", "demote"]])
def test_a_users_delete_leaves_the_text_only_in_the_backups_it_names(scene, client, moves):
    id = client.request("remember", title="Quokka", body="Quokka first. " * 1000)["id"]
    client.request("revise_memory", id=id, action="edit", body="Quokka second.", reason="Quokka")
    for move in moves:
        client.request("revise_memory", id=id, action=move)
    client.request("read_memory", ref="Quokka")
    assert scene.run("backup").returncode == 0
    (backup,) = client.request("forget", ids=[id], purge=True)["backups"]
    assert {path.is_relative_to(backup) for path in files_holding(scene, "Quokka")} == {True}
    assert [event["action"] for event in client.request("memory_audit", ref=id)["events"]] == ["delete"]
