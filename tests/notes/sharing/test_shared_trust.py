"""What a teammate's text may do, and whose it is said to be."""

import pytest

from postil.protocol.errors import Conflict, Forbidden, OutsideProject
from support.sharing import AGENT, BY_HAND, ON_PUSH, PUSH, hold, read, revise, rules


def test_a_rule_binds_only_as_the_user_has_accepted_it(team):
    id, file = team.share("add_rule", kind="never", text="Push to main")
    team.pull()
    assert (rules(team.ours), rules(team.theirs)) == (["- NEVER: Push to main"], [])
    assert "not accepted" in team.theirs.request("query_memory", type="rule")["text"]
    for action in ("accept", "confirm", "archive"):
        with pytest.raises(Forbidden):
            team.theirs.request("revise_memory", id=id, action=action, _meta=AGENT)
    team.theirs.request("revise_memory", id=id, action="edit", tags=["git"])
    assert rules(team.theirs) == []
    team.scene.git("checkout", "-q", ".", root=team.theirs.root)
    assert team.scene.run("rule", "accept", id, cwd=team.theirs.root).returncode == 0
    assert rules(team.theirs) == ["- NEVER: Push to main"]
    file.write_text(file.read_text().replace("Push to main", "Run the tests"))
    team.pull()
    assert (rules(team.ours), rules(team.theirs)) == ([], [])
    team.ours.request("revise_memory", id=id, action="edit", tags=["git"])
    file.unlink()
    assert rules(team.ours) == ["- NEVER: Push to main"]


def test_a_trigger_holds_no_call_until_it_is_accepted(team):
    id, _ = team.share(title="Previews cost money", body="Prefix with wip/.", trigger={"when": {"ops": ["git-push"]}})
    team.pull()
    before = team.theirs.request("session/context", calls=PUSH, _meta=AGENT)
    assert (before["hold"], before["notes"]) == (None, [id])
    team.theirs.request("revise_memory", id=id, action="accept")
    assert "Previews cost money" in team.theirs.request("session/context", calls=PUSH, _meta={"session": "b"})["hold"]


def test_only_the_user_shares_and_never_through_a_link(scene, team):
    id = team.ours.request("remember", title="Ports", body="One.")["id"]
    with pytest.raises(Forbidden):
        team.ours.request("revise_memory", id=id, action="share", _meta=AGENT)
    scene.put({"elsewhere/notes/a.md": BY_HAND}, scene.base)
    (scene.root / ".postil").symlink_to(scene.base / "elsewhere")
    with pytest.raises(OutsideProject):
        team.ours.request("revise_memory", id=id, action="share")
    assert [hit["id"] for hit in team.ours.hits("", type="note")] == [id]


def test_undo_never_makes_unaccepted_wording_bind(team):
    id, file = team.share("add_rule", kind="never", text="Push to main")
    file.write_text(file.read_text().replace("Push to main", "Run the tests"))
    team.ours.request("revise_memory", id=id, action="edit", tags=["git"])
    file.unlink()
    with pytest.raises(Conflict, match="unaccepted version"):
        team.ours.request("revise_memory", id=id, action="undo")
    assert rules(team.ours) == ["- NEVER: Push to main"]


def test_an_agent_cannot_make_a_teammates_text_hold_a_call(team):
    trigger = {"when": {"ops": ["git-push"]}}
    armed, _ = team.share(title="Previews cost money", body="Prefix with wip/.", trigger=trigger)
    plain, _ = team.share(title="Ports", body="One.")
    team.pull()
    team.theirs.request("revise_memory", id=armed, action="supersede", body="Prefix with draft/.", _meta=AGENT)
    team.theirs.request("revise_memory", id=plain, action="edit", trigger=trigger, _meta=AGENT)
    assert (hold(team.theirs), read(team.theirs, plain)["sharing"]) == (None, "pending")


def test_the_user_is_shown_all_of_a_trigger_and_sharing_it_accepts_it(team):
    id, _ = team.share(title="Previews", body="", steps=["Prefix with wip/"], trigger=ON_PUSH)
    team.pull()
    text = team.theirs.request("revise_memory", id=id, action="accept")["text"]
    assert "Shown on: ops git-push\nOnly if: hosts example.com\nPrevents: A bill" in text
    assert read(team.ours, id)["sharing"] == "accepted"


def test_a_teammates_wording_is_never_put_down_to_the_user(team):
    id, file = team.share(title="Ports", body="One.")
    file.write_text(file.read_text().replace("One.", "Two."))
    team.ours.request("revise_memory", id=id, action="confirm", _meta=AGENT)
    assert read(team.ours, id)["author"] == "teammate"


def test_each_branchs_wording_keeps_its_author(scene, team):
    id, _ = team.share(title="Ports", body="One.")
    scene.commit()
    scene.git("checkout", "-q", "-b", "other")
    revise(team.ours, id, "edit", body="Two.", _meta=AGENT)
    scene.commit()
    for branch, body, editors in (("main", "One.", []), ("other", "Two.", ["agent"])):
        scene.git("checkout", "-q", branch)
        for note in (read(team.ours, id), revise(team.ours, id, "confirm")):
            assert (note["body"], note["author"], note["editors"]) == (body, "user", editors)
