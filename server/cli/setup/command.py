"""The command itself. It plans every step before it takes one, so that a bad config file stops all writes."""

import shutil
import sys
from argparse import Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path

from postil.protocol.errors import NotFound
from postil.server.cli.setup import entries
from postil.server.cli.setup.files import ConfigEdit, apply_edit
from postil.server.hosts import load_host
from postil.server.hosts.base import HookHost, PluginHost
from postil.server.hosts.steps import THIS_POSTIL, SetupPlan, SetupStep, find_project_root
from postil.store.files import replace_file


def set_up(arguments: Namespace) -> None:
    """Connect a host to this installation or, with `--remove`, disconnect it."""
    host = load_host(arguments.host)
    if isinstance(host, PluginHost):
        plan = host.plan_setup(arguments)
    else:
        assert isinstance(host, HookHost)
        plan = _plan_config_edits(host, arguments)
    if not plan.steps:
        print("Nothing to change.")
    elif arguments.dry_run:
        _print_plan(plan)
    else:
        _run_plan(plan)


def _print_plan(plan: SetupPlan) -> None:
    if missing := _describe_missing_programs(plan):
        print(f"postil: {missing}", file=sys.stderr)
    for step in plan.steps:
        print(f"Would {step.description}")


def _run_plan(plan: SetupPlan) -> None:
    if missing := _describe_missing_programs(plan):
        raise NotFound(missing)
    for step in plan.steps:
        print(step.description[0].upper() + step.description[1:], flush=True)
        step.perform()
    print("Done. It takes effect when the host next starts.")
    if plan.advice:
        print(plan.advice)


def _describe_missing_programs(plan: SetupPlan) -> str:
    return " ".join(
        f"{name} is not on PATH. {advice}" for name, advice in plan.required_programs.items() if not shutil.which(name)
    )


def _plan_config_edits(host: HookHost, arguments: Namespace) -> SetupPlan:
    """Plan to write the MCP server and the hooks to the host's config files, or to remove them."""
    root = None if arguments.user else find_project_root(arguments.folder)
    servers_file, hooks_file = host.find_servers_file(root), host.find_hooks_file(root)
    if arguments.remove:
        edits: list[tuple[str, Path, ConfigEdit]] = [
            ("remove the MCP server from", servers_file, partial(entries.remove_server, host)),
            ("remove the hooks from", hooks_file, partial(entries.remove_hooks, host)),
        ]
        return SetupPlan(_build_write_steps(host, edits), {})
    program = ["postil"] if arguments.portable else THIS_POSTIL
    edits = [
        ("write the MCP server to", servers_file, partial(entries.add_server, host, program)),
        ("write the hooks to", hooks_file, partial(entries.add_hooks, host, program)),
    ]
    required_programs = {"postil": "Put it there, or leave out --portable."} if arguments.portable else {}
    return SetupPlan(_build_write_steps(host, edits), required_programs, host.setup_advice)


def _build_write_steps(host: HookHost, edits: list[tuple[str, Path, ConfigEdit]]) -> list[SetupStep]:
    """Build a step for each edit that changes its file. A second edit of a file starts from the first one's result."""
    contents: dict[Path, bytes] = {}
    steps = []
    for description, path, edit in edits:
        if path not in contents:
            contents[path] = path.read_bytes() if path.exists() else b""
        if (content := apply_edit(path, contents[path], edit)) is not None:
            contents[path] = content
            steps.append(SetupStep(f"{description} {path}", partial(_write_config_file, host, path, content)))
    return steps


def _write_config_file(host: HookHost, path: Path, content: bytes) -> None:
    """Write a config file. With no content, delete it, and the host's folder too if that is then empty."""
    if content or path.is_symlink():
        target = path.resolve()  # A link into the user's dotfiles stays a link.
        target.parent.mkdir(parents=True, exist_ok=True)
        replace_file(target, content or (b"{}\n" if path.suffix == ".json" else b""))
    else:
        path.unlink()
        if path.parent.name == host.config_folder:
            with suppress(OSError):
                path.parent.rmdir()
