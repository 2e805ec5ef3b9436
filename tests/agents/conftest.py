import socket
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from agents.agent import by_setup
from agents.clients import CLIENTS
from agents.model import Model
from support.installed import find_installed, give_up
from support.network import loopback_only

pytest.register_assert_rewrite("agents.stories")


@pytest.fixture(scope="session")
def programs(toolchain):
    """The folders of Node and of the pinned clients. They come first on PATH, so no other client is ever run."""
    return [toolchain / "bin", find_installed("agents", "node_modules/.installed") / "node_modules" / ".bin"]


@pytest.fixture
def open_agent(tmp_path, programs):
    """A function that gives a client an empty project, installs Postil there with `install`, and returns the agent."""
    with ExitStack() as stack:
        stack.enter_context(loopback_only())
        if any(interface != "lo" for _, interface in socket.if_nameindex()):
            give_up("The agents run only without a network. Use `unshare --map-root-user --net`, on Linux.")

        def open_agent(name, install=by_setup):
            folder = Path(tempfile.mkdtemp(prefix="", dir=tmp_path)).resolve()
            agent = stack.enter_context(closing(CLIENTS[name](folder, programs, stack.enter_context(Model()))))
            install(agent)
            return agent

        yield open_agent
