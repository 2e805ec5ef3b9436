"""A pitfall's life: how sure it is, and which commands it concerns.

A pitfall that one session has met is *new*, and only answers its error. Once two have met it, it is *established*, and
is told beforehand. When its failing form works again it has *faded*: it is no longer told, unless its error returns.
"""

import posixpath
from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import Literal

from msgspec.structs import replace

from postil.protocol.extracted.effects import Invocation
from postil.protocol.stored.pitfalls import Pitfall, Remedy, Sighting
from postil.ranking.learning import commands, outputs

SESSIONS_TO_ESTABLISH = 2
SESSIONS_PER_DOUBT = 4
"""A pitfall outlasts one session of doubt for every so many that have met it."""
MAX_OUTLASTED_DOUBTS = 2

Standing = Literal["new", "established", "faded"]


def standing(pitfall: Pitfall) -> Standing:
    """Return how far a pitfall is trusted."""
    if len(pitfall.doubted_by) > min(pitfall.session_count // SESSIONS_PER_DOUBT, MAX_OUTLASTED_DOUBTS):
        return "faded"
    return "established" if pitfall.session_count >= SESSIONS_TO_ESTABLISH else "new"


def may_hold(pitfall: Pitfall) -> bool:
    """Whether a pitfall is sure enough to stop a call. A set-up step may have been done already, so it never is."""
    return standing(pitfall) == "established" and not pitfall.doubted_by and pitfall.remedy.kind != "step"


def is_failing_form(pitfall: Pitfall, invocation: Invocation, steps_done: Collection[str]) -> bool:
    """Whether a command is run in the way that failed.

    An option or variable may matter for some targets only, so what its sightings have in common must be there too.
    """
    remedy = pitfall.remedy
    if commands.find_stem(invocation)[: len(remedy.command)] != remedy.command:
        return False
    if uses_remedy(remedy, invocation, steps_done):
        return False
    if remedy.kind == "folder":
        return invocation.folder in remedy.removed
    targets, operands = [sighting.operands for sighting in pitfall.sightings], commands.list_operands(invocation)
    if remedy.kind == "program":  # One that cannot run one type of file may well run another.
        types = {_find_file_type(target) for target in targets}
        return "" in types or _find_file_type(operands) in (*types, "")
    tried = {word for sighting in pitfall.sightings for word in sighting.failed.split()}
    options = {word for word in commands.list_arguments(invocation) if commands.is_option(word)}
    if remedy.kind == "option" and not options <= tried:
        return False  # An option that is new may ask for another job, or be the remedy in another spelling.
    if all(target == targets[0] for target in targets):
        return operands == targets[0]
    shared = [words[0] for words in takewhile(lambda words: len(set(words)) == 1, zip(*targets, strict=False))]
    return operands[: len(shared)] == shared


def uses_remedy(remedy: Remedy, invocation: Invocation, steps_done: Collection[str]) -> bool:
    """Whether a command is run in the way that worked. `steps_done` are the session's earlier commands."""
    stem = commands.find_stem(invocation)
    if remedy.kind == "program":
        return remedy.added in (invocation.words[: len(remedy.added)], stem)
    if not set(remedy.command) <= set(invocation.words):
        return False
    if remedy.kind == "variable":
        return commands.list_variables(invocation).keys() >= set(remedy.added)
    if remedy.kind == "folder":
        return invocation.folder in remedy.added
    if remedy.kind == "step":
        return all(step in steps_done for step in remedy.added)
    arguments = f" {' '.join(commands.list_arguments(invocation))} "
    has_added = all(f" {option} " in arguments for option in remedy.added)
    return has_added and not any(f" {option} " in arguments for option in remedy.removed)


def has_error(pitfall: Pitfall, lines: Sequence[str]) -> bool:
    """Whether these lines of output hold an error with which the pitfall was met."""
    return any(outputs.is_same_error(sighting.error, lines) for sighting in pitfall.sightings)


def may_be_answered(pitfall: Pitfall, invocation: Invocation) -> bool:
    """Whether a pitfall's remedy could apply to a command that has met its error."""
    return invocation.words[0] == pitfall.remedy.command[0]


def is_repeat(earlier: Sighting, later: Sighting) -> bool:
    """Whether a sighting adds nothing to an earlier one but its time."""
    return earlier.operands == later.operands and outputs.is_same_error(earlier.error[:1], later.error)


def add_doubt(pitfall: Pitfall, session: str) -> Pitfall:
    """Return a pitfall with one more session in which its failing form has worked."""
    return replace(pitfall, doubted_by=[*pitfall.doubted_by, session][-MAX_OUTLASTED_DOUBTS - 1 :])


def _find_file_type(operands: Sequence[str]) -> str:
    extension = posixpath.splitext(operands[0])[1] if operands else ""
    return extension if extension[1:].isalpha() else ""
