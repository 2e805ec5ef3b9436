"""The indexes of deleted projects go in time. No other does."""

import os
import shutil
import time

import pytest

from postil.store.home import Home
from support.agent import remember
from support.scene import TARIFF, eventually


def indexed(scene, root, *, days_ago):
    client = scene.local({"a.py": TARIFF}, root=root)
    remember(client, "Cents")
    client.memory.close()
    folder = Home(scene.home).index_folder(str(root))
    for entry in folder.iterdir():
        os.utime(entry, (time.time() - days_ago * 86_400,) * 2)
    return folder


def test_a_new_index_clears_away_those_of_projects_long_gone(scene):
    ages = {"idle": 400, "just deleted": 20, "long deleted": 40}
    folders = {name: indexed(scene, scene.base / name, days_ago=days) for name, days in ages.items()}
    for name in ("just deleted", "long deleted"):
        shutil.rmtree(scene.base / name)
    scene.local({"a.py": TARIFF})
    eventually(lambda: [name for name, folder in folders.items() if folder.exists()], ["idle", "just deleted"])
    assert len(list(scene.home.glob("projects/*/notes.db"))) == 3


@pytest.mark.parametrize("mount_point_stays", [True, False])
def test_a_project_whose_disk_is_away_keeps_its_index(scene, monkeypatch, mount_point_stays):
    disk, is_mount = scene.base / "disk", os.path.ismount
    with monkeypatch.context() as mounted:
        mounted.setattr(os.path, "ismount", lambda path: str(path) == str(disk) or is_mount(path))
        away = indexed(scene, disk / "work", days_ago=400)
    gone = indexed(scene, scene.base / "gone", days_ago=400)
    shutil.rmtree(disk / "work" if mount_point_stays else disk)
    shutil.rmtree(scene.base / "gone")
    scene.local({"a.py": TARIFF})
    eventually(gone.exists, False)
    assert away.exists()
