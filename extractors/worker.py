"""A parser process. One file can hang a parser, exhaust memory or crash it, so none runs in the sidecar."""

import faulthandler
import gc
import os
import signal
import sys
import threading
import time
import traceback

import msgspec

from postil.extractors import jobs
from postil.extractors.code.languages import language_of
from postil.extractors.recording import record_of, source_of
from postil.protocol.errors import Unreadable

_CHECK_SECONDS = 0.05


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    gc.freeze()
    gc.set_threshold(50_000)
    decoder: msgspec.msgpack.Decoder[jobs.Record | jobs.Outline] = msgspec.msgpack.Decoder(jobs.Record | jobs.Outline)
    guard = _Guard(parent=int(sys.argv[1]))
    while (message := jobs.receive(sys.stdin.buffer)) is not None:
        task = decoder.decode(message)
        guard.watch(task)
        reply = _answer(task)
        guard.rest()
        try:
            jobs.send(replies, reply)
        except OSError:
            break
    os._exit(0)


def _answer(task: jobs.Record | jobs.Outline) -> jobs.Reply:
    try:
        if isinstance(task, jobs.Record):
            return jobs.Reply(record_of(task.path, task.data, task.settings, without_grammar=task.without_grammar))
        from postil.extractors.code.tokens import outline

        language = language_of(task.path)
        return jobs.Reply(outline=outline(language, source_of(task.data)) if language else [])
    except Unreadable as error:
        return jobs.Reply(unreadable=str(error))
    except MemoryError:
        os._exit(jobs.OUT_OF_MEMORY)
    except Exception as error:
        traceback.print_exc()
        return jobs.Reply(unreadable=f"the extractor failed ({type(error).__name__}); please report this")


class _Guard:
    """Ends the process when a task takes too much time or memory, or when the parent has died under it."""

    def __init__(self, parent: int) -> None:
        self._parent = parent
        self._task: jobs.Task | None = None
        self._busy = threading.Event()
        self._nowhere = open(os.devnull, "w")  # noqa: SIM115
        threading.Thread(target=self._run, daemon=True).start()

    def watch(self, task: jobs.Task) -> None:
        # This timer needs no GIL, so it also ends a regular expression that never returns.
        faulthandler.dump_traceback_later(task.seconds, exit=True, file=self._nowhere)
        self._task = task
        self._busy.set()

    def rest(self) -> None:
        self._busy.clear()
        self._task = None
        faulthandler.cancel_dump_traceback_later()

    def _run(self) -> None:
        while self._busy.wait():
            task = self._task
            time.sleep(_CHECK_SECONDS)
            if task is not None and task is self._task:
                self._check(task)

    def _check(self, task: jobs.Task) -> None:
        import psutil

        process = psutil.Process()
        if process.memory_info().rss > task.settings.parse_memory_mb << 20:
            os._exit(jobs.OUT_OF_MEMORY)
        if self._parent not in (ancestor.pid for ancestor in process.parents()):
            os._exit(0)


if __name__ == "__main__":
    main()
