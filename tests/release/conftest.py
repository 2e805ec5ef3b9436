import json
import shutil

import pytest
from release.record import FIXTURES


@pytest.fixture(params=sorted(FIXTURES.iterdir()), ids=lambda folder: folder.name)
def release(request):
    """The folder of one recorded release. A test that takes it runs for each."""
    return request.param


@pytest.fixture
def export(release):
    return json.loads((release / "export.json").read_bytes())


@pytest.fixture
def upgraded(scene, release):
    """A client of today's code, on the home folder and the project that the release left.

    The repository is a new one, so no anchor can lean on the commit that it was made at.
    """
    shutil.copytree(release / "home", scene.home)
    shutil.copytree(release / "project", scene.root)
    scene.project()
    shutil.copy(release / "postil-id", scene.root / ".git")
    return scene.local()
