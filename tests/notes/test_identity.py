import json
import shutil

import pytest


def titles(scene, root):
    return [hit["title"] for hit in scene.local(root=root).hits("", type="note")]


def save(scene, root):
    scene.local(root=root).request("remember", title="Tides are metric", body="Never feet.")


@pytest.fixture
def loose(scene):
    """A project with a note and without git."""
    scene.put({"package.json": "{}"})
    save(scene, scene.root)


def test_subfolders_and_worktrees_share_notes(scene):
    scene.project({"src/a.py": ""})
    scene.git("worktree", "add", "-q", "../tree")
    save(scene, scene.base / "tree")
    shutil.rmtree(scene.base / "tree")
    assert titles(scene, scene.root / "src") == ["Tides are metric"]
    assert scene.git("status", "--porcelain", "--ignored") == ""


def test_notes_survive_a_later_git_init_and_then_a_move(scene, loose):
    scene.project()
    assert titles(scene, scene.root) == ["Tides are metric"]
    scene.root.rename(scene.base / "moved")
    scene.put({"package.json": "{}"})
    assert (titles(scene, scene.base / "moved"), titles(scene, scene.root)) == (["Tides are metric"], [])


def test_relink_mends_a_move_without_git(scene, loose):
    moved = scene.root.rename(scene.base / "moved")
    assert titles(scene, moved) == []
    assert list(json.loads(scene.run("relink", "--json", cwd=moved).stdout)["stores"].values()) == [str(scene.root)]
    assert scene.run("relink", str(scene.root), cwd=moved).returncode == 0
    assert titles(scene, moved) == ["Tides are metric"]


def test_a_new_clone_in_the_old_place_is_told_of_the_old_notes(scene):
    save(scene, scene.project())
    shutil.rmtree(scene.root)
    running = scene.local({})
    assert running.hits("", type="note") == []
    assert "postil relink ." in scene.run("doctor").stdout
    scene.run("relink", ".")
    assert [hit["title"] for hit in running.hits("", type="note")] == ["Tides are metric"]


def test_the_old_notes_can_still_be_found_after_a_new_clone_has_written_its_own(scene):
    save(scene, scene.project())
    old = (scene.root / ".git/postil-id").read_text()
    shutil.rmtree(scene.root)
    scene.local({}).request("remember", title="Since the clone", body="New.")
    new = (scene.root / ".git/postil-id").read_text()
    assert "`postil relink` lists them" in scene.run("doctor").stdout
    error_text = scene.run("relink", ".").stderr
    assert (old in error_text, f"{new} (in use)" in error_text) == (True, True)
    scene.run("relink", old)
    assert titles(scene, scene.root) == ["Tides are metric"]


def test_a_copy_can_be_given_notes_of_its_own(scene):
    save(scene, scene.project())
    copy = shutil.copytree(scene.root, scene.base / "copy")
    scene.run("relink", "--fresh", cwd=copy)
    assert (titles(scene, copy), titles(scene, scene.root)) == ([], ["Tides are metric"])
