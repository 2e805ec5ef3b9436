"""Routing the sidecar's messages: operations go to `memory`, and standard LSP goes to `lsp.server`.

Ordering
    - Notifications run one at a time, in the order in which they arrived.
    - A request starts once every notification before it has finished, so it sees their effects.
    - Requests do not wait for each other, and may be answered in any order. A notification waits for no request.
    - Cancellation, `shutdown`, `exit` and edits to buffers take effect on arrival, without waiting for anything.
    - Every request gets exactly one reply, even if it cannot be parsed.

Threads
    - The reader thread reads frames, and passes them to the event loop in order.
    - The event loop parses and routes them. It alone changes the ordering state, and it runs no operation itself.
    - Worker threads run the operations and the LSP features. Each method has its own limit on them, so that a flood of
      slow requests holds up no query.
    - As a shortcut, the reader thread itself answers a request for a `quick` operation if the loop has routed every
      earlier frame and no notification is unfinished. `InlineRunner` replaces that thread if the request proves slow.
    - Any thread may write a frame.
"""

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
from postil.memory.service.paths import root_of
from postil.protocol.calls import Caller, Job, Operation, convert_params
from postil.protocol.errors import PostilError
from postil.protocol.methods.sessions import SESSION_CONTEXT
from postil.protocol.operations import OPERATIONS
from postil.protocol.text import decode_json
from postil.server.hosts import is_host
from postil.server.lsp.server import LspServer
from postil.server.params import parse_params, require_named_params
from postil.server.rpc import replies
from postil.server.rpc.frames import BadFrame, FrameWriter
from postil.server.rpc.inline_runner import Work
from postil.server.rpc.lifetime import Lifetime
from postil.server.rpc.replies import ProgressReporter, RequestId
from postil.store.hook_times import record_hook

_log = logging.getLogger(__name__)
_LEADING_ID = re.compile(rb'^\s*\{[^{\[]*?"id"\s*:\s*(-?\d{1,18}|"[\w.:-]*")\s*[,}]')
_MAX_THREADS = 32


class _RpcRequest(msgspec.Struct):
    """A well-formed request, which is all that the reader thread handles itself."""

    id: int | str
    method: str
    params: Any = None


_decode_request = msgspec.json.Decoder(_RpcRequest).decode


