"""The main module of a parser process.

One file can hang a parser, exhaust memory or crash it, so no parser runs in the sidecar itself.
"""

import faulthandler
import gc
import importlib
import os
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from functools import cache

import msgspec

from postil.extractors import jobs
from postil.extractors.code.languages import language_of
from postil.extractors.declarative.formats import declarative_format_of
from postil.extractors.decoding import decode
from postil.extractors.documents.formats import document_format_of
from postil.protocol.errors import Unreadable
from postil.protocol.settings import IndexSettings

if sys.platform == "linux":
    import fcntl

_CHECK_SECONDS = 0.5
_SAMPLES = {"README.md": b"# Title\n\nCall `main`.\n", "settings.yml": b"url: https://host\ntoken: $TOKEN\n"}
_AnyJob = jobs.RecordJob | jobs.TokensJob | jobs.FactsJob | jobs.ShellJob


def main() -> None:
    """Answer jobs from standard input until it closes. The first argument is the parent's process id."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    if "--warm" in sys.argv:
        _warm_up()
    gc.freeze()
    gc.set_threshold(50_000)
    decoder: msgspec.msgpack.Decoder[_AnyJob] = msgspec.msgpack.Decoder(_AnyJob)
    watchdog = _Watchdog(int(sys.argv[1]), results.fileno())
    while (message := jobs.receive(sys.stdin.buffer)) is not None:
        job = decoder.decode(message)
        if not isinstance(job, jobs.ShellJob):
            _load_extractors()
        with suppress(Exception):  # The job will meet the same error, and report it.
            _load_parser(job)
        watchdog.arm(job)
        result = _run_job(job)
        watchdog.disarm()
        try:
            jobs.send(results, result)
        except OSError:
            break
    os._exit(0)


def _warm_up() -> None:
    """Load the readers and compile the patterns that nearly every project needs, by reading a sample of each."""
    _load_extractors()
    importlib.import_module("postil.extractors.code.symbols")
    for path, data in _SAMPLES.items():
        _run_job(jobs.RecordJob(path, data, IndexSettings()))


@cache
def _load_extractors() -> None:
    """Load numpy and chardet before a file's time starts to count. A shell command needs neither."""
    importlib.import_module("postil.extractors.recording")
    decode(b"chardet loads its models on first use")


def _load_parser(job: jobs.ParserJob) -> None:
    """Load a file's grammar or reader before its time starts to count. A virus scanner can make that take seconds."""
    if isinstance(job, jobs.ShellJob):
        importlib.import_module("postil.extractors.shell.effects")
    elif language := language_of(job.path, job.data):
        importlib.import_module("postil.extractors.code.symbols")
        importlib.import_module(language.grammar.partition(":")[0])
    elif document_format := document_format_of(job.path):
        importlib.import_module("postil.extractors.documents.sections")
        document_format.load_reader()
    elif declarative_format := declarative_format_of(job.path):
        from postil.extractors.declarative.symbols import load_parser

        load_parser(declarative_format)


def _run_job(job: _AnyJob) -> jobs.JobResult:
    try:
        if isinstance(job, jobs.ShellJob):
            from postil.extractors.shell.effects import find_effects

            return jobs.JobResult(effects=find_effects(job.data.decode(), job.dialect))
        from postil.extractors.recording import build_record, reason_for_bulk
        from postil.extractors.text.preparing import prepare, tokenize

        if isinstance(job, jobs.RecordJob):
            return jobs.JobResult(build_record(job.path, job.data, job.settings, without_grammar=job.without_grammar))
        if isinstance(job, jobs.FactsJob):
            from postil.extractors.references.facts import build_facts

            facts = build_facts(prepare(job.path, decode(job.data, job.settings.encodings), masks_code=True))
            return jobs.JobResult(facts=([*facts.occurrences, *facts.renames], msgspec.msgpack.encode(facts)))
        if not language_of(job.path, job.data) and reason_for_bulk(job.path, job.data, job.settings):
            return jobs.JobResult()
        file = prepare(job.path, decode(job.data, job.settings.encodings), masks_code=False)
        return jobs.JobResult(outline=tokenize(file))
    except Unreadable as error:
        return jobs.JobResult(unreadable=str(error))
    except MemoryError:
        os._exit(jobs.OUT_OF_MEMORY)
    except Exception as error:
        traceback.print_exc()
        return jobs.JobResult(unreadable=f"the extractor failed ({type(error).__name__}); please report this")


class _Watchdog:
    """Ends the process when a job takes too long, or when the parent dies during one."""

    def __init__(self, parent: int, results: int) -> None:
        self._parent = parent
        self._results = results
        self._busy = threading.Event()
        if sys.platform == "win32":
            self._devnull = open(os.devnull, "w")  # noqa: SIM115
        else:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
        if sys.platform == "linux":
            signal.signal(signal.SIGIO, signal.SIG_DFL)
            fcntl.fcntl(results, fcntl.F_SETOWN, os.getpid())
        threading.Thread(target=self._run, daemon=True).start()

    def arm(self, job: jobs.ParserJob) -> None:
        """Start the clock for `job`."""
        # Neither timer needs the GIL, so they also end a regular expression that never returns.
        if sys.platform == "win32":
            faulthandler.dump_traceback_later(job.seconds, exit=True, file=self._devnull)  # It starts a thread.
        else:
            signal.setitimer(signal.ITIMER_REAL, job.seconds)
        self._exit_when_pipe_closes(True)
        self._busy.set()

    def disarm(self) -> None:
        """Stop the clock, since the job is done."""
        self._busy.clear()
        self._exit_when_pipe_closes(False)
        if sys.platform == "win32":
            faulthandler.cancel_dump_traceback_later()
        else:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _exit_when_pipe_closes(self, armed: bool) -> None:
        """Have Linux send a fatal SIGIO when the parent's end of the pipe closes. That needs no GIL either."""
        if sys.platform == "linux":
            fcntl.fcntl(self._results, fcntl.F_SETFL, os.O_ASYNC if armed else 0)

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
