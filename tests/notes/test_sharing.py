import base64
import re
from contextlib import contextmanager

import msgspec
import pytest
import yaml

from postil.protocol.errors import Conflict, Forbidden, OutsideProject, StorageFailed
from postil.store.database import Database
from support.scene import TARIFF

AGENT = {"session": "a"}
PUSH = [{"tool": "bash", "command": "git push", "pending": True}]


class Team:
    """Two clones, with a notes store each."""

    def __init__(self, scene):
        self.scene = scene
        self.ours = scene.local({"a.py": TARIFF})
        scene.git("clone", "-q", ".", "../clone")
        self.theirs = scene.local(root=scene.base / "clone")

    def share(self, method="remember", **params):
        id = self.ours.request(method, **params)["id"]
        self.ours.request("revise_memory", id=id, action="share")
        return id, self.scene.root / ".postil" / "notes" / f"{id}.md"

    def pull(self):
        self.scene.commit()
        self.scene.git("pull", "-q", "--no-rebase", "--no-edit", root=self.theirs.root)


@pytest.fixture
def team(scene):
    return Team(scene)


def read(client, id):
    return client.request("read_memory", ref=id)["note"]


def rules(client):
    return re.findall(r"(?m)^- (?:MUST|NEVER): .*", client.request("session/context", _meta=AGENT)["system"])


def test_a_teammate_gets_the_whole_note_and_it_follows_a_rename(scene, team):
    fields = {
        "title": "Tariffs are in cents", "body": "Never floats.\n\n---\n<<<<<<< quoted\n金额以分为单位。",
        "kind": "decision", "tags": ["no", "1.10"], "steps": ["First: round"], "priority": 2, "confidence": 0.5,
        "evidence": {"attempts": [{"action": "Rounding last", "outcome": "failed"}]},
    }  # fmt: skip
    id, file = team.share(**fields, files=["a.py:2"])
    assert file.read_text(encoding="utf-8").startswith(f"---\npostil: 1\nid: {id}\nkind: decision\n")
    scene.commit()
    scene.put({"a.py": None, "b/c.py": "\n" + TARIFF.replace("compute_tariff", "price_for")})
    team.pull()
    note = read(team.theirs, id)
    assert {name: note[name] for name in fields} == fields
    assert (note["author"], read(team.ours, id)["author"]) == ("teammate", "user")
    assert [note["anchors"][0][key] for key in ("path", "line", "symbol", "state")] == [
        "b/c.py",
        2,
        "price_for",
        "current",
    ]
    team.theirs.request("index_path", path=".")
    assert [hit["type"] for hit in team.theirs.hits("never cents")] == ["note"]
    assert team.theirs.request("session/context", calls=[{"tool": "edit", "path": "b/c.py"}], _meta=AGENT)["notes"] == [
        id
    ]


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


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (lambda text: text.replace("One.", "<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> other"), "conflict markers"),
        (lambda text: text.replace("kind: lesson", "kind: [lesson"), "not YAML"),
        (lambda text: text.replace("kind: lesson", "kind: poem"), "`kind`"),
        (lambda text: text.replace("kind: lesson", "tags: &a [x]\nrelated: *a"), "aliases"),
        (lambda text: text.replace("postil: 1", "postil: 2"), "upgrade"),
        (lambda text: text.replace("kind: lesson", "tags: [a]\nTags: [b]"), "`Tags` twice"),
        (lambda text: text.replace("kind: lesson", "anchors:\n- {path: a.py, why: cents}"), "`why`"),
        (lambda text: text[4:], "front matter"),
        (lambda text: text + "postgres://app:" + "x7Rq2LmV9t" + "@db/app", "looks like"),
    ],
)
def test_a_broken_file_is_reported_and_left_untouched(team, damage, named):
    id, file = team.share(title="Ports", body="One.")
    file.write_text(broken := damage(file.read_text()))
    text = team.ours.request("query_memory", type="note")["text"]
    assert (f"{id}.md is left out" in text, named in text, "x7Rq2" in text) == (True, True, False)
    team.ours.request("revise_memory", id=id, action="edit", body="Mine.")
    with pytest.raises(Conflict, match="left as it is"):
        team.ours.request("revise_memory", id=id, action="share")
    assert file.read_text() == broken


