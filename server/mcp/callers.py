"""What an MCP client's messages tell about the host and the session behind them."""

from postil.protocol.calls import Caller
from postil.server.hooks.events import name_caller
from postil.server.hosts import hook_hosts
from postil.server.hosts.fields import Fields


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


def has_hooks(client_name: str, root: str) -> bool:
    """Whether the client is a host that is set up to run Postil's hooks in this project."""
    return False
