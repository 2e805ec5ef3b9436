import json
import os
import re
import shutil
import stat

import pytest

from support.agent import Agent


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
    assert "postil relink " in scene.run("doctor").stdout
    scene.run("relink", ".")
    assert [hit["title"] for hit in running.hits("", type="note")] == ["Tides are metric"]


def test_the_old_notes_can_still_be_found_after_a_new_clone_has_written_its_own(scene):
    save(scene, scene.project())
    old = (scene.root / ".git/postil-id").read_text()
    shutil.rmtree(scene.root)
    scene.local({}).request("remember", title="Since the clone", body="New.")
    new = (scene.root / ".git/postil-id").read_text()
    assert f"`postil relink {old} --merge`" in scene.run("doctor").stdout
    error_text = scene.run("relink", ".").stderr
    assert (old in error_text, f"{new} (in use)" in error_text) == (True, True)
    scene.run("relink", old)
    assert titles(scene, scene.root) == ["Tides are metric"]


def test_a_copy_can_be_given_notes_of_its_own(scene):
    save(scene, scene.project())
    copy = shutil.copytree(scene.root, scene.base / "copy")
    scene.run("relink", "--fresh", cwd=copy)
    assert (titles(scene, copy), titles(scene, scene.root)) == ([], ["Tides are metric"])


def follow_doctors_advice(scene, root):
    (advice,) = re.findall(r"`postil (relink \w[^`]*)`", scene.run("doctor", cwd=root).stdout)
    assert scene.run(*advice.split(), cwd=root).returncode == 0
    assert "no longer linked" not in scene.run("doctor", cwd=root).stdout
    return advice.split()


def test_doctors_advice_outlasts_a_session_in_the_new_clone(scene):
    save(scene, scene.project())
    shutil.rmtree(scene.root)
    Agent(scene.local({})).step("hello")
    assert "--merge" not in follow_doctors_advice(scene, scene.root)
    assert titles(scene, scene.root) == ["Tides are metric"]


@pytest.mark.parametrize("merges_the_later", [False, True])
def test_merging_keeps_both_versions_of_a_note(scene, merges_the_later):
    id = scene.local({}).request("remember", title="Tides", body="First.")["id"]
    scene.run("export", "memory.json")
    scene.run("note", "edit", id, "--body", "Earlier.")
    stores = [(scene.root / ".git/postil-id").read_text()]
    scene.run("relink", "--fresh")
    scene.run("import", "memory.json")
    scene.run("note", "edit", id, "--body", "Later.")
    stores.append((scene.root / ".git/postil-id").read_text())
    scene.run("relink", stores[not merges_the_later])
    for _ in range(2):
        scene.run("relink", stores[merges_the_later], "--merge")
    assert "Later." in scene.run("note", "show", id).stdout
    assert scene.run("note", "history", id).stdout.count("Earlier.") == 1


def test_merging_keeps_what_both_clones_wrote(scene):
    for word in ("Old", "New"):
        shutil.rmtree(scene.root, ignore_errors=True)
        client = scene.local({})
        client.request("remember", title=word, body=f"{word} text.")
        client.request("edit_memory_page", command="create", path="a.md", file_text=word)
        Agent(client, word).todos(word)
    scene.run(*follow_doctors_advice(scene, scene.root))  # A second time adds nothing.
    export = json.loads(scene.run("export").stdout)
    for table, field in (("notes", "title"), ("tasks", "title"), ("pages", "text")):
        assert sorted(row[field] for row in export[table]) == ["New", "Old"]
    assert len(client.request("read_memory", ref="Old", history=True)["history"]) == 1


def test_choosing_the_store_in_use_ends_doctors_warning(scene):
    save(scene, scene.project())
    shutil.rmtree(scene.root)
    save(scene, scene.project())
    scene.run("relink", (scene.root / ".git/postil-id").read_text())
    assert "no longer linked" not in scene.run("doctor").stdout


@pytest.mark.parametrize("is_place_known", [True, False])
def test_notes_written_while_a_worktrees_repository_is_out_of_reach_are_not_stranded(scene, is_place_known):
    save(scene, scene.project())
    if not is_place_known:  # As the first release left it.
        next(scene.home.glob("projects/*/place")).unlink()
    scene.git("worktree", "add", "-q", "../tree")
    scene.root.rename(scene.base / "away")
    scene.local(root=scene.base / "tree").request("remember", title="Meanwhile", body="In a container.")
    assert ("Tides are metric" in titles(scene, scene.base / "tree")) == is_place_known
    (scene.base / "away").rename(scene.root)
    if not is_place_known:
        follow_doctors_advice(scene, scene.root)
    assert titles(scene, scene.root) == titles(scene, scene.base / "tree") == ["Meanwhile", "Tides are metric"]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")
@pytest.mark.parametrize("mode", [0o644, 0o660])
def test_the_id_is_as_readable_as_the_repository(scene, mode):
    (scene.project() / ".git/HEAD").chmod(mode)
    file = scene.root / ".git/postil-id"
    save(scene, scene.root)
    assert stat.S_IMODE(file.stat().st_mode) == mode
    file.chmod(0o600)  # As the first release left it.
    next(scene.home.glob("projects/*/place")).unlink()
    save(scene, scene.root)
    assert stat.S_IMODE(file.stat().st_mode) == mode


def test_an_account_that_cannot_read_the_id_has_notes_and_keeps_them_once_it_can(scene, monkeypatch):
    scene.project()
    scene.put({".git/postil-id": "0123456789abcdef"})
    with monkeypatch.context() as patch:  # Modes do not stop root, who may be running this.
        access = os.access
        patch.setattr(os, "access", lambda path, mode: not str(path).endswith("postil-id") and access(path, mode))
        save(scene, scene.root)
    assert not (scene.home / "projects/0123456789abcdef").exists()
    assert titles(scene, scene.root) == ["Tides are metric"]