BY_HAND = "---\nkind: procedure\ntags:\n- money\nanchors:\n- path: a.py\n  symbol: compute_tariff\n---\n"
BY_HAND += "\n# Cents\n\nNever floats.\n"


@pytest.mark.parametrize(
    "saved",
    [
        BY_HAND.encode(),
        BY_HAND.replace("\n", "\r\n").encode("utf-8-sig"),
        BY_HAND.encode("utf-16"),
        BY_HAND.replace("kind: procedure", "Kind: Procedure").replace("tags:\n- money", "TAGS: money").encode(),
        BY_HAND.replace("- money", "* money").replace("- path", "+ path").encode(),
        ("\n" + BY_HAND.replace("# Cents", "Cents\n=====").replace("---\n", "--- \n")).encode(),
    ],
)
def test_a_note_written_by_hand_reads_the_same_however_it_was_saved(scene, saved):
    (hit,) = scene.local({"a.py": TARIFF, ".postil/notes/Cents.MD": saved}).hits("never cents")
    assert (hit["title"], hit["body"], hit["kind"], hit["tags"]) == ("Cents", "Never floats.", "procedure", ["money"])
    assert (hit["anchors"][0]["line"], hit["anchors"][0]["state"]) == (1, "current")


def test_only_the_user_shares_and_never_through_a_link(scene, team):
    id = team.ours.request("remember", title="Ports", body="One.")["id"]
    with pytest.raises(Forbidden):
        team.ours.request("revise_memory", id=id, action="share", _meta=AGENT)
    scene.put({"elsewhere/notes/a.md": BY_HAND}, scene.base)
    (scene.root / ".postil").symlink_to(scene.base / "elsewhere")
    with pytest.raises(OutsideProject):
        team.ours.request("revise_memory", id=id, action="share")
    assert [hit["id"] for hit in team.ours.hits("", type="note")] == [id]


ON_PUSH = {"when": {"ops": ["git-push"]}, "guard": {"hosts": ["example.com"]}, "prevents": "A bill"}


def hold(client):
    return client.request("session/context", calls=PUSH, _meta={"session": "b"})["hold"]


def test_undo_never_makes_unaccepted_wording_bind(team):
    id, file = team.share("add_rule", kind="never", text="Push to main")
    file.write_text(file.read_text().replace("Push to main", "Run the tests"))
    team.ours.request("revise_memory", id=id, action="edit", tags=["git"])
    file.unlink()
    with pytest.raises(Conflict, match="awaited acceptance"):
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


def test_a_teammates_wording_is_never_put_down_to_the_user(team):
    id, file = team.share(title="Ports", body="One.")
    file.write_text(file.read_text().replace("One.", "Two."))
    team.ours.request("revise_memory", id=id, action="confirm", _meta=AGENT)
    assert read(team.ours, id)["author"] == "teammate"


@pytest.mark.parametrize(
    "prose", ["word " * 150 + "end", "# Format\n\nIt ends in `<!-- postil-baselines: ` and so on."]
)
def test_rewriting_a_file_keeps_its_text_and_line_ends(scene, prose):
    client = scene.local({".postil/notes/a.md": f"---\nid: n-a\n---\n{prose}\n".replace("\n", "\r\n")})
    note = client.request("revise_memory", id="n-a", action="edit", tags=["x"])["note"]
    client.request("revise_memory", id="n-a", action="edit", tags=["y"], revision=note["revision"])
    data = (scene.root / ".postil/notes/a.md").read_bytes()
    assert data.endswith(f"{prose}\n".replace("\n", "\r\n").encode())
    assert b"1970" not in data


def test_a_note_that_would_not_read_back_is_not_shared(scene, team):
    with pytest.raises(Conflict, match="would be left out"):
        team.share(title="Ports", body="One.", steps=["step " * 2000] * 110)  # Over 1 MB.
    assert not (scene.root / ".postil").exists()


