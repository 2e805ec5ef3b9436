import sys
from contextlib import ExitStack

import pytest

from support.doors import Doors
from support.scene import TARIFF
from support.volume import Limited, Mounted


@pytest.fixture
def volume(scene):
    if sys.platform != "linux":
        pytest.skip("mounts and sets limits as Linux does")
    scene.home.mkdir(mode=0o700)
    try:
        volume = Mounted(scene.home)
    except (PermissionError, FileNotFoundError):
        volume = Limited(scene.home)
    yield volume
    volume.close()


@pytest.fixture
def doors(scene, request):
    """Into an indexed project with a note, a rule and a page. No process is running yet."""
    volume = request.getfixturevalue("volume") if "volume" in request.fixturenames else None
    scene.project({"a.py": TARIFF, "b.py": "def helper(): ...\n"})
    with ExitStack() as stack:
        doors = Doors(scene, stack, volume)
        user = doors.serve() if volume else scene.local()
        user.request("index_path", path=".")
        user.request("remember", title="Cents", body="Never floats.", files=["a.py:2"])
        user.request("add_rule", kind="never", text="Push to main")
        user.request("edit_memory_page", command="create", path="tides.md", file_text="Tides are metric.\n")
        (user if volume else user.memory).close()
        yield doors
