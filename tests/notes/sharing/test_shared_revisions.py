"""A shared file and the private copy, through edits, branches and undo."""

from contextlib import contextmanager

import pytest

from postil.protocol.errors import Conflict, StorageFailed
from postil.store.database import Database
from support.sharing import read, retype, revise, rules


def test_branches_that_add_notes_merge_and_absence_deletes_nothing(scene, team):
    theirs = team.theirs.request("remember", title="Theirs", body="Two.")["id"]
    team.theirs.request("revise_memory", id=theirs, action="share")
    scene.commit(team.theirs.root)
    id, _ = team.share(title="Ours", body="One.")
    team.pull()
    assert {hit["title"] for hit in team.theirs.hits("", type="note")} == {"Ours", "Theirs"}
    scene.git("checkout", "-q", "HEAD~1")
    assert (read(team.ours, id)["body"], read(team.ours, id)["sharing"]) == ("One.", None)


def test_edits_go_both_ways_and_keep_the_earlier_text(team):
    id, file = team.share(title="Ports", body="One.")
    file.write_text(file.read_text().replace("One.", "Two.").replace("kind:", "owner: billing\nkind:"))
    assert read(team.ours, id)["body"] == "Two."
    team.ours.request("revise_memory", id=id, action="edit", body="Three.")
    assert ("Three." in file.read_text(), "owner: billing" in file.read_text()) == (True, True)
    history = team.ours.request("read_memory", ref=id, history=True)["history"]
    assert [event["before"]["body"] for event in history[-2:]] == ["One.", "Two."]
    team.ours.request("forget", ids=[id], purge=True)
    assert (file.exists(), team.ours.hits("", type="note", status="all")) == (False, [])


@pytest.mark.parametrize("named", ["id", "file"])
def test_a_file_and_a_private_note_never_take_each_others_place(scene, team, named):
    id = team.ours.request("add_rule", kind="never", text="Push to main")["id"]
    path = f".postil/notes/{id if named == 'file' else 'other'}.md"
    scene.put({path: (text := f"---\nid: {id if named == 'id' else 'n-other'}\n---\n# Theirs\n")})
    with pytest.raises(Conflict, match="holds another note"):
        team.ours.request("revise_memory", id=id, action="share")
    assert (rules(team.ours), (scene.root / path).read_text()) == (["- NEVER: Push to main"], text)


def test_an_edit_made_while_the_file_was_away_is_shown_and_kept(team):
    id, file = team.share(title="Ports", body="One.")
    text = file.read_text()
    file.unlink()
    team.ours.request("revise_memory", id=id, action="edit", body="Mine.")
    file.write_text(text)
    assert "not in that file: Ports | Mine." in team.ours.request("read_memory", ref=id)["text"]
    team.ours.request("revise_memory", id=id, action="confirm")
    assert "was: Ports | Mine." in team.ours.request("read_memory", ref=id, history=True)["text"]


def test_private_limits_and_scopes_leave_the_teams_files_alone(scene, team):
    scene.configure("[notes]\nmax_active = 1\n")
    _, file = team.share(title="Ports", body="One.")
    text = file.read_text()
    team.ours.request("remember", title="Zones", body="Two.")
    saved = team.ours.request("remember", title="Ports", body="One.", scope="global")
    assert (saved["action"], file.read_text()) == ("created", text)


@pytest.mark.parametrize("who", ["ours", "theirs"])
def test_any_change_to_the_file_is_another_revision(team, who):
    id, _ = team.share(title="Ports", body="One.")
    team.pull()
    client = getattr(team, who)
    first = read(client, id)["revision"]
    second = revise(client, id, "edit", body="Two.", revision=first)["revision"]
    assert read(client, id)["revision"] == second != first
    retype(client.root / f".postil/notes/{id}.md", "Two.", "Three.")
    for stale in (first, second):
        with pytest.raises(Conflict, match="has changed"):
            revise(client, id, "edit", body="Stale.", revision=stale)
    assert read(client, id)["body"] == "Three."


@pytest.mark.parametrize("who", ["ours", "theirs"])
def test_undo_never_skips_a_change_that_was_made_in_the_file(team, who):
    id, _ = team.share(title="Ports", body="One.")
    team.pull()
    client = getattr(team, who)
    revise(client, id, "edit", body="Two.")
    retype(client.root / f".postil/notes/{id}.md", "Two.", "Three.")
    with pytest.raises(Conflict, match="by hand or by git"):
        revise(client, id, "undo")
    revise(client, id, "edit", body="Four.")
    assert revise(client, id, "undo")["body"] == "Three."
    if who == "ours":  # The private copy knows what the file said in between.
        assert [revise(client, id, "undo")["body"] for _ in range(2)] == ["Two.", "One."]
    else:
        with pytest.raises(Conflict, match="by hand or by git"):
            revise(client, id, "undo")


def test_undoing_a_share_removes_the_file_and_keeps_the_note(team):
    id, file = team.share(title="Ports", body="One.", files=["a.py:1"])
    revise(team.ours, id, "share")
    assert (revise(team.ours, id, "undo")["sharing"], file.exists()) == ("accepted", True)
    note = revise(team.ours, id, "undo")
    assert (note["sharing"], note["status"], note["revision"], file.exists()) == (None, "active", 5, False)
    assert read(team.ours, id) == note | {"reads": 1}


def test_tags_set_while_the_file_was_away_stay_in_the_history(team):
    id, file = team.share(title="Ports", body="One.")
    text = file.read_text()
    file.unlink()
    revise(team.ours, id, "edit", tags=["mine"])
    file.write_text(text)
    revise(team.ours, id, "confirm")
    assert [revise(team.ours, id, "undo")["tags"] for _ in range(2)] == [[], ["mine"]]


@pytest.mark.parametrize("params", [{"action": "edit", "body": "Two."}, {"action": "undo"}])
def test_the_file_stays_as_it_was_if_the_history_cannot_be_saved(team, monkeypatch, params):
    id, file = team.share(title="Ports", body="One.")
    text, writing = file.read_text(), Database.writing

    @contextmanager
    def failing_to_commit(database):
        with writing(database) as connection:
            yield connection
            raise StorageFailed("The disk is full.")

    monkeypatch.setattr(Database, "writing", failing_to_commit)
    with pytest.raises(StorageFailed):
        team.ours.request("revise_memory", id=id, **params)
    assert (file.read_text(), read(team.ours, id)["body"]) == (text, "One.")


@pytest.mark.parametrize("who", ["ours", "theirs"])
@pytest.mark.parametrize("kind", ["lesson", "goal"])
def test_edits_that_git_discards_are_shown_and_stay_in_the_history(scene, team, who, kind):
    id, _ = team.share(title="Ports", body="One.", kind=kind)
    team.pull()
    client = getattr(team, who)
    revise(client, id, "edit", body="My correction.")
    revise(client, id, "edit", steps=["My step"])
    assert "discarded" not in client.request("read_memory", ref=id)["text"]
    scene.git("reset", "-q", "--hard", root=client.root)
    shown = client.request("read_memory", ref=id)
    assert (shown["note"]["body"], "My correction." in shown["text"], "My step" in shown["text"]) == (
        "One.",
        True,
        True,
    )
    scene.git("checkout", "-q", "HEAD~1", root=client.root)
    history = scene.run("note", "history", id, cwd=client.root).stdout
    assert ("wrote: body: My correction." in history, "My step" in history) == (True, True)
