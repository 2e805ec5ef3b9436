from contextlib import suppress

import psutil
import pytest

from harness.dsh import Harness
from harness.model import Model
from support.network import loopback_only


@pytest.fixture
def harness(tmp_path, toolchain):
    with loopback_only(), Model() as model:
        harness = Harness(tmp_path.resolve(), toolchain, model)
        yield harness
        for process in harness.processes():
            with suppress(psutil.Error):
                process.kill()
