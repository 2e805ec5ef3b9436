"""A shared note's file: what it carries, and how it is read and rewritten."""

import base64

import msgspec
import pytest

from postil.protocol.errors import Conflict
from support.scene import TARIFF
from support.sharing import AGENT, BY_HAND, read, retype, revise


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


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (lambda text: text.replace("One.", "<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> other"), "conflict markers"),
        (lambda text: text.replace("kind: lesson", "kind: [lesson"), "not YAML"),
        (lambda text: text.replace("kind: lesson", "kind: poem"), "`kind`"),
        (lambda text: text.replace("kind: lesson", "tags: &a [x]\nrelated: *a"), "aliases"),
        (lambda text: text.replace("kind: lesson", "own: " + "[" * 10 + "]" * 10), "deep nesting"),
        (lambda text: text.replace("kind: lesson", 'tags: "\\ud800"'), "not YAML"),
        (lambda text: text.replace("postil: 1", "postil: 99"), "upgrade"),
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


@pytest.mark.parametrize("comment", ["", "# A comment.\n"])
def test_other_tools_keys_keep_their_spelling(team, comment):
    id, file = team.share(title="Ports", body="One.")
    theirs = "Draft: true\nweight: 3\nsince: 2024-05-01\nzip: '01'\nowner:\nseen: {by: [a, 2]}\nwhy: |\n  a\n  b\n"
    theirs += "live: on\nnorway: 'no'\nmode: 0755\nversion: 1.10\n"
    retype(file, "kind:", theirs + comment + "kind:")
    revise(team.ours, id, "edit", body="Two.")
    assert theirs in file.read_text()


@pytest.mark.parametrize(
    "tag", ["no", "on", "010", "0o7", "1.10", "1e3", "1:30", "2024-05-01", "null", "a.py:2", "why?"]
)
def test_a_value_is_read_as_the_text_that_was_typed(scene, tag):
    client = scene.local({".postil/notes/a.md": f"---\nid: n-a\ntags: [{tag}]\n---\n# Cents\n"}, index=False)
    assert read(client, "n-a")["tags"] == [tag]
    assert revise(client, "n-a", "edit", body="Two.")["tags"] == [tag]


def test_text_that_yaml_1_1_would_convert_is_written_in_quotes(team):
    _, file = team.share(title="Ports", body="One.", tags=["no", "on", "010", "1:30", "2024-05-01"])
    assert "tags:\n- 'no'\n- 'on'\n- '010'\n- '1:30'\n- '2024-05-01'\n" in file.read_text()


def test_comments_stay_with_their_keys(team):
    id, file = team.share(title="Ports", body="One.")
    typed = (
        "# Ask 小组 first.\ntags:\n  - 'a # b' # Äußerst\n  # - off\nwhy: | # Short.\n  # Text.\npriority: 0 # Low.\n"
    )
    retype(file, "kind:", typed + "kind:")
    for body in ("Two.", "Three."):
        revise(team.ours, id, "edit", body=body)
        front = file.read_text().split("---")[1]
        assert "# Ask 小组 first.\ntags:\n- 'a # b'   # Äußerst\n  # - off\nwhy: | # Short.\n  # Text.\n" in front
        assert front.endswith("\n# Low.\n")  # Its key held the default, and is gone.


def test_comments_outlive_the_values_that_they_stand_by(scene):
    typed = "id: n-a\ntags:\n- a # First.\n# Above.\npriority: 1 # Beside.\nseen: [a, # Within.\n  b]\n"
    client = scene.local({".postil/notes/a.md": f"---\n{typed}---\n# Cents\n"}, index=False)
    revise(client, "n-a", "edit", tags=["a", "b"], priority=2)
    front = (scene.root / ".postil/notes/a.md").read_text().split("---")[1]
    assert front.startswith("\nid: n-a\ntags:\n- a\n- b\n# Above.\npriority: 2 # Beside.\nseen: [a, b]\n")
    assert front.endswith("\n# First.\n# Within.\n")


def test_no_file_that_was_meant_as_a_note_is_passed_over_in_silence(scene, team):
    id = team.ours.request("remember", title="Ports", body="One.")["id"]
    files = {"taken.md": f"---\nid: {id}\n---\n# Theirs\n", "billing/a.md": BY_HAND, "images/a.png": "", ".#a.md": ""}
    scene.put(files, scene.root / ".postil/notes")
    problems = team.ours.request("panel/overview")["problems"]
    assert sorted(problems) == [".postil/notes/billing", ".postil/notes/taken.md"]
    assert "never shared" in scene.run("doctor").stdout


def test_a_teammate_follows_shared_lines_and_keys(team):
    team.scene.put({"a.css": "a {\n  top: 0;\n}\nb {\n  top: 0;\n}\n", "app.yml": "token:\n  expiry: 30\n"})
    id, _ = team.share(title="Keep them in step", body="All three.", files=["a.css:2", "a.css:5", "app.yml:2"])
    team.scene.put({"a.css": "b {\n  top: 0;\n}\na {\n  top: 1px;\n}\n", "app.yml": "token:\n  expiry: 60\n"})
    team.pull()
    anchors = team.theirs.request("read_memory", ref=id)["note"]["anchors"]
    assert [(anchor["line"], anchor["state"], anchor["change"]) for anchor in anchors] == [
        (5, "changed", "was `top: 0;`, is now `top: 1px;`"),
        (2, "current", None),
        (2, "changed", "was `expiry: 30`, is now `expiry: 60`"),
    ]


def test_a_note_shared_after_a_move_names_the_new_place(scene, team):
    id = team.ours.request("remember", title="Cents", body="Never floats.", symbols=["compute_tariff"])["id"]
    scene.put({"a.py": None, "b.py": TARIFF.replace("compute_tariff", "price_for")})
    scene.commit()
    team.ours.request("revise_memory", id=id, action="share")
    assert "- path: b.py\n  symbol: price_for\n" in (scene.root / f".postil/notes/{id}.md").read_text()
    assert scene.run("check").returncode == 0
    scene.git("checkout", "-q", "HEAD~1")
    assert [read(team.ours, id)["anchors"][0][key] for key in ("path", "state")] == ["a.py", "current"]


@pytest.mark.parametrize("is_staged", [False, True])
def test_a_note_shared_during_a_move_survives_when_that_is_discarded(scene, team, is_staged):
    id = team.ours.request("remember", title="Cents", body="Never floats.", symbols=["compute_tariff"])["id"]
    scene.put({"a.py": None, "b.py": TARIFF})
    if is_staged:
        scene.git("add", "-A")
    team.ours.request("revise_memory", id=id, action="share")
    scene.put({"a.py": TARIFF, "b.py": None})
    assert [read(team.ours, id)["anchors"][0][key] for key in ("path", "state")] == ["a.py", "current"]


def test_sharing_does_not_confirm_a_note_whose_code_has_changed(scene, team):
    id = team.ours.request("remember", title="Cents", body="Never floats.", symbols=["compute_tariff"])["id"]
    scene.put({"a.py": TARIFF.replace("> 20", ">= 25")})
    shared = team.ours.request("revise_memory", id=id, action="share")
    assert shared["note"]["anchors"][0]["state"] == "changed"
