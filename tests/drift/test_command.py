import json
import os
import re
import time
from pathlib import Path

import pytest

from support.scene import TARIFF

RENAMED = TARIFF.replace("compute_tariff", "price_parcel")
MESSAGE = "`compute_tariff` was renamed to `price_parcel`"


def commit_rename(scene, files):
    scene.project({"shop.py": TARIFF, **files})
    scene.put({"shop.py": RENAMED})
    scene.commit()


def test_a_fresh_clone_is_checked_and_fixed(scene):
    commit_rename(scene, {"README.md": "Call `compute_tariff`.\n"})
    scene.git("clone", "-q", ".", clone := scene.base / "clone")
    done = scene.run("check", cwd=clone)
    assert (done.returncode, done.stdout, done.stderr) == (1, f"README.md:1: {MESSAGE}\n", "")
    done = scene.run("check", "--since", "HEAD~1", "--fix", "--json", cwd=clone)
    report = json.loads(done.stdout)
    assert (done.returncode, report["findings"], [drift["message"] for drift in report["fixed"]]) == (0, [], [MESSAGE])
    assert json.loads(scene.run("check", "--format", "json", cwd=clone).stdout)["fixed"] == []


def test_a_clean_run_says_so_before_its_remarks(scene):
    commit_rename(scene, {"README.md": "Call `price_parcel`.\n"})
    scene.git("clone", "-q", "--depth=2", scene.root.as_uri(), clone := scene.base / "clone")
    done = scene.run("check", cwd=clone)
    outcome, remark = done.stderr.splitlines()
    assert (done.returncode, done.stdout, outcome.startswith("postil: Clean"), "shallow" in remark) == (
        0,
        "",
        True,
        True,
    )