class Connection:
    """The sidecar's side of the conversation with its one client."""

    def __init__(self, memory: Memory, writer: FrameWriter, tasks: TaskGroup, lifetime: Lifetime) -> None:
        self._memory = memory
        self._writer = writer
        self._tasks = tasks
        self._lifetime = lifetime
        self._limiters: dict[str, anyio.CapacityLimiter] = defaultdict(lambda: anyio.CapacityLimiter(_MAX_THREADS))
        self._jobs: dict[object, Job] = {}
        """The unanswered requests, under `("id", id)` and `("token", token)`, the two ways to cancel one."""
        self._last_notification: anyio.Event | None = None
        """It is set once the latest notification, and so every earlier one, has finished."""
        self._is_shutting_down = False
        self._routed_count = 0
        self.lsp = LspServer(memory, writer, self._queue_notification, self._run_request, lifetime.watch_process)

    def dispatch_frames(
        self, frames: Iterator[bytes | BadFrame], call_on_loop: Callable[[Work], object]
    ) -> Iterator[Work]:
        """Yield the requests that the reader thread may answer itself, and pass all other frames to the event loop."""
        passed_count = 0
        for frame in frames:
            if self._is_caught_up(passed_count) and (work := self._prepare_quick_request(frame)):
                yield work
            else:
                passed_count += 1
                call_on_loop(partial(self._receive_and_count, frame))

    @property
    def has_pending_requests(self) -> bool:
        """Whether any request for an operation is still unanswered."""
        return bool(self._jobs)

    def cancel_all(self) -> None:
        """Ask every unanswered request to stop."""
        for job in list(self._jobs.values()):
            job.cancelled.set()

    def _is_caught_up(self, passed_count: int) -> bool:
        """Whether a request could start now without overtaking a notification or a shutdown."""
        if passed_count != self._routed_count or self._is_shutting_down:
            return False
        return self._last_notification is None or self._last_notification.is_set()

    def _prepare_quick_request(self, frame: bytes | BadFrame) -> Work | None:
        """Return the work that answers a request for a quick operation, or None for any other frame."""
        if isinstance(frame, BadFrame):
            return None
        try:
            request = _decode_request(frame)
        except (ValueError, msgspec.DecodeError, RecursionError):
            return None
        operation = OPERATIONS.get(request.method)
        if operation is None or not operation.quick or len(self._jobs) >= _MAX_THREADS:
            return None
        job = self._jobs["id", request.id] = Job()
        return partial(self._answer, request.id, operation, request.params, job)

    def _receive_and_count(self, frame: bytes | BadFrame) -> None:
        try:
            self._receive(frame)
        finally:
            self._routed_count += 1

    def _receive(self, frame: bytes | BadFrame) -> None:
        """Parse a frame, and route it if it is a JSON-RPC message."""
        if isinstance(frame, BadFrame):
            self._send_error(_guess_id(frame.start), replies.PARSE_ERROR, f"[BAD_FRAME] {frame.problem} Send it again.")
            return
        try:
            message = decode_json(frame)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            self._send_error(_guess_id(frame), replies.PARSE_ERROR, f"[BAD_FRAME] The body is not UTF-8 JSON: {error}.")
            return
        id = message.get("id") if isinstance(message, dict) else None
        if isinstance(id, bool) or not isinstance(id, RequestId) or not isinstance(message, dict):
            problem = "A message is one JSON object whose id is a number or a string. Batches are not supported."
            self._send_error(None, replies.INVALID_REQUEST, f"[BAD_REQUEST] {problem}")
        elif isinstance(message.get("method"), str):
            self._route(message, id)
        elif "method" not in message and ("result" in message or "error" in message):
            self.lsp.receive(message)  # A response. Only the LSP server sends requests.
        else:
            self._send_error(id, replies.INVALID_REQUEST, "[BAD_REQUEST] The message names no method.")

    def _route(self, message: dict[str, Any], id: RequestId) -> None:
        method, params, is_request = message["method"], message.get("params"), "id" in message
        if method == "exit":
            if is_request:
                self._writer.write(replies.encode_result(id, None))
            self._lifetime.end(0 if self._is_shutting_down else 1)
        elif method in ("$/cancelRequest", "window/workDoneProgress/cancel") and not is_request:
            self._cancel(params)
        elif self._is_shutting_down:
            if is_request:
                self._send_error(id, replies.INVALID_REQUEST, "[SHUT_DOWN] The server has shut down. Start another.")
        elif method == "shutdown" and is_request:
            self._is_shutting_down = True
            self._writer.write(replies.encode_result(id, None))
        elif operation := OPERATIONS.get(method):
            if is_request:
                job = self._jobs["id", id] = Job()
                answer = partial(self._answer, id, operation, params, job)
                self._tasks.start_soon(self._run_after, self._last_notification, answer, method)
            else:
                self._queue_notification(partial(self._perform, operation, params, Job()))
        else:
            self.lsp.receive(message)

    def _cancel(self, params: object) -> None:
        """Cancel the request that the parameters name by its `id` or its progress `token`."""
        if not isinstance(params, dict):
            return
        for key, value in params.items():
            if isinstance(value, int | str) and (job := self._jobs.get((key, value))):
                job.cancelled.set()

    def _queue_notification(self, work: Callable[[], object]) -> None:
        """Run a notification's work after that of the notifications before it. A failure is only logged."""
        previous, finished = self._last_notification, anyio.Event()
        self._last_notification = finished

        async def run() -> None:
            try:
                await self._run_after(previous, work, "")
            except PostilError as error:
                _log.warning("%s", error)
            except Exception:
                _log.exception("A notification failed")
            finally:
                finished.set()

        self._tasks.start_soon(run)

    async def _run_request(self, work: Callable[[], object], method: str) -> object:
        """Run an LSP request's work once the notifications so far have finished, and return its result."""
        return await self._run_after(self._last_notification, work, method)

    async def _run_after(self, previous: anyio.Event | None, work: Callable[[], object], method: str) -> object:
        """Wait for `previous`, then run `work` on one of the worker threads of `method`."""
        if previous and not previous.is_set():
            await previous.wait()
        return await anyio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=self._limiters[method])

    def _answer(self, id: RequestId, operation: Operation[Any, Any], params: object, job: Job) -> None:
        """Run a request for an operation, report its progress, and write its reply."""
        job_keys: list[object] = [("id", id)]

        def register_token(token: int | str | None) -> int | str | None:
            if token is not None:
                job_keys.append(("token", token))
                self._jobs["token", token] = job
            return token

        sent_token = params.pop("workDoneToken", None) if isinstance(params, dict) else None
        client_token = register_token(sent_token) if isinstance(sent_token, int | str) else None
        progress = ProgressReporter(
            self._writer, client_token, lambda: register_token(self.lsp.create_progress_token())
        )
        job.progress = progress.report
        progress.begin()
        reply = replies.run_and_encode(id, operation.name, partial(self._perform, operation, params, job))
        progress.end()
        del job.progress  # It refers back to the job, and a cycle is freed only by the collector, much later.
        self._writer.write(reply)
        for key in job_keys:
            if self._jobs.get(key) is job:
                self._jobs.pop(key, None)

    def _perform(self, operation: Operation[Any, Any], params: object, job: Job) -> object:
        job.stop_if_cancelled()
        values = require_named_params(operation, params)
        caller = convert_params(values.pop("_meta", None) or {}, Caller, "_meta")
        if caller.root is None:
            caller = msgspec.structs.replace(caller, root=self.lsp.find_default_root(values.get("path")))
        result = self._memory.perform(operation, parse_params(operation, values), caller, job)
        if operation is SESSION_CONTEXT and caller.root and is_host(self.lsp.client_name):  # A plugin's hook.
            home = self._memory.home
            record_hook(home, root_of(caller.root, home.settings().project.markers), self.lsp.client_name)
        return result

    def _send_error(self, id: RequestId, code: int, message: str) -> None:
        self._writer.write(replies.encode_error(id, code, message))


def _guess_id(body: bytes) -> RequestId:
    """Find the id of a request that cannot be parsed, so that its sender does not wait for ever."""
    match = _LEADING_ID.match(body[:200])
    if match is None:
        return None
    return match[1].strip(b'"').decode() if match[1].startswith(b'"') else int(match[1])
