"""The error channel: the notes that describe what a failed command printed."""

from collections.abc import Iterator

from postil.memory.request import Request
from postil.protocol.extracted.effects import Effects, Invocation
from postil.protocol.methods.sessions import ToolCall
from postil.protocol.stored.notes import Note
from postil.ranking.learning.outputs import guess_failed

_PRINTERS = frozenset(
    """ack ag awk bat cat cd cut diff echo egrep fd fgrep find grep head jq journalctl less ls more nl printf pwd rg sed
    sleep sort strings tac tail tee tr true uniq wc xargs zcat""".split()  # noqa: SIM905
)
_PRINTING_SUBCOMMANDS = frozenset({"blame", "diff", "grep", "log", "logs", "show", "view"})
_FIRST_ARGUMENTS = 3


def find_notes_on_failure(request: Request, call: ToolCall, effects: Effects) -> Iterator[Note]:
    """Yield the notes that describe a command's error, the closest first. One that did not fail has none."""
    if error := _extract_error(call, effects):
        recall_index = request.recall_index
        for match in recall_index.errors.match(error, call.command or ""):
            yield recall_index.notes[match.id]


def _extract_error(call: ToolCall, effects: Effects) -> str:
    """Return the part of a command's output that may hold its error. It is empty if the command did not fail."""
    output = call.output or ""
    runs = effects.invocations
    # What a wrapper runs follows it, and has no text of its own.
    innermost = [run for run, after in zip(runs, [*runs[1:], None], strict=False) if not after or after.text]
    if runs and all(_program(run) in _PRINTERS for run in innermost):
        # The output is some file's text, apart from the lines in which these programs complain.
        prefixes = tuple(f"{_program(run)}: " for run in runs)
        lines = output.splitlines() if call.failed is not False else []
        return "\n".join(line for line in lines if line.startswith(prefixes))
    if call.failed:
        return output
    is_unknown = call.failed is None or any(run.is_status_hidden and not _only_prints(run) for run in runs)
    # Where the output leaves the outcome in doubt, a note that describes it settles the doubt.
    may_have_failed = is_unknown and not all(map(_only_prints, innermost)) and guess_failed(output) is not False
    return output if may_have_failed else ""


def _only_prints(run: Invocation) -> bool:
    """Whether a program shows text that others wrote, such as a file, a log or a commit."""
    return _program(run) in _PRINTERS or not _PRINTING_SUBCOMMANDS.isdisjoint(run.words[1 : _FIRST_ARGUMENTS + 1])


def _program(run: Invocation) -> str:
    return run.words[0].rpartition("/")[2]
