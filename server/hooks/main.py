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
    """Always exits 0, and without waiting for threads: a locked store or an open stdin may be holding one."""
    gc.disable()  # Nearly all that is allocated is modules, which are never garbage.
    printing = threading.Lock()
    try:
        worker = threading.Thread(target=_answer, args=(arguments, printing), daemon=True)
        worker.start()
        worker.join(seconds := _seconds())
        if worker.is_alive():
            _write(2, f"postil: the hook gave up after {seconds:g} s. `postil doctor` checks the stores.\n")
        if printing.acquire(timeout=0) and arguments[:1] == ["cursor"]:
            _write(1, "{}\n")  # Cursor wants JSON every time.
    finally:
        os._exit(0)


def _answer(arguments: Sequence[str], printing: threading.Lock) -> None:
    def say(output: bytes) -> None:
        if printing.acquire(timeout=0):
            _write(1, output)

    try:
        from postil.server.hooks.hosts import HOSTS

        if not arguments or arguments[0] not in HOSTS:
            _write(2, f"usage: postil hook {{{','.join(HOSTS)}}} < EVENT\n")
            return
        from postil.server.hooks.answering import answer

        answer(HOSTS[arguments[0]], sys.stdin.buffer.read(), os.environ, say)
    except Exception as error:
        _write(2, f"postil: {error}\n")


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
