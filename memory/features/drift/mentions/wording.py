"""How a stale mention is put to the reader."""

from typing import Literal

from postil.memory.features.drift.commit_diffs import CommitDiff
from postil.memory.features.drift.renames import Successor
from postil.protocol.drift import Drift


def finding(
    kind: Literal["symbol", "path"],
    path: str,
    line: int,
    column: int,
    mention: str,
    step: CommitDiff,
    heir: Successor | None,
    was_in: str | None = None,
) -> Drift:
    """`line` counts from 0, as in a `Document`."""
    when = f" in {step.after[:8]}" if step.after else ""
    replacement = heir.name if heir and heir.is_certain else None
    if replacement:
        message = f"`{mention}` {'was renamed to' if kind == 'symbol' else 'is now'} `{replacement}`"
    else:
        message = f"`{mention}` was removed{f' from {was_in}' if was_in else ''}{when}"
        message += f"; it may now be `{heir.name}`" if heir else ""
    return Drift(
        kind=kind, path=path, line=line + 1, column=column, mention=mention, message=message, replacement=replacement
    )
