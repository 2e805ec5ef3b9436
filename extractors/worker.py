"""A parser process. One file can hang a parser, exhaust memory or crash it, so none runs in the sidecar."""

import faulthandler
import gc
import importlib
import os
import signal
import sys
import threading
import time
import traceback
from functools import cache

import msgspec

from postil.extractors import jobs
from postil.extractors.code.languages import language_of
from postil.extractors.decoding import decode
from postil.protocol.errors import Unreadable

if sys.platform == "linux":
    import fcntl

_CHECK_SECONDS = 0.5
_AnyTask = jobs.Record | jobs.Outline | jobs.Shell


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    if "--warm" in sys.argv:
        _load_recording()
    gc.freeze()
    gc.set_threshold(50_000)
    decoder: msgspec.msgpack.Decoder[_AnyTask] = msgspec.msgpack.Decoder(_AnyTask)
    guard = _Guard(int(sys.argv[1]), replies.fileno())
    while (message := jobs.receive(sys.stdin.buffer)) is not None:
        task = decoder.decode(message)
        if not isinstance(task, jobs.Shell):
            _load_recording()
        guard.watch(task)
        reply = _answer(task)
        guard.rest()
        try:
            jobs.send(replies, reply)
        except OSError:
            break
    os._exit(0)


@cache
def _load_recording() -> None:
    """Before a file's time starts to count. It brings numpy, which a shell command does not need."""
    importlib.import_module("postil.extractors.recording")
    decode(b"chardet loads its models on first use")


def _answer(task: _AnyTask) -> jobs.Reply:
    try:
        if isinstance(task, jobs.Shell):
            from postil.extractors.shell.effects import effects_of

            return jobs.Reply(effects=effects_of(task.data.decode()))
        from postil.extractors.recording import record_of, source_of

        if isinstance(task, jobs.Record):
            return jobs.Reply(record_of(task.path, task.data, task.settings, without_grammar=task.without_grammar))
        from postil.extractors.code.tokens import outline

        language = language_of(task.path, task.data)
        return jobs.Reply(
            outline=outline(language, source_of(decode(task.data, task.settings.encodings))) if language else []
        )
    except Unreadable as error:
        return jobs.Reply(unreadable=str(error))
    except MemoryError:
        os._exit(jobs.OUT_OF_MEMORY)
    except Exception as error:
        traceback.print_exc()
        return jobs.Reply(unreadable=f"the extractor failed ({type(error).__name__}); please report this")


class _Guard:
    """Ends the process when a task takes too long, or when the parent has died under it."""

    def __init__(self, parent: int, replies: int) -> None:
        self._parent = parent
        self._replies = replies
        self._busy = threading.Event()
        self._nowhere = open(os.devnull, "w")  # noqa: SIM115
        if sys.platform == "linux":
            signal.signal(signal.SIGIO, signal.SIG_DFL)
            fcntl.fcntl(replies, fcntl.F_SETOWN, os.getpid())
        threading.Thread(target=self._run, daemon=True).start()

    def watch(self, task: jobs.Task) -> None:
        # This timer needs no GIL, so it also ends a regular expression that never returns.
        faulthandler.dump_traceback_later(task.seconds, exit=True, file=self._nowhere)
        self._die_with_pipe(True)
        self._busy.set()

    def rest(self) -> None:
        self._busy.clear()
        self._die_with_pipe(False)
        faulthandler.cancel_dump_traceback_later()

    def _die_with_pipe(self, armed: bool) -> None:
        """Linux sends a fatal SIGIO when the other end closes, which needs no GIL either."""
        if sys.platform == "linux":
            fcntl.fcntl(self._replies, fcntl.F_SETFL, os.O_ASYNC if armed else 0)

    def _run(self) -> None:
        while self._busy.wait():
            time.sleep(_CHECK_SECONDS)
            if self._is_orphan():
                os._exit(0)

    def _is_orphan(self) -> bool:
        if sys.platform == "win32":
            import psutil

            return not psutil.pid_exists(self._parent)
        return os.getppid() != self._parent


if __name__ == "__main__":
    main()
