"""What commands print. Colour, links and progress appear only on a terminal."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from postil.protocol.calls import Job, Result

_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}
_BAR_CELLS = 24
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
"""A note may come from an agent, and must not steer the terminal."""


def show(result: Result, as_json: bool) -> None:
    print(msgspec.json.encode(result).decode() if as_json else _CONTROLS.sub("\ufffd", result.text))


def styled(text: str, style: str) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if _is_colourful() else text


def linked(text: str, path: str) -> str:
    return f"\x1b]8;;{Path(path).as_uri()}\x1b\\{text}\x1b]8;;\x1b\\" if _is_colourful() else text


@contextmanager
def progress_bar() -> Iterator[Job]:
    drawn = False

    def draw(done: int, total: int) -> None:
        nonlocal drawn
        drawn = True
        cells = done * _BAR_CELLS // max(total, 1)
        print(f"\rIndexing [{'#' * cells:-<{_BAR_CELLS}}] {done}/{total}", end="", file=sys.stderr, flush=True)

    try:
        yield Job(draw) if sys.stderr.isatty() else Job()
    finally:
        if drawn:
            print("\r" + " " * (_BAR_CELLS + 30) + "\r", end="", file=sys.stderr, flush=True)


def _is_colourful() -> bool:
    # The old Windows console prints escape codes as they are. The terminals that obey them set one of these.
    if sys.platform == "win32" and not os.environ.keys() & {"WT_SESSION", "TERM_PROGRAM", "TERM"}:
        return False
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
