"""Learning pitfalls from the commands that a session runs.

A failed command is kept in the session's state for the next few commands. Each that works is compared with it, and if
`ranking/learning/remedies.py` finds them a pair, that is a *sighting* of a pitfall. Commands also test the pitfalls
that are known: a failing form that works casts doubt on one, and a remedy that does not help counts against it.
"""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta

import msgspec
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from postil.memory.features.learning import command_runs
from postil.memory.features.learning.command_runs import CommandRun, add_variables, is_export
from postil.memory.request import Request
from postil.protocol.extracted.effects import Effects, Invocation
from postil.protocol.methods.sessions import ToolCall
from postil.protocol.stored.pitfalls import Failure, Pitfall, Remedy, Sighting
from postil.protocol.text import clip
from postil.ranking.learning import commands, outputs, remedies
from postil.ranking.learning import pitfalls as rules
from postil.store.notes.command_history import CommandHistory

_MAX_FAILURES = 6
_MAX_FAILURE_AGE = 12
"""After this many commands, one that works is no longer taken for the remedy."""
_MAX_SIGHTINGS = 8
_MAX_ERROR_LINES = 3
_MAX_STEPS_DONE = 60
_COMMAND_CHARS = 400
_REFRESH_AFTER = timedelta(days=1)


def find_pitfalls(request: Request, programs: Iterable[str] | None = None) -> list[Pitfall]:
    """Return the project's pitfalls, or those of some programs. There are none while learning is off."""
    stores = request.notebook.open_existing() if request.settings.learning.enabled else None
    return stores.pitfalls.find(_find_cutoff(request), programs) if stores else []


def is_failing_form(pitfall: Pitfall, program: Invocation, history: CommandHistory) -> bool:
    """Whether a program is run in the way that failed, given what the session has exported and run before."""
    return rules.is_failing_form(pitfall, add_variables(program, history.exported), history.steps_done)


def observe_call(
    request: Request, history: CommandHistory, call: ToolCall, effects: Effects, cwd: str | None
) -> list[Pitfall]:
    """Learn from a call that has run. If it has failed, return the known pitfalls whose error it has met."""
    if command_runs.is_edit(call, effects):
        history.record_edit()
    if call.command:
        history.age_failures(_MAX_FAILURE_AGE)
    run = command_runs.read_run(request, history, call, effects, cwd)
    if run is None:
        return []
    if run.failed is None:
        _find_candidates(history, run.programs, run.output)
        return []
    known = find_pitfalls(request)
    if run.failed:
        return _observe_failure(request, history, run, effects, known)
    for program in run.programs:
        if not is_export(program):
            _test_pitfalls(request, history, program, known)
            _find_pair(request, history, program, knows_folder=cwd is not None)
        history.record_step(program, " ".join(commands.list_positionals(program)), _MAX_STEPS_DONE)
    return []


def _observe_failure(
    request: Request, history: CommandHistory, run: CommandRun, effects: Effects, known: list[Pitfall]
) -> list[Pitfall]:
    error = command_runs.read_error(run)
    if _has_cd_failed(effects, error):
        return []
    suspects = _find_suspects([program for program in run.programs if not is_export(program)], error)
    _find_candidates(history, suspects, run.output)
    for program in suspects:
        history.record_failure(Failure(invocation=program, error=error), _MAX_FAILURES)
    lines = outputs.split_lines(run.output) if known else []
    met = []
    for pitfall in known:
        if not rules.has_error(pitfall, lines):
            continue
        # A step may be needed more than once, so one that was done earlier does not count here.
        if any(rules.uses_remedy(pitfall.remedy, program, ()) for program in suspects):
            _count_against(request, history, pitfall)
        elif any(rules.may_be_answered(pitfall, program) for program in suspects):
            met.append(pitfall)
            if pitfall.doubted_by:
                _change(request, pitfall.id, lambda stored: replace(stored, doubted_by=[]))
    return sorted(met, key=lambda pitfall: -pitfall.session_count)


def _find_candidates(history: CommandHistory, programs: list[Invocation], output: str) -> None:
    """Record a possible remedy for each open failure whose error has gone, though the command may not have worked."""
    lines = outputs.split_lines(output) if history.failures else []
    for failure in history.failures:
        for program in programs:
            remedy = remedies.find_remedy(failure, program, failure.steps)
            if remedy and remedy.kind == "program" and not outputs.is_same_error(failure.error, lines):
                history.record_candidate(failure, remedy, program.text)


def _has_cd_failed(effects: Effects, error: Sequence[str]) -> bool:
    """Whether the command never got as far as its programs."""
    folders = [each.words[-1] for each in effects.invocations if each.words[0] in ("cd", "pushd")]
    return any("cd:" in line and folder in line for folder in folders for line in error)


def _find_suspects(programs: list[Invocation], error: Sequence[str]) -> list[Invocation]:
    """Return the program of a command that has failed: the only one, or else the one that its error names."""
    if len(programs) < 2:
        return programs
    text = "\n".join(error)
    named = [each for each in programs if any(_has_word(text, name) for name in commands.list_positionals(each)[:2])]
    if len({each.words[0] for each in named}) == 1:
        return named[:1]
    return programs[-1:] if programs[0].words[0] in ("source", ".") else []


def _has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<![\w.-]){re.escape(word)}(?!\.?[\w-])", text, re.IGNORECASE))