def test_private_limits_and_scopes_leave_the_teams_files_alone(scene, team):
    scene.configure("[notes]\nmax_active = 1\n")
    _, file = team.share(title="Ports", body="One.")
    text = file.read_text()
    team.ours.request("remember", title="Zones", body="Two.")
    saved = team.ours.request("remember", title="Ports", body="One.", scope="global")
    assert (saved["action"], file.read_text()) == ("created", text)


@pytest.mark.parametrize(
    ("typed", "path", "state"),
    [("./a.py", "a.py", "current"), (".\\a.py:2", "a.py", "current"), ("../clone/a.py", "../clone/a.py", "missing")],
)
def test_a_typed_path_is_tidied_and_never_followed_out_of_the_project(scene, team, typed, path, state):
    scene.put({".postil/notes/a.md": f"---\nid: n-a\nanchors:\n- {typed}\n---\n# Cents\n"})
    assert [(anchor["path"], anchor["state"]) for anchor in read(team.ours, "n-a")["anchors"]] == [(path, state)]


@pytest.mark.parametrize(
    "damage",
    [lambda baseline: baseline.update(line=-5), lambda baseline: baseline["fingerprint"].update(body_hashes=[])],
)
def test_an_unsound_baseline_leaves_the_anchor_to_be_found_by_name(scene, team, damage):
    id, file = team.share(title="Cents", body="One.", files=["a.py:1"])
    encoded = file.read_text().split()[-2]
    anchors = msgspec.msgpack.decode(base64.b64decode(encoded))
    damage(anchors[0]["baseline"])
    file.write_text(file.read_text().replace(encoded, base64.b64encode(msgspec.msgpack.encode(anchors)).decode()))
    for line in (1, 2):
        assert read(team.ours, id)["anchors"][0]["line"] == line
        scene.put({"a.py": "\n" + TARIFF})


def revise(client, id, action, **fields):
    return client.request("revise_memory", id=id, action=action, **fields)["note"]


def retype(file, old, new):
    file.write_text(file.read_text().replace(old, new))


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


def test_other_tools_keys_keep_their_types(team):
    id, file = team.share(title="Ports", body="One.")
    theirs = "Draft: true\nweight: 3\nsince: 2024-05-01\nzip: '01'\nowner:\nseen: {by: [a, 2]}\nwhy: |\n  a\n  b\n"
    retype(file, "kind:", theirs + "kind:")
    revise(team.ours, id, "edit", body="Two.")
    assert yaml.safe_load(file.read_text().split("---")[1]).items() >= yaml.safe_load(theirs).items()


def test_comments_stay_with_their_keys(team):
    id, file = team.share(title="Ports", body="One.")
    typed = (
        "# Ask 小组 first.\ntags:\n  - 'a # b' # Äußerst\n  # - off\nwhy: | # Short.\n  # Text.\npriority: 0 # Low.\n"
    )
    retype(file, "kind:", typed + "kind:")
    for body in ("Two.", "Three."):
        revise(team.ours, id, "edit", body=body)
        front = file.read_text().split("---")[1]
        assert "# Ask 小组 first.\n# Äußerst\n# - off\ntags:\n- 'a # b'\n" in front
        assert front.endswith("# Short.\nwhy: |\n  # Text.\n# Low.\n")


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


def test_no_file_that_was_meant_as_a_note_is_passed_over_in_silence(scene, team):
    id = team.ours.request("remember", title="Ports", body="One.")["id"]
    files = {"taken.md": f"---\nid: {id}\n---\n# Theirs\n", "billing/a.md": BY_HAND, "images/a.png": "", ".#a.md": ""}
    scene.put(files, scene.root / ".postil/notes")
    problems = team.ours.request("panel/overview")["problems"]
    assert sorted(problems) == [".postil/notes/billing", ".postil/notes/taken.md"]
    assert "never shared" in scene.run("doctor").stdout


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
