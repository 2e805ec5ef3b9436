"""The agent hosts that Postil connects to. All that is particular to a host is in its own module here.

To add a host, write a module with a subclass of `base.HookHost` or `base.PluginHost`, and give it a line in `_HOSTS`.
`hooks` and `cli.setup` ask the host object, and never test its name.

Any hook process may load any of these modules. So they import what only set-up needs inside the function that needs it.
"""

from collections.abc import Iterator
from importlib import import_module

from postil.server.hosts.base import HookHost, Host

_HOSTS = {
    "dsh": "dsh:DeepSeekHarness",
    "claude-code": "claude_code:ClaudeCode",
    "codex": "codex:Codex",
    "gemini": "gemini:Gemini",
    "opencode": "opencode:OpenCode",
    "cursor": "cursor:Cursor",
}
"""Each host's name on the command line, with its module and class. `postil setup --help` lists them in this order."""


def is_host(name: str) -> bool:
    """Whether a host has this name."""
    return name in _HOSTS


def load_host(name: str) -> Host:
    """Import and return the host with this name."""
    module, class_name = _HOSTS[name].split(":")
    host_class: type[Host] = getattr(import_module(f"{__name__}.{module}"), class_name)
    return host_class(name)


def all_hosts() -> Iterator[Host]:
    """Yield every host, importing each only when it is reached."""
    return map(load_host, _HOSTS)


def hook_hosts() -> Iterator[HookHost]:
    """Yield the hosts that `postil hook` serves."""
    return (host for host in all_hosts() if isinstance(host, HookHost))


def find_hook_host(name: str) -> HookHost | None:
    """Return the host with this name, or None if `postil hook` serves no such host."""
    host = load_host(name) if name in _HOSTS else None
    return host if isinstance(host, HookHost) else None
