"""What an MCP client's messages tell about the host and the session behind them."""

import os
from pathlib import Path

from postil.protocol.calls import Caller
from postil.server.hooks.events import name_caller
from postil.server.hosts import find_hook_host, hook_hosts
from postil.server.hosts.fields import Fields
from postil.server.hosts.wiring import PLUGIN_VARIABLE


def find_call_id(meta: Fields) -> str:
    """Return the id by which the host's hooks know this call, if the host sends it."""
    return meta.text(*(host.mcp_call_id_field for host in hook_hosts() if host.mcp_call_id_field))


def find_named_caller(meta: Fields, root: str | None) -> Caller | None:
    """Return the caller, if the host names its session with each call."""
    for host in hook_hosts():
        session, agent = host.read_mcp_session(meta)
        if session:
            return name_caller(root, session, agent)
    return None


def is_second_server(folder: str) -> bool:
    """Whether a plugin has started this server, in a host that also runs set-up's and would show the tools of both."""
    host = find_hook_host(os.environ.get(PLUGIN_VARIABLE, ""))
    return host is not None and host.has_server(Path(folder))


def find_host_with_hooks(client_name: str, root: str, folder: str) -> str | None:
    """Return the client's name as a host, if it will run Postil's hooks when started in this folder of the project."""
    hosts = (host for host in hook_hosts() if client_name.lower().startswith(host.mcp_client_name))
    return next((host.name for host in hosts if host.has_hooks(Path(root), Path(folder))), None)
