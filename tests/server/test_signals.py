"""The system may hand a signal to any thread, but Python runs its handler only in the main one."""

import ctypes
import signal
import sys

import psutil
import pytest

from support.doors import Mcp
from support.sidecar import POSTIL, TIMEOUT


@pytest.mark.skipif(sys.platform != "linux", reason="It signals one thread, as only Linux can.")
@pytest.mark.parametrize("command", ["serve", "mcp"])
def test_a_server_ends_on_a_signal_that_another_thread_receives(scene, command):
    root = scene.project()
    server = scene.sidecar(root) if command == "serve" else Mcp(scene, [*POSTIL, "-C", str(root)])
    try:
        process = psutil.Process(server.process.pid if command == "serve" else server.pid)
        others = [thread.id for thread in process.threads() if thread.id != process.pid]
        assert any(ctypes.CDLL(None).tgkill(process.pid, id, signal.SIGTERM) == 0 for id in others)
        assert process.wait(TIMEOUT) == 0
    finally:
        server.close()
