"""The hook process. Whatever goes wrong, it exits soon and with status 0, so that the host's turn goes on."""

import gc
import os
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from postil.server.hooks.claims import claim_event
from postil.server.hooks.handoff import hand_off
from postil.server.hosts import find_hook_host, hook_hosts
from postil.server.hosts.base import HookHost

_DEFAULT_TIMEOUT_SECONDS = 5.0
_MAX_TIMEOUT_SECONDS = 600
_MAX_EVENT_BYTES = 64 << 20
_SERVER_WAIT_SHARE = 0.05
"""The share of the time limit in which a server must show that it is running. The rest is left for the fallback."""
_PARSE_TIME_SHARE = 0.7
"""The share in which a shell command must be parsed. The rest is left for holding one that was not."""
_STDOUT, _STDERR = 1, 2


def run_hook(arguments: Sequence[str]) -> NoReturn:
    """Answer the event on standard input for the host that the first argument names, and exit."""
    gc.disable()  # Nearly all that is allocated is modules, which are never garbage.
    output = _HookOutput()
    try:
        if arguments and (host := find_hook_host(arguments[0])):
            output.fallback = host.empty_output
            timeout = _read_timeout()
            threading.Timer(timeout, _give_up, [output]).start()
            parse_deadline = time.monotonic() + timeout * _PARSE_TIME_SHARE
            data = sys.stdin.buffer.read(_MAX_EVENT_BYTES + 1)
            if len(data) > _MAX_EVENT_BYTES:
                raise ValueError(f"An event may have at most {_MAX_EVENT_BYTES >> 20} MB.")
            wait = timeout * _SERVER_WAIT_SHARE
            if claim_event(data) and not hand_off(host, data, wait, parse_deadline, output.write_reply, _report):
                _answer_event(host, data, parse_deadline, output)
        else:
            names = ",".join(known.name for known in hook_hosts())
            _write(_STDERR, f"usage: postil hook {{{names}}} < EVENT\n")
    except Exception as error:
        _report(str(error))
    finally:
        output.exit()


class _HookOutput:
    """Standard output, shared by the main thread and the timer. A reply is printed whole or not at all."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.fallback = ""
        """What to print on exit if no reply has been written."""

    def write_reply(self, reply: bytes) -> None:
        """Print the reply, in place of the fallback. An empty one changes nothing."""
        with self._lock:
            if reply:
                _write(_STDOUT, reply)
                self.fallback = ""

    def exit(self) -> NoReturn:
        """Exit with status 0, without waiting for threads: a locked store or an open stdin may be blocking one."""
        if self._lock.acquire(timeout=1):
            _write(_STDOUT, self.fallback)
        os._exit(0)


def _answer_event(host: HookHost, data: bytes, parse_deadline: float, output: _HookOutput) -> None:
    """Answer the event in this process, which takes several times as long as handing it to a server."""
    _import_msgspec()
    from postil.server.hooks.events import needs_no_work, parse_event

    event = parse_event(data)
    if not needs_no_work(host, event):
        from postil.server.hooks.handlers import handle_event

        handle_event(host, event, os.environ, output.write_reply, parse_deadline)


def _import_msgspec() -> None:
    """Import msgspec without `typing_extensions`, which is optional to it and takes as long as Python's own start."""
    if "typing_extensions" not in sys.modules:
        sys.modules["typing_extensions"] = None  # type: ignore[assignment]
        try:
            import msgspec  # noqa: F401
        finally:
            del sys.modules["typing_extensions"]


def _give_up(output: _HookOutput) -> None:
    _report("the hook gave up waiting. Run `postil doctor` to look for the cause.")
    output.exit()


def _report(problem: str) -> None:
    _write(_STDERR, f"postil: {problem}\n")


def _read_timeout() -> float:
    with suppress(ValueError):
        seconds = float(os.environ.get("POSTIL_HOOK_SECONDS", ""))
        if 0 < seconds <= _MAX_TIMEOUT_SECONDS:
            return seconds
    return _DEFAULT_TIMEOUT_SECONDS


def _write(descriptor: int, text: str | bytes) -> None:
    """Write all of `text` without buffering, since `os._exit` flushes nothing. A closed pipe is no error."""
    data = text if isinstance(text, bytes) else text.encode(errors="replace")
    with suppress(OSError):
        while data:
            written = os.write(descriptor, data)
            data = data[written:]
