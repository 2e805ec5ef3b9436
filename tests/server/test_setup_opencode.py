"""`postil setup opencode`. `tests/agents/test_opencode.py` runs what it installs."""

import json
import re
from pathlib import Path

import pytest

from support.sidecar import POSTIL

LOADER = ".opencode/plugins/postil.js"


@pytest.fixture
def set_up(scene):
    """Runs in a subfolder of the project."""
    scene.put({"pyproject.toml": "", "src/a.py": "", "opencode.jsonc": '{\n  // Mine\n  "plugin": ["other"],\n}\n'})
    home = str(scene.base / "user")

    def set_up(*flags, cwd=scene.root / "src", **variables):
        environment = {"HOME": home, "USERPROFILE": home, "XDG_CONFIG_HOME": "", **variables}
        return scene.run("setup", "opencode", *flags, cwd=cwd, env=environment)

    return set_up


def read_tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_it_writes_one_file_and_leaves_no_trace(scene, set_up):
    before, loader = read_tree(scene.root), scene.root / LOADER
    assert set_up("--dry-run").stdout == f"Would write the plugin to {loader}\n"
    assert read_tree(scene.root) == before

    assert "do not commit it" in set_up().stdout
    installation = json.loads(re.search("const installation = (.*)", loader.read_text())[1])
    assert installation["command"] == list(POSTIL)
    assert Path(installation["plugin"]).is_file()
    assert set_up().stdout == "Nothing to change.\n"

    assert set_up("--remove", "--dry-run").stdout == f"Would delete {loader}\n"
    assert set_up("--remove").returncode == 0
    assert read_tree(scene.root) == before
    assert set_up("--remove").stdout == "Nothing to change.\n"


def test_it_mends_an_earlier_set_up_and_spares_other_plugins(scene, set_up):
    set_up()
    loader = scene.root / LOADER
    current = loader.read_bytes()
    loader.write_bytes(current.replace(b"index.js", b"moved.js").replace(b"\n", b"\r\n"))
    scene.put({".opencode/plugins/other.js": ""})
    set_up()
    assert loader.read_bytes() == current
    set_up("--remove")
    assert [path.name for path in loader.parent.iterdir()] == ["other.js"]


def test_a_users_own_file_of_that_name_stays(scene, set_up):
    scene.put({LOADER: "// Mine\n"})
    refused = set_up()
    assert refused.returncode != 0
    assert "was not written by Postil" in refused.stderr
    assert set_up("--remove").stdout == "Nothing to change.\n"
    assert (scene.root / LOADER).read_text() == "// Mine\n"


@pytest.mark.parametrize("folder", ["user/.config", "moved"])
def test_for_a_user_it_goes_in_opencodes_own_folder(scene, set_up, folder):
    variables = {"XDG_CONFIG_HOME": str(scene.base / folder)} if folder == "moved" else {}
    loader = scene.base / folder / "opencode/plugins/postil.js"
    set_up("--user", **variables)
    assert loader.is_file()
    assert not (scene.root / ".opencode").exists()
    set_up("--user", "--remove", **variables)
    assert not loader.exists()
