"""Following anchors where history is uncommitted, rewritten, cut short or absent, and the candidates offered then."""

import shutil

import pytest

from support.refactoring import (
    AUDIT,
    LOSE_OLD_COMMITS,
    MISSING,
    PING,
    RENAMED,
    TWIN,
    USER,
    Uncommitted,
    lines,
    loader,
    play,
)

SWAPPED = loader("audit") + AUDIT.replace("audit", "load_user")
SQUASH = ["checkout -q main", "merge -q --squash side", {}]


def clone_in_place(scene, *options):
    """Replace the project with a clone of it. Its remote stays within reach, so a fetch from it would show."""
    origin = scene.root.rename(scene.root.with_name("origin"))
    scene.git("config", "uploadpack.allowFilter", "true", root=origin)
    scene.git("clone", "-q", *options, origin.as_uri(), str(scene.root), root=origin)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([{}, {"b.py": TWIN}, {"a.py": PING}], MISSING),
        ([{"a.py": PING}, {"a.py": TWIN + PING}], MISSING),
        ([{"a.py": RENAMED + AUDIT + PING}, {"old.py": USER}], "changed a.py:1 fetch_user"),
        ([{"a.py": AUDIT + PING, "b.py": USER}, {"b.py": None, "c.py": RENAMED}], "changed c.py:1 fetch_user"),
        ([Uncommitted({"a.py": SWAPPED + PING})], MISSING),
        ([{}, {"a.py": SWAPPED + PING}], "current a.py:1 audit"),
    ],
)
def test_code_that_was_noted_before_it_was_committed(scene, code, steps, expected):
    scene.project({"a.py": PING})
    scene.put({"a.py": USER + AUDIT + PING})
    [anchor] = code.place("a.py:1")
    play(scene, steps)
    assert code.where(anchor) == expected


def test_a_twin_that_was_untracked_at_the_baseline_is_old_when_it_is_committed(scene, code):
    scene.project({"a.py": USER})
    scene.put({"b.py": TWIN})
    [anchor] = code.place("a.py:1")
    play(scene, [Uncommitted({"a.py": "\n" + USER}), "commit -qam shift", {"a.py": None}])
    assert code.where(anchor) == MISSING


@pytest.mark.parametrize("clean_up", [[], ["branch -qD side", *LOSE_OLD_COMMITS]])
@pytest.mark.parametrize(
    ("steps", "expected", "expected_file"),
    [
        ([*SQUASH, {"b.py": TWIN}, {"a.py": None}], MISSING, "missing a.py"),
        ([*SQUASH, {"old.py": USER}, {"a.py": None, "b.py": RENAMED}], "changed b.py:1 fetch_user", "current b.py"),
        ([{"a.py": None, "b.py": USER}, *SQUASH], "current b.py:1 load_user", "current b.py"),
        ([{"b.py": TWIN}, {"a.py": None}, *SQUASH], MISSING, "missing a.py"),
    ],
)
def test_a_squashed_branch(scene, code, monkeypatch, clean_up, steps, expected, expected_file):
    with monkeypatch.context() as earlier:  # A lost commit is known only by its time.
        earlier.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        scene.project({"x": ""})
        play(scene, ["checkout -qb side", {"a.py": USER}])
    symbol, file = code.place("a.py:1", "a.py")
    play(scene, [*steps, *clean_up])
    assert (code.where(symbol), code.where(file)) == (expected, expected_file)


def test_an_older_checkout_is_reached_backwards(scene, code):
    scene.project({"old.py": RENAMED})
    play(scene, [{"old.py": None, "a.py": USER}])
    symbol, file = code.place("a.py:1", "a.py")
    scene.git("checkout", "-q", "HEAD~")
    assert (code.where(symbol), code.where(file)) == ("changed old.py:1 fetch_user", "current old.py")


def test_a_move_on_main_reaches_a_note_from_a_branch(scene, code):
    scene.project({"a.py": USER})
    play(scene, ["checkout -qb side", {"x": ""}])
    symbol, file = code.place("a.py:1", "a.py")
    play(scene, ["checkout -q main", {"old.py": USER}, {"a.py": None, "b.py": RENAMED}, "merge -q --no-edit side"])
    assert (code.where(symbol), code.where(file)) == ("changed b.py:1 fetch_user", "current b.py")


def test_a_long_history_is_sampled(scene, code):
    scene.project({"a.py": USER})
    [anchor] = code.place("a.py:1")
    play(scene, [{"a.py": (USER if number < 23 else RENAMED) + lines(0, number)} for number in range(36)])
    assert code.where(anchor) == "changed a.py:1 fetch_user"


