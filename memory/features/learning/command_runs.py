"""What a finished tool call means to the learner: the programs that it ran, how it ended and whether it edited."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from postil.memory.request import Request
from postil.memory.workspace import roots
from postil.protocol.extracted.effects import Effects, Invocation
from postil.protocol.methods.sessions import ToolCall
from postil.protocol.patterns import lazy_pattern
from postil.protocol.secrets import mask_command, redact
from postil.ranking.learning import commands, outputs
from postil.store.notes.command_history import CommandHistory

_MAX_COMMAND_CHARS = 20_000
_MAX_PROGRAMS = 6
"""A longer script says too little about which part failed."""
_MAX_ROUTINE_LINES = 24
_WORD_CHARS = 200
_ERROR_LINE_CHARS = 300
_EDITING_VERBS = {"apply", "checkout", "merge", "rebase", "restore", "revert", "stash", "switch", "cherry-pick"}
_IN_PLACE = lazy_pattern(r"-[a-z]?i[a-z]?|--in-place")
_EDITING_PROGRAMS = {"patch", "apply_patch", "mv"}


class CommandRun(NamedTuple):
    """A shell command that has run."""

    programs: list[Invocation]
    """Those that do work, and exports. Each has its folder from the root, and the variables exported to it."""
    failed: bool | None
    """Whether they failed, by the exit status where that shows it and else by the output. None if neither does."""
    output: str
    """What they printed, without the alarming lines that the session's commands print even when they work."""


def list_programs(request: Request, effects: Effects, cwd: str | None) -> list[Invocation]:
    """Return the typed programs of a command that do work, and its exports."""
    programs = []
    exported: tuple[str, ...] = ()
    for invocation in map(commands.unwrap_env, effects.invocations):
        if is_export(invocation):
            exported += invocation.variables
            programs.append(invocation)
        elif commands.does_work(invocation):
            start = os.path.join(cwd or "", os.path.expanduser(invocation.folder.replace("\0", "?")))
            folder = roots.resolve(request.root, start) if start else ""
            words = tuple(word[:_WORD_CHARS] for word in invocation.words)
            programs.append(replace(invocation, words=words, folder=folder, variables=exported + invocation.variables))
    return programs


def read_run(
    request: Request, history: CommandHistory, call: ToolCall, effects: Effects, cwd: str | None
) -> CommandRun | None:
    """Describe a finished command. Return None if it did no work, or if the host has said nothing of its outcome."""
    if not call.command or len(call.command) > _MAX_COMMAND_CHARS or (call.failed is None and call.output is None):
        return None
    programs = list_programs(request, effects, cwd)
    if not 0 < len(programs) <= _MAX_PROGRAMS:
        return None
    if (masked := mask_command(call.command)) != call.command:
        masked_effects = request.project.pool.effects(masked, request.parse_deadline, call.dialect)
        programs = list_programs(request, masked_effects, cwd)
    output, failed = outputs.bound_output(call.output or ""), call.failed
    is_status_hidden = any(program.is_status_hidden and not is_export(program) for program in programs)
    if failed is False and not is_status_hidden:
        history.record_routine_lines(map(_digest_line, outputs.find_alarming_lines(output)), _MAX_ROUTINE_LINES)
    elif history.routine_lines:
        output = "\n".join(drop_routine_lines(history, outputs.split_lines(output)))
    if failed is None or is_status_hidden:
        failed = outputs.guess_failed(output)
        if call.failed and not failed:  # What failed may be a filter, such as a `grep` that found nothing.
            failed = None
    return CommandRun(programs, failed, output)


def read_error(run: CommandRun) -> list[str]:
    """Return the telling lines of a run's output, with credentials masked."""
    return [mask_command(line)[:_ERROR_LINE_CHARS] for line in outputs.find_telling_lines(redact(run.output))]


def drop_routine_lines(history: CommandHistory, lines: list[str]) -> list[str]:
    """Leave out the alarming lines that the session's commands have printed even when they worked."""
    return [line for line in lines if _digest_line(line) not in history.routine_lines]


def is_edit(call: ToolCall, effects: Effects) -> bool:
    """Whether a call has changed the code by hand. A program that writes as part of its work, such as `cp`, has not."""
    typed = [invocation for invocation in effects.invocations if commands.does_work(invocation)]
    if effects.writes and not typed:
        return not (call.failed and not call.command)
    if effects.writes and any(_IN_PLACE.fullmatch(word) for each in typed for word in each.words):
        return True
    return any(each.words[0] in _EDITING_PROGRAMS or _EDITING_VERBS.intersection(each.words[1:4]) for each in typed)


def is_export(invocation: Invocation) -> bool:
    """Whether this only sets variables for the commands after it."""
    return invocation.words == ("export",)


def add_variables(invocation: Invocation, variables: Iterable[str]) -> Invocation:
    """Return a command as it runs in a shell that has these variables already."""
    return replace(invocation, variables=(*variables, *invocation.variables))


def _digest_line(line: str) -> int:
    return xxh3_64_intdigest(line.encode(errors="replace"))
