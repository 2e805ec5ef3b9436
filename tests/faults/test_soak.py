"""A short run of `benchmarks/soak`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

SOAK = Path(__file__).parents[2] / "benchmarks" / "soak"
pytestmark = pytest.mark.skipif(os.name != "posix", reason="counts file descriptors")


def soak(*options, **env):
    command = [sys.executable, SOAK, "--rounds", "6", *options]
    done = subprocess.run(command, env={**os.environ, **env}, stdout=subprocess.PIPE, timeout=600, check=False)
    return done.returncode, json.loads(done.stdout)


def test_clients_that_are_killed_at_random_lose_nothing_and_leak_nothing():
    status, report = soak()
    assert ({check: found for check, found in report["failures"].items() if found}, status) == ({}, 0)
    assert report["acknowledged"].keys() == {"note", "edit", "task", "page", "line"}
    assert all(report["counts"][name] for name in ("sidecars killed", "parsers killed", "checkouts", "hints", "hovers"))


def test_every_check_fails_on_a_sidecar_that_has_its_fault():
    status, report = soak("--grace", "1", PYTHONPATH=str(Path(__file__).parent / "fixtures" / "sabotage"))
    failures = report["failures"]
    assert ([check for check, found in failures.items() if not found], status) == ([], 1)
    assert all(loss.startswith("task ") for loss in failures["lost"])
    assert "mortal-agent: [BUSY] The lock is held." in failures["errors"]
    assert "sleep 300" in failures["orphans"]
