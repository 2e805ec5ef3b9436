"""MCP's messages: JSON-RPC, one to a line, with cancellation, progress and the fields that a protocol version adds."""

import threading
from collections.abc import Callable

import msgspec

from postil.protocol.calls import Job
from postil.protocol.errors import NotFound
from postil.protocol.text import decode_json, one_line
from postil.server.hosts.fields import Fields
from postil.server.mcp.handlers import META_PREFIX, SERVER_INFO, STATELESS_VERSIONS, Handlers
from postil.server.rpc import replies
from postil.server.rpc.replies import RequestId

_UNSUPPORTED_VERSION = -32022
_OPENING_METHODS = ("initialize", "server/discover")
"""These are answered in order, since they say who the client is. Every other request gets a thread."""


class Connection:
    """The server's side of the conversation with its one client. `send` may be called from any thread."""

    def __init__(self, handlers: Handlers, send: Callable[[bytes], None]) -> None:
        self._handlers = handlers
        self._send = send
        self._jobs: dict[RequestId, Job] = {}
        self._changed = threading.Condition()

    def receive(self, line: bytes) -> None:
        """Act on one message. A request gets exactly one reply, unless the client cancels it."""
        try:
            message = Fields(decode_json(line))
        except (ValueError, msgspec.DecodeError, RecursionError):
            self.refuse(replies.PARSE_ERROR, "[BAD_FRAME] The line is not JSON. Send one message on each line.")
            return
        id, method, params = message.values.get("id"), message.text("method"), Fields(message.values.get("params"))
        usable_id = id if isinstance(id, int | str) and not isinstance(id, bool) else None
        if method and usable_id is not None:
            self._start(usable_id, method, params)
        elif method and id is not None:
            self.refuse(replies.INVALID_REQUEST, "[BAD_FRAME] An `id` must be text or a whole number.")
        elif method == "notifications/cancelled":
            self._cancel(params.values.get("requestId"))
        elif not (method or message.values.keys() & {"result", "error"}):
            problem = "[BAD_FRAME] A message must be one JSON object with a `method`."
            self.refuse(replies.INVALID_REQUEST, problem, usable_id)

    def refuse(self, code: int, message: str, id: RequestId | None = None) -> None:
        """Tell the client of input that is no request. It would wait for ever on an `id` that got no reply."""
        self._send(replies.encode_error(id, code, message))

    def wait_until_idle(self, timeout: float) -> None:
        """Wait for the requests that are under way."""
        with self._changed:
            self._changed.wait_for(lambda: not self._jobs, timeout)

    def _start(self, id: RequestId, method: str, params: Fields) -> None:
        job = Job(self._build_progress_callback(params.nested("_meta").values.get("progressToken")))
        with self._changed:
            self._jobs[id] = job
        if method in _OPENING_METHODS:
            self._answer(id, method, params, job)
        else:
            threading.Thread(target=self._answer, args=[id, method, params, job], name="mcp", daemon=True).start()

    def _cancel(self, id: object) -> None:
        if isinstance(id, int | str) and (job := self._jobs.get(id)):
            job.cancelled.set()

    def _answer(self, id: RequestId, method: str, params: Fields, job: Job) -> None:
        try:
            reply = self._build_reply(id, method, params, job)
            if not job.cancelled.is_set():
                self._send(reply)
        finally:
            with self._changed:
                self._jobs.pop(id, None)
                self._changed.notify_all()

    def _build_reply(self, id: RequestId, method: str, params: Fields, job: Job) -> bytes:
        """Run a request. One that names its protocol version is stateless, and gets that version's extra fields."""
        version = "" if method == "initialize" else params.nested("_meta").text(f"{META_PREFIX}protocolVersion")
        if version and version not in STATELESS_VERSIONS:
            versions = {"supported": STATELESS_VERSIONS, "requested": version}
            refusal = {"code": _UNSUPPORTED_VERSION, "message": "Unsupported protocol version", "data": versions}
            return msgspec.json.encode({"jsonrpc": "2.0", "id": id, "error": refusal})
        handler = self._handlers.by_method.get(method)
        if handler is None:
            problem = f"[NOT_FOUND] There is no method {one_line(method, 80)!r}."
            return replies.encode_error(id, replies.METHOD_NOT_FOUND, problem)
        extra: dict[str, object] = {}
        if version:
            extra = {"resultType": "complete", "_meta": {f"{META_PREFIX}serverInfo": SERVER_INFO}}
            if method != "tools/call":
                extra |= {"cacheScope": "private", "ttlMs": 0}
        try:
            return replies.encode_result(id, handler(params, job) | extra)
        except NotFound as error:
            return replies.encode_error(id, replies.INVALID_PARAMS, str(error))
        except Exception as error:
            return replies.encode_error(id, *replies.describe_error(method, error))

    def _build_progress_callback(self, token: object) -> Callable[[int, int], None]:
        """Build the function by which a request reports its progress, if the client gave a token for that."""
        reported = -1

        def report(done: int, total: int) -> None:
            nonlocal reported
            if token is not None and done > reported:  # The protocol wants it to rise, and a rebuilt index restarts.
                reported = done
                params = {"progressToken": token, "progress": done, "total": total}
                params["message"] = f"{done} of {total} files"
                message = {"jsonrpc": "2.0", "method": "notifications/progress", "params": params}
                self._send(msgspec.json.encode(message))

        return report
