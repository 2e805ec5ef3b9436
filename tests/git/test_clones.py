"""Shallow, partial, sparse and reftable clones. Each remote is a local folder."""

import pytest

from postil.memory.workspace.git import Git
from support.scene import TARIFF
from support.stale import FINDING, RENAMED, commit_stale_readme


def clone(scene, *options):
    """Clone the project and go on in the clone. Return a file that exists once the remote has been contacted."""
    scene.git("config", "uploadpack.allowFilter", "true")
    scene.git("clone", "-q", *options, scene.root.as_uri(), scene.base / "clone")
    scene.root, contacted = scene.base / "clone", scene.base / "contacted"
    scene.git("config", "remote.origin.uploadpack", f"touch '{contacted}'; git-upload-pack")
    return contacted


def test_a_clone_of_one_commit_does_not_pass_until_there_is_something_to_compare(scene):
    commit_stale_readme(scene)
    clone(scene, "--depth=1")
    for arguments in ([], ["--since", "HEAD~1"]):
        done = scene.run("check", *arguments)
        assert (done.returncode, "shallow" in done.stderr, "Clean" in done.stderr) == (2, True, False)
    assert scene.run("check", "--since", "HEAD").returncode == 0
    scene.git("fetch", "-q", "--deepen=1")
    assert scene.run("check").stdout == FINDING


def test_a_clone_of_one_commit_still_checks_notes(scene):
    commit_stale_readme(scene)
    clone(scene, "--depth=1")
    scene.run("note", "add", "Round last", "Always.", "--file", "README.md")
    done = scene.run("check")
    assert (done.returncode, "shallow" in done.stderr) == (0, True)


def test_a_shallow_clone_does_not_pass_a_note_whose_code_has_gone(scene):
    body = "(x):\n    total = sum(line.price * line.count for line in x)\n    return round(total * RATE, 2)\n"
    scene.project({"a.py": f"def vat{body}"})
    id = scene.local().request("remember", title="Round last", body="Always.", files=["a.py:1"])["id"]
    scene.run("share", id)
    scene.put({"a.py": "", "b.py": f"def tax{body}"})
    scene.commit()
    clone(scene, "--depth=1")
    done = scene.run("check")
    assert (done.returncode, "Clean" in done.stderr, f"{id} was not checked" in done.stderr) == (2, False, True)


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_is_never_fetched_into_and_does_not_pass(scene, any_git, kind):
    commit_stale_readme(scene)
    contacted = clone(scene, f"--filter={kind}")
    scene.git("config", "protocol.file.allow", "always")
    for arguments in ([], ["--since", "HEAD~1"]):
        done = scene.run("check", *arguments)
        assert (done.returncode, "git fetch --refetch --no-filter" in done.stderr) == (2, True)
    assert scene.run("check", "--since", "HEAD").returncode == 0
    assert not Git(str(scene.root)).has_commit("1" * 40)
    assert not contacted.exists()
    scene.git("fetch", "-q", "--refetch", "--no-filter")
    assert scene.run("check").stdout == FINDING


def test_a_blobless_clone_is_checked_as_far_as_it_can_be(scene, any_git):
    scene.project({"shop.py": "#\n" + TARIFF, "tax.py": "RATE = 1\n", "README.md": "`compute_tariff` `tax.py`\n"})
    scene.put({"shop.py": TARIFF, "tax.py": None, "vat.py": "RATE = 1\n"})
    scene.commit()
    contacted = clone(scene, "--filter=blob:none")
    scene.put({"shop.py": RENAMED})
    scene.commit()
    assert scene.run("check").stdout == FINDING + "README.md:1: `tax.py` is now `vat.py`\n"
    assert not contacted.exists()


def add_notes(scene):
    client = scene.local()
    client.request("remember", title="Tariffs round", body="To whole cents.", symbols=["compute_tariff"])
    client.request("remember", title="Flat layout", body="No packages here.", files=["src", "src/shop.py"])


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_what_is_outside_a_sparse_checkout_is_not_gone(scene, any_git, index):
    scene.project({"lib/old.py": TARIFF, "lib/b.py": "x = 1\n", "README.md": "`compute_tariff` is in `src/shop.py`.\n"})
    scene.put({"lib/old.py": None, "src/shop.py": "import math\n" * 20 + TARIFF})
    scene.commit()
    add_notes(scene)
    scene.git("sparse-checkout", "set", index, "lib")
    done = scene.run("check")
    assert (done.returncode, done.stderr) == (0, "postil: Clean: no stale notes or documents were found.\n")


def test_drift_outside_a_sparse_checkout_is_found(scene, any_git):
    scene.project({"src/shop.py": TARIFF, "lib/b.py": "x = 1\n", "docs/guide.md": "Call `compute_tariff`.\n"})
    add_notes(scene)
    scene.put({"src/shop.py": RENAMED.replace("20", "25")})
    scene.commit()
    whole = scene.run("check").stdout
    scene.git("sparse-checkout", "set", "lib")
    done = scene.run("check", "--fix")
    assert (done.stdout, whole.count("\n")) == (whole, 2)
    assert "docs/guide.md was not fixed: it is outside the sparse checkout" in done.stderr


def test_a_sparse_and_blobless_clone_says_what_it_could_not_check(scene, any_git):
    scene.project({"src/shop.py": TARIFF, "b.py": "x = 1\n", "docs/guide.md": "Call `compute_tariff`.\n"})
    contacted = clone(scene, "--filter=blob:none", "--sparse")
    done = scene.run("check")
    assert (done.returncode, "1 document outside the sparse checkout" in done.stderr) == (0, True)
    assert not contacted.exists()


@pytest.mark.parametrize("is_worktree", [False, True])
@pytest.mark.parametrize("refs", ["files", "reftable"])
def test_branches_and_commits_are_seen_however_refs_are_kept(scene, new_git, monkeypatch, refs, is_worktree):
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", refs)
    commit_stale_readme(scene)
    assert scene.git("rev-parse", "--show-ref-format").strip() == refs
    if is_worktree:
        scene.git("worktree", "add", "-q", scene.base / "linked")
        scene.root = scene.base / "linked"
    git = Git(str(scene.root))
    stamp, mark = git.head_stamp(), git.reflog_size()
    assert (git.head_stamp(), git.commits_logged_after(mark)) == (stamp, [])
    scene.git("checkout", "-q", "-b", "feature/tax")
    assert (git.branch(), git.head_stamp() != stamp) == ("feature/tax", True)
    ids = []
    for options in (["-m", "Add tax"], ["--amend", "-m", "Add VAT"]):
        stamp = git.head_stamp()
        scene.git("commit", "-q", "--allow-empty", *options)
        ids.append(scene.git("rev-parse", "HEAD").strip())
        assert git.head_stamp() != stamp
    scene.git("checkout", "-q", "--detach")
    assert git.commits_logged_after(mark) == [(ids[0], "Add tax", ""), (ids[1], "Add VAT", ids[0])]
    assert (git.branch(), git.failure, scene.run("check").stdout) == (None, None, FINDING)
