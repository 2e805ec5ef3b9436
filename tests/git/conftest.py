import os

import pytest

from support.installed import find_installed


@pytest.fixture
def new_git(monkeypatch):
    """Put first on PATH the git that `.ci/install-git` fetches, which knows reftables."""
    monkeypatch.setenv("PATH", f"{find_installed('git', 'env/bin/git')}/env/bin{os.pathsep}{os.environ['PATH']}")


@pytest.fixture(params=["system git", "new git"])
def any_git(request):
    if request.param == "new git":
        request.getfixturevalue("new_git")
