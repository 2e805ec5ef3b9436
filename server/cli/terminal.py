"""Printing a command's results. Colour, links and progress appear only on a terminal."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from postil.protocol.calls import Job, Result
from postil.protocol.errors import BadParams, Conflict
from postil.server.cli.wording import reword_advice

_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}
_BAR_CELLS = 24
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_result(result: Result, as_json: bool, *, has_advice: bool = False) -> None:
    """Print a result as JSON or as text. The text loses its control characters, since an agent may have written it.

    With `has_advice`, the text may advise calling a tool, and the command is named instead.
    """
    if as_json:
        print(msgspec.json.encode(result).decode())
    else:
        print(_CONTROL_CHARACTER.sub("\ufffd", reword_advice(result.text) if has_advice else result.text))


def confirm_deletion(question: str, refusal: str) -> None:
    """Ask the question, and raise unless the answer is yes. With no terminal to ask at, refuse with `refusal`."""
    if not sys.stdin.isatty():
        raise BadParams(refusal)
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline(100).strip().lower() not in ("y", "yes"):
        raise Conflict("Nothing was deleted.")


def apply_style(text: str, style: str) -> str:
    """Wrap text in the escape codes of a colour, `bold` or `dim`."""
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if _supports_escape_codes() else text


def link_to_file(text: str, path: str) -> str:
    """Make text a terminal hyperlink to the file at an absolute path."""
    return f"\x1b]8;;{Path(path).as_uri()}\x1b\\{text}\x1b]8;;\x1b\\" if _supports_escape_codes() else text


@contextmanager
def progress_bar() -> Iterator[Job]:
    """Give the block a job whose progress is drawn on standard error, and erase the bar afterwards."""
    is_drawn = False

    def draw(done: int, total: int) -> None:
        nonlocal is_drawn
        is_drawn = True
        cells = done * _BAR_CELLS // max(total, 1)
        bar = ("#" * cells).ljust(_BAR_CELLS, "-")
        print(f"\rIndexing [{bar}] {done}/{total}", end="", file=sys.stderr, flush=True)

    try:
        yield Job(draw) if sys.stderr.isatty() else Job()
    finally:
        if is_drawn:
            print("\r" + " " * (_BAR_CELLS + 30) + "\r", end="", file=sys.stderr, flush=True)


def _supports_escape_codes() -> bool:
    # The old Windows console prints escape codes as they are. The terminals that obey them set one of these.
    if sys.platform == "win32" and not os.environ.keys() & {"WT_SESSION", "TERM_PROGRAM", "TERM"}:
        return False
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