def _test_pitfalls(request: Request, history: CommandHistory, program: Invocation, known: list[Pitfall]) -> None:
    """Doubt the pitfalls whose failing form has just worked, and keep alive those whose remedy is in use."""
    session = _name_session(request)
    has_failed = any(failure.invocation.words[0] == program.words[0] for failure in history.failures)
    for pitfall in known:
        if is_failing_form(pitfall, program, history):
            if not has_failed and session not in (*pitfall.doubted_by, pitfall.sightings[0].session):
                _change(request, pitfall.id, lambda stored: rules.add_doubt(stored, session))
        elif request.now - pitfall.seen_at > _REFRESH_AFTER and rules.uses_remedy(
            pitfall.remedy, program, history.steps_done
        ):
            _change(request, pitfall.id, lambda stored: replace(stored, seen_at=request.now))


def _find_pair(request: Request, history: CommandHistory, worked: Invocation, *, knows_folder: bool) -> None:
    """Compare a program that has worked with the open failures, the latest first, and close those that it ends."""
    for failure in reversed(history.failures):
        error = command_runs.drop_routine_lines(history, failure.error)
        found = _describe_remedy(request, replace(failure, error=error), worked, knows_folder) if error else None
        if found:
            _add_sighting(request, replace(failure, error=error), *found)
        if found or commands.list_positionals(failure.invocation) == commands.list_positionals(worked):
            history.close_failure(failure)


def _describe_remedy(
    request: Request, failure: Failure, worked: Invocation, knows_folder: bool
) -> tuple[Remedy, str] | None:
    """Return the remedy that a working program shows for a failure, and the command line that uses it."""
    exports = [step for step in failure.steps if is_export(step)]
    steps = [step for step in failure.steps if not is_export(step)]
    program = add_variables(worked, (variable for step in exports for variable in step.variables))
    remedy = remedies.find_remedy(failure, program, steps)
    if remedy is None:
        candidate = failure.candidate
        return (candidate, failure.candidate_text) if candidate and rules.uses_remedy(candidate, program, ()) else None
    before = []
    if remedy.kind == "folder":
        if not _is_folder_sure(request, failure, program, knows_folder):
            return None
        import shlex

        before = [f"cd {shlex.quote(worked.folder)}"] if worked.folder else []
    elif remedy.kind == "variable":
        before = [step.text for step in exports]
    elif remedy.kind == "step":
        before = [step.text for step in remedies.select_steps(failure, steps)]
    return remedy, " && ".join([*before, worked.text])


def _is_folder_sure(request: Request, failure: Failure, worked: Invocation, knows_folder: bool) -> bool:
    """Whether a change of folder is one to keep: within the project, and not just to where a stray file was put.

    Where the host does not say where a command starts, the shell may have stayed in the folder of an earlier one.
    """
    folders = (failure.invocation.folder, worked.folder)
    if any(os.path.isabs(folder) or "?" in folder for folder in folders) or not (knows_folder or worked.folder):
        return False
    if not remedies.names_wrong_path(failure):
        return True
    return any(request.work_tree.is_file(os.path.join(worked.folder, word)) for word in worked.words[1:2])


def _add_sighting(request: Request, failure: Failure, remedy: Remedy, worked_text: str) -> None:
    sighting = Sighting(
        session=_name_session(request),
        at=request.now,
        failed=clip(failure.invocation.text, _COMMAND_CHARS),
        error=failure.error[:_MAX_ERROR_LINES],
        worked=clip(worked_text, _COMMAND_CHARS),
        operands=commands.list_operands(failure.invocation),
    )
    id = _identify(remedy)

    def add(stored: Pitfall | None) -> Pitfall:
        if stored is None:
            return Pitfall(id=id, remedy=remedy, sightings=[sighting], seen_at=request.now)
        is_new_session = all(earlier.session != sighting.session for earlier in stored.sightings)
        # Each kind of error is worth one sighting, so that a rare one is still recognised.
        others = [earlier for earlier in stored.sightings if not rules.is_repeat(earlier, sighting)]
        sightings, count = [sighting, *others][:_MAX_SIGHTINGS], stored.session_count + is_new_session
        return replace(stored, sightings=sightings, session_count=count, seen_at=request.now, doubted_by=[])

    request.notebook.open_or_create().pitfalls.change(id, _find_cutoff(request), add)


def _identify(remedy: Remedy) -> str:
    """Return a remedy's id. A script's path depends on the folder that it was run from, so only its name counts."""
    if remedy.kind == "program":
        remedy = replace(remedy, added=(remedy.added[0], *map(commands.name_of, remedy.added[1:])))
    return "p-" + xxh3_64_hexdigest(msgspec.json.encode(remedy))[:8]


def _count_against(request: Request, history: CommandHistory, pitfall: Pitfall) -> None:
    """Lower a pitfall's session count, because its error came despite its remedy. At zero, delete it."""
    if not history.record_refutation(pitfall.id):
        return
    if pitfall.session_count > 1:
        _change(request, pitfall.id, lambda stored: replace(stored, session_count=max(stored.session_count - 1, 1)))
    else:
        request.notebook.open_or_create().pitfalls.delete(pitfall.id)


def _change(request: Request, id: str, update: Callable[[Pitfall], Pitfall]) -> None:
    request.notebook.open_or_create().pitfalls.change(
        id, _find_cutoff(request), lambda stored: stored and update(stored)
    )


def _name_session(request: Request) -> str:
    """Return the session that a command counts for.

    A subagent's commands count for its parent, or one conversation could establish a pitfall by itself.
    """
    return request.top_session or request.caller.session or ""


def _find_cutoff(request: Request) -> datetime:
    return request.now - timedelta(days=request.settings.learning.days)
