"""A plan, which is printed or carried out."""

import shutil
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

from postil.protocol.errors import NotFound

THIS_POSTIL = [sys.executable, "-P", "-m", "postil"]
"""A host may start with another PATH than this shell's."""


class Step(NamedTuple):
    description: str
    perform: Callable[[], object]


def carry_out(steps: Sequence[Step], needs: dict[str, str], *, dry_run: bool) -> None:
    """`needs` holds the programs that must be on PATH, each with what to do if it is not."""
    if not steps:
        print("Nothing to change.")
        return
    missing = " ".join(f"{name} is not on PATH. {advice}" for name, advice in needs.items() if not shutil.which(name))
    if dry_run:
        if missing:
            print(f"postil: {missing}", file=sys.stderr)
        for step in steps:
            print(f"Would {step.description}")
        return
    if missing:
        raise NotFound(missing)
    for step in steps:
        print(step.description[0].upper() + step.description[1:], flush=True)
        step.perform()
    print("Done. It takes effect when the host next starts.")
