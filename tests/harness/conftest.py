import os
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from harness.dsh import Harness
from harness.model import Model
from harness.network import loopback_only


@pytest.fixture(scope="session")
def toolchain():
    """Where `.ci/install-harness` puts Node, pnpm and dsh."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("POSTIL_HARNESS") or cache / "postil-harness").absolute()
    if not (folder / "node_modules" / ".bin" / "dsh").exists():
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"The DeepSeek Harness is not in {folder}. Run `bash .ci/install-harness`.")
    return folder


@pytest.fixture
def harness(tmp_path, toolchain):
    with loopback_only(), Model() as model:
        harness = Harness(tmp_path.resolve(), toolchain, model)
        yield harness
        for process in harness.processes():
            with suppress(psutil.Error):
                process.kill()
