"""Real headless Neovim, beside a second language server. Each scenario is a Lua script in `nvim/`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.scene import TARIFF
from support.sidecar import POSTIL, TIMEOUT

SCRIPTS = Path(__file__).parent / "nvim"
PLUGIN = Path(__file__).parents[2] / "editors" / "nvim"
FILES = {
    "prices.py": f"ZONES = {{}}\n\n\n{TARIFF}\n\ndef fuel_factor():\n    return 1.07\n",
    "plain.py": "def untouched():\n    return 0\n",
    "OWNERS": "ada\n",
}


@pytest.fixture(scope="session")
def nvim():
    """Where `.ci/install-nvim` puts it."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    program = Path(os.environ.get("POSTIL_NVIM") or cache / "postil-nvim").absolute() / "env" / "bin" / "nvim"
    if not program.exists():
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"Neovim is not at {program}. Run `bash .ci/install-nvim`.")
    return program


@pytest.mark.parametrize("scenario", ["margin", "buffers", "commands", "no_plugin", "not_found"])
def test_scenario(scenario, scene, nvim):
    scene.project(FILES)
    other = scene.project({"fees.py": "def late_fee():\n    return 5\n"}, scene.base / "other project")
    given = {
        "scripts": str(SCRIPTS),
        "scenario": scenario,
        "plugin": str(PLUGIN),
        "postil": POSTIL,
        "primary": [sys.executable, str(SCRIPTS / "primary.py")],
        "other": str(other),
        "timeout": TIMEOUT * 1000,
    }
    folders = {f"XDG_{name}_HOME": str(scene.base / name.lower()) for name in ("CONFIG", "DATA", "STATE", "CACHE")}
    done = subprocess.run(
        [nvim, "--headless", "-n", "-i", "NONE", "-u", "NONE", "-S", SCRIPTS / "main.lua"],
        cwd=scene.root,
        env={**os.environ, **folders, "POSTIL_HOME": str(scene.home), "GIVEN": json.dumps(given)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=10 * TIMEOUT,
        check=False,
    )
    log = "".join(path.read_text(errors="replace") for path in (scene.base / "state").rglob("lsp.log"))
    # An error in a callback is only printed; it does not change Neovim's status.
    assert (done.returncode, "stack traceback" in done.stderr) == (0, False), f"{done.stderr}\n{log}"
    assert "Traceback" not in log, log
