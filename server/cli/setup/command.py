"""The command itself. It plans every step before it takes one, so that a bad config file stops all writes."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from postil.protocol.errors import NotFound
from postil.server.cli.setup import entries
from postil.server.cli.setup.files import ConfigEdit, apply_edit
from postil.server.cli.setup.git_exclude import plan_exclusion
from postil.server.hosts import load_host
from postil.server.hosts.base import HookHost, PluginHost
from postil.server.hosts.steps import THIS_POSTIL, SetupPlan, SetupStep, find_project_root
from postil.server.hosts.wiring import find_our_hooks
from postil.server.programs import find_program
from postil.store.files import replace_file

_Edit = tuple[str, Path, ConfigEdit]
"""What an edit does, as words that its file's path can follow; that file; and the edit."""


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
    print("Done. It takes effect when the agent next starts.")
    if plan.advice:
        print(plan.advice)


def _describe_missing_programs(plan: SetupPlan) -> str:
    return " ".join(
        f"{name} is not on PATH. {advice}" for name, advice in plan.required_programs.items() if not find_program(name)
    )


def _plan_config_edits(host: HookHost, arguments: Namespace) -> SetupPlan:
    """Plan to write the MCP server and the hooks to the host's config files, or to remove them."""
    root = None if arguments.user else find_project_root(arguments.folder)
    exclusion = []
    if root and host.personal_file:
        exclusion = plan_exclusion(root, host.find_personal_file(root), is_wanted=not arguments.remove)
    if arguments.remove:
        return SetupPlan(_build_write_steps(host, _list_removals(host, root)) + exclusion, {})
    program = ["postil"] if arguments.portable else THIS_POSTIL
    required_programs = {"postil": "Put it there, or leave out --portable."} if arguments.portable else {}
    advice = f"{host.setup_advice}\n`postil doctor` says whether the hooks have fired."
    if root and (missing_hooks := host.explain_missing_hooks(root)):
        advice += f"\n{missing_hooks}"
    return SetupPlan(plan_additions(host, root, program) + exclusion, required_programs, advice)


def plan_additions(host: HookHost, root: Path | None, program: Sequence[str]) -> list[SetupStep]:
    """Return the steps that have the host run `program`, in the project at `root` or, without a root, in all."""
    hooks_file, personal_file = host.find_hooks_file(root), host.find_personal_file(root)
    add_hooks = partial(entries.add_hooks, host, program, is_user=not root)
    edits: list[_Edit] = [
        ("write the MCP server to", host.find_servers_file(root), partial(entries.add_server, host, program)),
        ("write the hooks to", hooks_file, add_hooks),
    ]
    if personal_file != hooks_file:
        edits.append(("write the hooks to", personal_file, partial(add_hooks, like=find_our_hooks(host, hooks_file))))
    edits.append(("allow the tools in", personal_file, partial(host.grant_tools, is_project=bool(root))))
    return _build_write_steps(host, edits)


def _list_removals(host: HookHost, root: Path | None) -> list[_Edit]:
    personal_file = host.find_personal_file(root)
    return [
        ("remove the MCP server from", host.find_servers_file(root), partial(entries.remove_server, host)),
        ("remove the hooks from", host.find_hooks_file(root), partial(entries.remove_hooks, host)),
        ("remove the hooks from", personal_file, partial(entries.remove_hooks, host)),
        ("remove the tools' permissions from", personal_file, host.revoke_tools),
    ]


def _build_write_steps(host: HookHost, edits: list[_Edit]) -> list[SetupStep]:
    """Build a step for each edit that changes its file. A second edit of a file starts from the first one's result."""
    contents: dict[Path, bytes] = {}
    steps = []
    for description, path, edit in edits:
        if path not in contents:
            contents[path] = path.read_bytes() if path.exists() else b""
        if (content := apply_edit(path, contents[path], edit, allows_comments=host.allows_comments)) is not None:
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
