"""Building the finding for a stale mention, with its message."""

from typing import Literal

from postil.memory.features.drift.commit_diffs import CommitDiff
from postil.memory.features.drift.renames import Successor
from postil.protocol.drift import Drift


def build_finding(
    kind: Literal["symbol", "path"],
    path: str,
    line: int,
    column: int,
    mention: str,
    diff: CommitDiff,
    successor: Successor | None,
    was_in: str | None = None,
) -> Drift:
    """Describe a mention of what `diff` removed from the file `was_in`. `line` counts from 0, as in a `Document`."""
    replacement = successor.name if successor and successor.is_certain else None
    if replacement:
        verb = "was renamed to" if kind == "symbol" else "is now"
        message = f"`{mention}` {verb} `{replacement}`"
    else:
        message = f"`{mention}` was removed"
        if was_in:
            message += f" from {was_in}"
        if diff.after:
            message += f" in {diff.after[:8]}"
        if successor:
            message += f"; it may now be `{successor.name}`"
    return Drift(
        kind=kind, path=path, line=line + 1, column=column, mention=mention, message=message, replacement=replacement
    )
