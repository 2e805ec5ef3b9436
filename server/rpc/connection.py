"""Routing: our operations run on threads, standard LSP goes to pygls, and every request gets one answer."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import anyio
import msgspec
from anyio.abc import TaskGroup

from postil.memory.service import Memory
from postil.protocol.calls import Caller, Job, Operation, checked
from postil.protocol.errors import BadParams, PostilError
from postil.protocol.operations import OPERATIONS
from postil.protocol.text import decode_json
from postil.server.lsp.editor import Editor
from postil.server.rpc import replies
from postil.server.rpc.frames import BadFrame, FrameWriter
from postil.server.rpc.lifetime import Lifetime
from postil.server.rpc.relay import Work
from postil.server.rpc.replies import Id, Progress

_log = logging.getLogger(__name__)
_ID = re.compile(rb'^\s*\{[^{\[]*?"id"\s*:\s*(-?\d{1,18}|"[\w.:-]*")\s*[,}]')
_MAX_THREADS = 32


class _Request(msgspec.Struct):
    id: int | str
    method: str
    params: Any = None


_decode_request = msgspec.json.Decoder(_Request).decode


class Connection:
    def __init__(self, memory: Memory, writer: FrameWriter, tasks: TaskGroup, lifetime: Lifetime) -> None:
        self._memory = memory
        self._writer = writer
        self._tasks = tasks
        self._lifetime = lifetime
        # Each method has its own threads, so that a flood of slow requests holds up no query.
        self._threads: dict[str, anyio.CapacityLimiter] = defaultdict(lambda: anyio.CapacityLimiter(_MAX_THREADS))
        self._jobs: dict[object, Job] = {}
        self._last_notice: anyio.Event | None = None
        self._shutting_down = False
        self._received = 0
        self.editor = Editor(memory, writer, self._in_order, self._in_turn, lifetime.follow)

    def sort(self, frames: Iterator[bytes | BadFrame], to_loop: Callable[[Work], object]) -> Iterator[Work]:
        """Yield the quick requests that have nothing to wait for, and pass all else to the event loop."""
        passed = 0
        for frame in frames:
            is_clear = passed == self._received and not self._shutting_down
            if is_clear and (not self._last_notice or self._last_notice.is_set()) and (work := self._quick(frame)):
                yield work
            else:
                passed += 1
                to_loop(partial(self._receive_in_turn, frame))

    @property
    def is_answering(self) -> bool:
        return bool(self._jobs)

    def _quick(self, frame: bytes | BadFrame) -> Work | None:
        try:
            request = _decode_request(frame) if isinstance(frame, bytes) else None
        except (ValueError, msgspec.DecodeError, RecursionError):
            return None
        operation = OPERATIONS.get(request.method) if request else None
        if not (request and operation and operation.quick) or len(self._jobs) >= _MAX_THREADS:
            return None
        job = self._jobs["id", request.id] = Job()
        return partial(self._answer, request.id, operation, request.params, job)

    def _receive_in_turn(self, frame: bytes | BadFrame) -> None:
        try:
            self._receive(frame)
        finally:
            self._received += 1

    def _receive(self, frame: bytes | BadFrame) -> None:
        if isinstance(frame, BadFrame):
            self._refuse(_id_in(frame.start), replies.PARSE_ERROR, f"[BAD_FRAME] {frame.problem} Send it again.")
            return
        try:
            message = decode_json(frame)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            self._refuse(_id_in(frame), replies.PARSE_ERROR, f"[BAD_FRAME] The body is not UTF-8 JSON: {error}.")
            return
        id = message.get("id") if isinstance(message, dict) else None
        if isinstance(id, bool) or not isinstance(id, Id) or not isinstance(message, dict):
            problem = "A message is one JSON object whose id is a number or a string. Batches are not supported."
            self._refuse(None, replies.INVALID_REQUEST, f"[BAD_REQUEST] {problem}")
        elif isinstance(message.get("method"), str):
            self._route(message, id)
        elif "method" not in message and ("result" in message or "error" in message):
            self.editor.receive(message)
        else:
            self._refuse(id, replies.INVALID_REQUEST, "[BAD_REQUEST] The message names no method.")

    def cancel_all(self) -> None:
        for job in list(self._jobs.values()):
            job.cancelled.set()

    def _route(self, message: dict[str, Any], id: Id) -> None:
        method, params, is_request = message["method"], message.get("params"), "id" in message
        if method == "exit":
            if is_request:
                self._writer.write(replies.outcome(id, method, lambda: None))
            self._lifetime.end(0 if self._shutting_down else 1)
        elif method in ("$/cancelRequest", "window/workDoneProgress/cancel") and not is_request:
            self._cancel(params)
        elif self._shutting_down:
            if is_request:
                self._refuse(id, replies.INVALID_REQUEST, "[SHUT_DOWN] The sidecar has shut down. Start another.")
        elif method == "shutdown" and is_request:
            self._shutting_down = True
            self._writer.write(replies.outcome(id, method, lambda: None))
        elif operation := OPERATIONS.get(method):
            if is_request:
                job = self._jobs["id", id] = Job()
                answer = partial(self._answer, id, operation, params, job)
                self._tasks.start_soon(self._after, self._last_notice, answer, method)
            else:
                self._in_order(partial(self._perform, operation, params, Job()))
        else:
            self.editor.receive(message)

    def _cancel(self, params: object) -> None:
        for key, value in params.items() if isinstance(params, dict) else ():
            if isinstance(value, int | str) and (job := self._jobs.get((key, value))):
                job.cancelled.set()

    def _in_order(self, work: Callable[[], object]) -> None:
        """Run a notification's work after that of the notifications before it."""
        earlier, done = self._last_notice, anyio.Event()
        self._last_notice = done

        async def run() -> None:
            try:
                await self._after(earlier, work, "")
            except PostilError as refusal:
                _log.warning("%s", refusal)
            except Exception:
                _log.exception("A notification failed")
            finally:
                done.set()

        self._tasks.start_soon(run)

    async def _in_turn(self, work: Callable[[], object], method: str) -> object:
        return await self._after(self._last_notice, work, method)

    async def _after(self, earlier: anyio.Event | None, work: Callable[[], object], method: str) -> object:
        if earlier and not earlier.is_set():
            await earlier.wait()
        return await anyio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=self._threads[method])

    def _answer(self, id: Id, operation: Operation[Any, Any], params: object, job: Job) -> None:
        token = params.pop("workDoneToken", None) if isinstance(params, dict) else None
        keys: list[object] = [("id", id)]

        def adopt(token: Any) -> Any:
            if token is not None:
                keys.append(("token", token))
                self._jobs[keys[-1]] = job
            return token

        given = adopt(token) if isinstance(token, int | str) else None
        progress = Progress(self._writer, given, lambda: adopt(self.editor.progress_token()))
        job.progress = progress.report
        progress.begin()
        reply = replies.outcome(id, operation.name, partial(self._perform, operation, params, job))
        progress.end()
        del job.progress  # It refers back to the job, and a cycle is freed only by the collector, much later.
        self._writer.write(reply)
        for key in keys:
            if self._jobs.get(key) is job:
                self._jobs.pop(key, None)

    def _perform(self, operation: Operation[Any, Any], params: object, job: Job) -> object:
        job.stop_if_cancelled()
        if not isinstance(params := {} if params is None else params, dict):
            raise BadParams(f"{operation.name} takes an object of named parameters.")
        caller = checked(params.pop("_meta", None) or {}, Caller, "_meta")
        if caller.root is None:
            caller = msgspec.structs.replace(caller, root=self.editor.default_root(params.get("path")))
        return self._memory.perform(operation, checked(params, operation.params, operation.name), caller, job)

    def _refuse(self, id: Id, code: int, message: str) -> None:
        self._writer.write(replies.failure(id, code, message))


def _id_in(body: bytes) -> Id:
    """The id of a request that cannot be parsed, so that its sender does not wait for ever."""
    found = _ID.match(body[:200])
    return (found[1].strip(b'"').decode() if found[1][:1] == b'"' else int(found[1])) if found else None