def test_a_shallow_clone_offers_what_it_cannot_follow_until_it_is_deepened(scene, code):
    scene.project({"a.py": USER, "gone.py": PING, "kept.py": AUDIT, "conf/a.cfg": lines(0, 9)})
    moved, file, folder, gone, kept = code.place("a.py:1", "a.py", "conf", "gone.py:1", "kept.py:1")
    play(scene, ["mv a.py z.py", {"gone.py": None}])
    play(scene, ["mv conf etc", {"kept.py": "def audit(db, key, limit=10):\n    return None\n"}])
    clone_in_place(scene, "--depth=1")
    assert [(code.locate(anchor).state, code.locate(anchor).candidates) for anchor in (moved, file, gone, kept)] == [
        ("unknown", ("z.py:1",)),
        ("unknown", ("z.py",)),
        ("missing", ()),
        ("changed", ()),
    ]
    assert (
        code.locate(moved).change == "this clone is too shallow to show where it went; it may now be z.py:1 load_user"
    )
    scene.git("fetch", "-q", "--unshallow")
    assert (code.where(moved), code.where(file)) == ("current z.py:1 load_user", "current z.py")
    assert code.where(folder) == "current etc"


def test_a_shallow_clone_follows_what_happens_within_it(scene, code):
    scene.project({"a.py": USER})
    symbol, file = code.place("a.py:1", "a.py")
    play(scene, [{"old.py": USER}, {"a.py": None, "b.py": RENAMED}])
    clone_in_place(scene, "--depth=2")
    assert (code.where(symbol), code.where(file)) == ("changed b.py:1 fetch_user", "current b.py")


@pytest.mark.parametrize(
    ("steps", "expected", "expected_file"),
    [
        ([{"a.py": None, "b.py": USER, "x.py": ""}], "current b.py:1 load_user", "current b.py"),
        ([{"a.py": None, "b.py": RENAMED}], "unknown a.py load_user", "current b.py"),
        ([{"a.py": None, "b.py": USER + PING}, {"b.py": USER}], "unknown a.py load_user", "unknown a.py"),
        ([{"b.py": TWIN}, {"a.py": None}], MISSING, "missing a.py"),
        ([{"a.py": AUDIT.replace("audit", "load_user")}], "changed a.py:1 load_user", "current a.py"),
    ],
)
def test_a_blobless_clone_fetches_nothing(scene, code, steps, expected, expected_file):
    scene.project({"a.py": USER, "x.py": PING})
    symbol, file = code.place("a.py:1", "a.py")
    play(scene, steps)
    clone_in_place(scene, "--filter=blob:none")
    objects = scene.git("count-objects", "-v")
    assert (code.where(symbol), code.where(file)) == (expected, expected_file)
    assert scene.git("count-objects", "-v") == objects


def test_without_git_only_a_plain_change_is_followed(scene, code):
    scene.put({"a.py": USER})
    [anchor] = code.place("a.py:1")
    code.check(anchor, {"a.py": loader("fetch_user")}, "current a.py:1 fetch_user")
    code.check(anchor, {"a.py": TWIN}, MISSING)
    code.check(anchor, {"a.py": RENAMED, "a_old.py": USER}, MISSING)
    assert code.locate(anchor).candidates == ("a_old.py:1", "a.py:1")
    code.check(anchor, {"a.py": None}, "current a_old.py:1 load_user")


def test_a_copy_of_the_files_without_their_history_takes_no_old_twin(scene, code):
    scene.project({"a.py": USER, "old.py": USER})
    [anchor] = code.place("a.py:1")
    shutil.rmtree(scene.root / ".git")
    code.check(anchor, {"a.py": None}, "unknown a.py load_user")


def test_candidates_reach_the_agent_the_check_and_the_panel(scene):
    client = scene.local({"a.py": USER})
    id = client.request("remember", title="Filter by tenant", body="Always.", files=["a.py:1"])["id"]
    play(scene, [{"b.py": TWIN}, {"a.py": None}])
    read = client.request("read_memory", ref=id)
    assert "(CODE NOT FOUND: it may now be b.py:1 load_order)" in read["text"]
    assert list(read["note"]["anchors"][0]["candidates"]) == ["b.py:1"]
    assert "`load_user` is missing (it may now be b.py:1 load_order)" in scene.run("check").stdout
    assert list(client.request("panel/note", id=id)["note"]["anchors"][0]["candidates"]) == ["b.py:1"]


def test_code_is_followed_out_of_a_sparse_checkout(scene, code):
    scene.project({"in/a.py": USER, "out/b.py": PING})
    anchors = code.place("in/a.py:1", "in/a.py")
    play(scene, ["mv in/a.py out/a.py", {"in/c.py": ""}, "sparse-checkout set in"])
    assert list(map(code.where, anchors)) == ["current out/a.py:1 load_user", "current out/a.py"]
