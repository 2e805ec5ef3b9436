"""Finding what the scripts in `.ci/` install for the tests."""

import os
from pathlib import Path

import pytest


def give_up(reason):
    """Skip a test that this machine cannot run. In CI, fail it."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def find_installed(name, proof):
    """Return the folder that `.ci/install-NAME` fills, or give up if the file `proof` is not in it."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get(f"POSTIL_{name.upper()}") or cache / f"postil-{name}").absolute()
    if not (folder / proof).exists():
        give_up(f"{folder} has no {proof}. Run `bash .ci/install-{name}`.")
    return folder
