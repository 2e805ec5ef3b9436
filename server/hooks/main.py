"""Reading one event and printing one answer. Whatever happens, the host's turn goes on."""

import gc
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

_SECONDS = 5.0


def hook(arguments: Sequence[str]) -> NoReturn:
    gc.disable()  # Nearly all that is allocated is modules, which are never garbage.
    output = _Output("{}\n" if arguments[:1] == ["cursor"] else "")
    try:
        threading.Timer(_seconds(), _give_up, [output]).start()
        _answer(arguments, output)
    except Exception as error:
        _write(2, f"postil: {error}\n")
    finally:
        output.end()


class _Output:
    """At most one answer is printed, and in whole."""

    def __init__(self, silence: str) -> None:
        self._lock = threading.Lock()
        self._silence = silence
        """What to print when there is no answer. Cursor wants JSON every time."""

    def say(self, answer: bytes) -> None:
        with self._lock:
            _write(1, answer)
            self._silence = ""

    def end(self) -> NoReturn:
        """Always with 0, and without waiting for threads: a locked store or an open stdin may be holding one."""
        if self._lock.acquire(timeout=1):
            _write(1, self._silence)
        os._exit(0)


def _answer(arguments: Sequence[str], output: _Output) -> None:
    from postil.server.hooks.hosts import HOSTS

    if not arguments or arguments[0] not in HOSTS:
        _write(2, f"usage: postil hook {{{','.join(HOSTS)}}} < EVENT\n")
        return
    from postil.server.hooks.events import is_idle, read_event

    if not is_idle(event := read_event(sys.stdin.buffer.read()), arguments[0]):
        from postil.server.hooks.answering import answer

        answer(HOSTS[arguments[0]], event, os.environ, output.say)


def _give_up(output: _Output) -> None:
    _write(2, "postil: the hook gave up waiting. `postil doctor` checks the stores.\n")
    output.end()


def _seconds() -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(os.environ.get("POSTIL_HOOK_SECONDS", ""))) <= 600:
            return seconds
    return _SECONDS


def _write(descriptor: int, text: str | bytes) -> None:
    data = text if isinstance(text, bytes) else text.encode(errors="replace")
    with suppress(OSError):
        while data:
            data = data[os.write(descriptor, data) :]
