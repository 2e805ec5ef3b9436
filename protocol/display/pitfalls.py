"""A pitfall as text."""

from itertools import pairwise

from msgspec.structs import replace

from postil.protocol.stored.pitfalls import Pitfall
from postil.protocol.text import format_count, one_line

_COMMAND_CHARS = 200
_ERROR_CHARS = 120
_WARNING_ERROR_CHARS = 70


def format_advice(pitfall: Pitfall) -> str:
    """Say in one sentence what to do differently."""
    remedy, latest = pitfall.remedy, pitfall.sightings[0]
    if remedy.kind == "option":
        remedy = replace(remedy, added=tuple(_restore_path(option, latest.worked) for option in remedy.added))
    command = _quote(" ".join(remedy.command))
    added, removed = (_quote(" ".join(words) or ".") for words in (remedy.added, remedy.removed))
    if remedy.kind == "program":
        return f"Use {added} in place of {command}."
    if remedy.kind == "variable":
        return f"Set {added} for {command}."
    if remedy.kind == "folder":
        return f"Run {command} in {added if any(remedy.added) else 'the top folder'}."
    if remedy.kind == "step":
        return f"{command} may need a step first."
    if remedy.added and remedy.removed:
        return f"Give {command} {added} in place of {removed}."
    return f"Give {command} {added}." if remedy.added else f"Run {command} without {removed}."


def format_pitfall(pitfall: Pitfall) -> str:
    """Give a pitfall's advice and its latest evidence, on one line."""
    latest = pitfall.sightings[0]
    error = f' with "{one_line(latest.error[0], _ERROR_CHARS)}"' if latest.error else ""
    evidence = f"{_quote(latest.failed)} failed{error}; {_quote(latest.worked)} got past that"
    return f"{format_advice(pitfall)} {evidence} ({format_count(pitfall.session_count, 'session')})."


def format_warning(pitfall: Pitfall) -> str:
    """Give a pitfall in short, for a model that has not met it yet. The command is added if the advice needs it."""
    latest = pitfall.sightings[0]
    example = f" As in {_quote(latest.worked)}." if pitfall.remedy.kind in ("variable", "step") else ""
    error = f' Otherwise: "{one_line(latest.error[0], _WARNING_ERROR_CHARS)}"' if latest.error else ""
    return f"{format_advice(pitfall)}{example}{error}"


def _restore_path(option: str, command: str) -> str:
    """Spell an option as a command does. A remedy keeps only the last part of a path, which would mislead."""
    name, _, value = option.partition(" ")
    typed = (word for before, word in pairwise(command.split()) if before == name and word.endswith(f"/{value}"))
    return next((f"{name} {path}" for path in typed), option)


def _quote(command: str) -> str:
    return f"`{one_line(command, _COMMAND_CHARS)}`"
