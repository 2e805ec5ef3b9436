"""Where a check stops, and that it says so."""

import subprocess

import pytest

from postil.memory.features.drift import commit_diffs
from support.scene import TARIFF

MENTION = "Call `compute_tariff`.\n"


def commit_rename(scene, document=MENTION):
    scene.project({"shop.py": TARIFF, "README.md": document})
    scene.put({"shop.py": TARIFF.replace("compute_tariff", "price_parcel")})
    scene.commit()


def add_commits(scene, count):
    """Make many commits in one git process, since a thousand processes would be slow."""
    commit = "commit refs/heads/main\ncommitter test <test@example.com> 1 +0000\ndata 0\n{}M 644 inline n.py\n"
    script = "".join(
        commit.format("" if n else "from refs/heads/main^0\n") + f"data <<END\nx = {n}\nEND\n" for n in range(count)
    )
    subprocess.run(["git", "fast-import", "--quiet"], cwd=scene.root, input=script.encode(), check=True)
    scene.git("reset", "-q", "--hard")


def test_the_last_thousand_commits_are_read(scene, checker):
    commit_rename(scene)
    add_commits(scene, 999)
    report = checker.report()
    assert (len(report.findings), report.remarks) == (1, [])
    scene.commit()
    report = checker.report()
    assert (report.findings, "only 1,000 commits back" in report.remarks[0]) == ([], True)
    report = checker.report("HEAD~1001")
    assert (len(report.findings), report.remarks) == (1, [])


def test_large_patches_end_the_reading_early(scene, checker, monkeypatch):
    monkeypatch.setattr(commit_diffs, "_MAX_DIFF_BYTES", 1000)
    commit_rename(scene)
    add_commits(scene, 40)
    report = checker.report()
    assert (report.findings, "only 25 commits back" in report.remarks[0]) == ([], True)


def test_history_that_git_cannot_read_does_not_pass_for_clean(scene, checker):
    commit_rename(scene)
    blob = scene.git("rev-parse", "HEAD~1:shop.py").strip()
    (scene.root / ".git" / "objects" / blob[:2] / blob[2:]).rename(scene.base / "lost")
    report = checker.report()
    assert (report.complete, blob in report.remarks[0]) == (False, True)


@pytest.mark.parametrize(("length", "count"), [(1_000_000, 1), (1_000_001, 0)])
def test_a_document_past_the_limit_is_named(scene, checker, length, count):
    commit_rename(scene, text := f"{MENTION}\n".ljust(length, "."))
    report = checker.report()
    assert len(report.findings) == len(checker.check_text(text)) == count
    assert report.remarks == ([] if count else ["README.md was not checked: over 1,000,000 characters."])


def test_a_document_that_cannot_be_read_is_named(scene, checker):
    scene.configure("[index]\nmax_file_mb = 0.01\n")
    commit_rename(scene, MENTION * 1000)
    assert checker.report().remarks == ["README.md was not checked: larger than 0.01 MB (index.max_file_mb)."]


def test_a_document_that_is_not_text_is_named(scene, checker):
    commit_rename(scene, MENTION.encode() + bytes(301) + bytes(range(256)))
    assert checker.report().remarks == ["README.md was not checked: binary content."]


def test_a_very_long_line_is_passed_over(scene, checker):
    commit_rename(scene, "\n\n".join(MENTION.strip().rjust(length, ".") for length in (4000, 4001)))
    assert [line for _, line, *_ in checker.findings()] == [1]
