"""How a shell command ended, as far as its host tells."""

from typing import NamedTuple

_STOPPED_STATUSES = (130, 137, 143)
"""What a shell reports of a program that was interrupted, killed or terminated."""


class Outcome(NamedTuple):
    """Whether a command failed, and what it printed. One that did not run to its end has neither."""

    failed: bool | None = None
    output: str | None = None


def build_outcome(status: object, output: str) -> Outcome:
    """Build the outcome of a command from the exit status that its host gives. Only a number is a status."""
    if not isinstance(status, int) or status < 0 or status in _STOPPED_STATUSES:
        return Outcome()
    return Outcome(status != 0, output)


def join_streams(stdout: str, stderr: str) -> str:
    """Return all that a command printed, for a host that keeps its two streams apart."""
    return "\n".join(filter(None, (stdout, stderr)))
