"""What `postil doctor` says of each host: how it is wired, what would mend that, and when a hook last fired."""

from collections.abc import Iterator
from pathlib import Path

from postil.protocol.doctor import Finding
from postil.protocol.errors import PostilError
from postil.server.cli.setup.command import plan_additions
from postil.server.hosts import all_hosts
from postil.server.hosts.base import HookHost, Host
from postil.server.hosts.steps import THIS_POSTIL
from postil.server.hosts.wiring import Wiring, find_our_hooks, read_config, read_hook_program
from postil.server.programs import find_program
from postil.store.home import Home
from postil.store.hook_times import read_last_hook


def check_hosts(home: Home, root: str) -> Iterator[Finding]:
    """Yield a finding for each host. None is an error, since Postil works without any host."""
    for host in all_hosts():
        try:
            wiring = _check_wiring(host, Path(root))
        except (OSError, PostilError) as error:
            yield Finding(host.name, "warning", str(error))
            continue
        last_hook = read_last_hook(home, root, host.name)
        fired = last_hook and f"A hook last fired here at {last_hook.astimezone():%Y-%m-%d %H:%M:%S}."
        if wiring.sources:
            summary = f"Connected by {' and '.join(wiring.sources)}. {fired or 'No hook has fired here yet.'}"
            yield Finding(host.name, "warning" if wiring.problems else "ok", "\n  ".join([summary, *wiring.problems]))
        else:
            yield Finding(
                host.name, "ok", f"Not connected; `postil setup {host.name}` does that. {fired or ''}".rstrip()
            )


def _check_wiring(host: Host, root: Path) -> Wiring:
    parts = [host.check_wiring(root)]
    if isinstance(host, HookHost):
        is_home = host.find_hooks_file(root) == host.find_hooks_file(None)
        parts = [_check_setup(host, scope) for scope in ([None] if is_home else [root, None])] + parts
    return Wiring([one for part in parts for one in part.sources], [one for part in parts for one in part.problems])


def _check_setup(host: HookHost, root: Path | None) -> Wiring:
    """Check what set-up wrote for the project at `root` or, without a root, for the user."""
    files = dict.fromkeys([host.find_hooks_file(root), host.find_personal_file(root)])
    found = [read_hook_program(host, hook.handler) for file in files for hook in find_our_hooks(host, file)]
    programs = [program for program in found if program]
    config = read_config(host.find_servers_file(root), allows_comments=host.allows_comments)
    server = config.nested(host.servers_key).nested("postil")
    if not programs and not server.values:
        if any(file.is_file() and b"postil" in file.read_bytes() for file in [*files, host.find_servers_file(root)]):
            plan_additions(host, root, THIS_POSTIL)  # It names a file that cannot be parsed, and so hides a set-up.
        return Wiring([], [])
    program = programs[0] if programs else THIS_POSTIL
    commands = [server.text("command") or program[0], *(words[0] for words in programs)]
    source = "the project's set-up" if root else "your set-up"
    if missing := next((command for command in commands if not find_program(command)), None):
        fault = f"runs {missing}, which is missing"
    elif program != ["postil"] and Path(program[0]).parent != Path(THIS_POSTIL[0]).parent:
        fault = f"runs another installation, {program[0]}"
    elif plan_additions(host, root, program):
        fault = "is incomplete or out of date"
    else:
        return Wiring([source], [])
    flags = ("" if root else " --user") + (" --portable" if program == ["postil"] and not missing else "")
    return Wiring([source], [f"{source.capitalize()} {fault}: run `postil setup {host.name}{flags}`."])
