"""`postil setup dsh`."""

import subprocess

import pytest

from support.sidecar import POSTIL


@pytest.fixture
def set_up(tmp_path):
    """Runs the command where only `tmp_path/bin` is on PATH."""
    (tmp_path / "bin").mkdir()
    env = {"PATH": str(tmp_path / "bin"), "DSH_HOME": str(tmp_path / "dsh"), "POSTIL_HOME": str(tmp_path / "postil")}
    return lambda *options: subprocess.run(
        [*POSTIL, "setup", "dsh", *options], env=env, capture_output=True, text=True, check=False
    )


def add_program(folder, name, body):
    (folder / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
    (folder / "bin" / name).chmod(0o755)


def test_it_installs_once_updates_and_removes(harness):
    profile = harness.profiles / "work"
    copy = profile / "dsh-plugin-postil"
    harness.postil("setup", "dsh", "--profile", "work")
    assert "dsh-plugin-postil" in harness.run("dsh", "--profile", "work", "--dump-config").stdout
    assert harness.postil("setup", "dsh", "--profile", "work") == "Nothing to change.\n"

    current = (copy / "index.js").read_text()
    (copy / "index.js").write_text("// An older release.")
    (copy / "retired.js").touch()
    assert "The plugin in work is out of date" in harness.postil("doctor")
    assert "dsh plugin" not in harness.postil("setup", "dsh", "--profile", "work")
    assert (profile / "node_modules" / copy.name / "index.js").read_text() == current
    assert not (copy / "retired.js").exists()

    harness.postil("setup", "dsh", "--remove")
    assert "postil" not in (profile / "package.json").read_text()
    assert not copy.exists()
    assert harness.postil("setup", "dsh", "--remove") == "Nothing to change.\n"


def test_a_dry_run_changes_nothing_and_needs_no_harness(set_up, tmp_path):
    done = set_up("--dry-run")
    assert done.returncode == 0
    assert "Would run `dsh plugin --profile headless add" in done.stdout
    assert "Would run `dsh plugin --profile web add" in done.stdout
    assert "dsh is not on PATH" in done.stderr
    assert not (tmp_path / "dsh").exists()


@pytest.mark.parametrize(("present", "missing"), [("dsh", "pnpm"), ("pnpm", "dsh")])
def test_a_missing_program_is_named_before_anything_changes(set_up, tmp_path, present, missing):
    add_program(tmp_path, present, "exit 0")
    done = set_up()
    assert done.returncode == 1
    assert f"{missing} is not on PATH" in done.stderr
    assert f"{present} is not on PATH" not in done.stderr
    assert not (tmp_path / "dsh").exists()


def test_a_failure_of_dsh_is_passed_on(set_up, tmp_path):
    add_program(tmp_path, "pnpm", "exit 0")
    add_program(tmp_path, "dsh", "echo the disk is full; exit 3")
    done = set_up()
    assert done.returncode == 1
    assert "failed with status 3:\nthe disk is full" in done.stderr


def test_a_profile_is_a_name_and_not_a_path(set_up):
    done = set_up("--profile", "../elsewhere", "--dry-run")
    assert done.returncode == 2
    assert "is not a profile's name" in done.stderr