def test_pre_commit_checks_the_commit_the_range_or_everything(scene):
    entry = re.search(r"entry: postil (.*)", (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())[1]
    commit_rename(scene, {"README.md": "Call `compute_tariff`.\n"})
    scene.commit()
    scene.git("checkout", "-q", "-b", "other")
    scene.put({"later.py": "def add_later(): ...\n"})
    scene.commit()
    scene.git("checkout", "-q", "main")
    scene.put({"plan.md": "Then call `add_later`.\n"})

    def status(**env):
        return scene.run(*entry.split(), env=env).returncode

    assert (status(), status(GIT_INDEX_FILE=".git/index")) == (1, 0)
    assert [status(PRE_COMMIT_FROM_REF=start) for start in ("HEAD~2", "HEAD~1", "other", "none")] == [1, 0, 0, 2]
    scene.git("add", "plan.md")
    assert status() == 0


@pytest.mark.parametrize("form", ["text", "github", "json"])
def test_names_cannot_steer_a_terminal_or_a_log(scene, form):
    names = [
        "a\x1b]0;title\a\x1b[31m.md",
        "b\x9b\u202e\u2028.md",
        "::error::c.md",
        "d\n::error::.md",
        "##[error]运费.md",
    ]
    commit_rename(scene, dict.fromkeys(names, "`compute_tariff`\n"))
    output = scene.run("check", "--format", form).stdout
    assert (output.replace("\n", "").isprintable(), "运费" in output) == (True, True)
    if form == "json":
        assert [drift["path"] for drift in json.loads(output)["findings"]] == sorted(names)
    else:
        assert [line.startswith("::") for line in output.splitlines()] == [form == "github"] * len(names)
    assert form == "github" or "##[" not in output


def test_a_fix_keeps_the_owner(scene, checker):
    if os.geteuid():
        pytest.skip("Only root can give a file away.")
    commit_rename(scene, {"README.md": "`compute_tariff`\n"})
    os.chown(file := scene.root / "README.md", 65534, 65533)
    assert len(checker.report(fixing=True).fixed) == 1
    assert (file.stat().st_uid, file.stat().st_gid) == (65534, 65533)


def test_annotations_are_escaped(scene):
    commit_rename(scene, {"a,100%.md": "`compute_tariff`\n"})
    assert scene.run("check", "--format", "github").stdout == (
        f"::error file=a%2C100%25.md,line=1,col=2,endColumn=15,title=Stale symbol::{MESSAGE}\n"
    )


def test_a_fix_changes_no_other_byte(scene, checker):
    text = "计算运费的时候，请先调用这个函数。\r\n调用 `compute_tariff` 和 `compute_tariff`。\r\r\n`compute_tariff`"
    forms = {"utf-8": "\ufeff", "utf-16-le": "\ufeff", "utf-16-be": "\ufeff", "gb18030": ""}
    files = {f"{encoding}.md": (mark + text).encode(encoding) for encoding, mark in forms.items()}
    commit_rename(scene, files)
    mode = (scene.root / "utf-8.md").stat().st_mode
    assert checker.report(fixing=True).findings == []
    for encoding, mark in forms.items():
        wanted = (mark + text.replace("compute_tariff", "price_parcel")).encode(encoding)
        assert (scene.root / f"{encoding}.md").read_bytes() == wanted
    assert (scene.root / "utf-8.md").stat().st_mode == mode
    assert scene.git("ls-files", "--others") == ""


def test_a_fix_uses_the_configured_encodings(scene, checker):
    text = "Чтобы рассчитать стоимость доставки, сначала вызовите `compute_tariff`.\n"
    scene.configure('[index]\nencodings = ["koi8-r"]\n')
    commit_rename(scene, {"README.md": text.encode("koi8-r")})
    assert checker.report(fixing=True).findings == []
    assert (scene.root / "README.md").read_bytes() == text.replace("compute_tariff", "price_parcel").encode("koi8-r")


def test_a_document_that_was_saved_a_moment_ago_is_clean_once_fixed(scene):
    commit_rename(scene, {"README.md": "Parcels.\n"})
    (readme := scene.root / "README.md").write_text("Call `compute_tariff`.\n")
    os.utime(readme, (time.time() + 1.5,) * 2)  # It stays too recent for a stamp while the command starts.
    done = scene.run("check", "--fix", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["findings"], len(report["fixed"])) == (0, [], 1)


def test_a_file_that_does_not_round_trip_is_not_fixed(scene, checker):
    data = "Call `compute_tariff`.\n".encode("utf-16") + b"x"
    commit_rename(scene, {"README.md": data})
    report = checker.report(fixing=True)
    assert (len(report.findings), report.remarks) == (1, ["README.md was not fixed: its encoding is unclear."])
    assert (scene.root / "README.md").read_bytes() == data


def test_what_has_no_certain_name_is_left(scene, checker):
    scene.project({"shop.py": TARIFF + "def old_rate(): ...\n", "README.md": "`compute_tariff` `old_rate`\n"})
    scene.put({"shop.py": RENAMED})
    report = checker.report(fixing=True)
    assert [(drift.column, drift.message) for drift in report.findings] == [(16, "`old_rate` was removed from shop.py")]
    assert (scene.root / "README.md").read_text() == "`price_parcel` `old_rate`\n"


def test_notes_are_reported_until_confirmed_or_archived(scene, checker):
    scene.project({"shop.py": TARIFF, "tax.py": "RATE = 1\n"})
    request = checker.client.request
    edited = request("remember", title="Tariffs round", body="To whole cents.", symbols=["compute_tariff"])["id"]
    lost = request("remember", title="Tax is flat", body="One rate everywhere.", files=["tax.py"])["id"]
    scene.put({"shop.py": "\n" + TARIFF.replace("20", "25")})
    scene.commit()
    scene.put({"tax.py": None})
    assert [(d.path, d.line, d.note) for d in checker.report().findings] == [
        ("shop.py", 2, edited),
        ("tax.py", 1, lost),
    ]
    assert [drift.note for drift in checker.report("HEAD").findings] == [lost]
    request("revise_memory", id=edited, action="confirm")
    request("forget", ids=[lost])
    assert checker.findings() == []
