"""JSON-RPC messages that we send."""

import logging
import time
from collections.abc import Callable

import msgspec

from postil.protocol.errors import BadParams, Cancelled, PostilError
from postil.protocol.text import well_formed
from postil.server.rpc.frames import FrameWriter

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
REQUEST_CANCELLED = -32800
REQUEST_FAILED = -32803

Id = int | str | float | None
_log = logging.getLogger(__name__)


def outcome(id: Id, method: str, work: Callable[[], object]) -> bytes:
    """The one answer to a request, whatever `work` does."""
    try:
        return msgspec.json.encode({"jsonrpc": "2.0", "id": id, "result": work()})
    except Exception as error:
        return failure(id, *explained(method, error))


def explained(method: str, error: Exception) -> tuple[int, str]:
    """A JSON-RPC code and message. What is not a refusal is a bug, and is logged."""
    if isinstance(error, PostilError):
        return {BadParams: INVALID_PARAMS, Cancelled: REQUEST_CANCELLED}.get(type(error), REQUEST_FAILED), str(error)
    _log.error("%s failed", method, exc_info=error)
    bug = type(error).__name__
    return INTERNAL_ERROR, f"[INTERNAL] {method} hit a bug in Postil ({bug}). Its standard error has the details."


def failure(id: Id, code: int, message: str) -> bytes:
    error = {"code": code, "message": well_formed(message)}
    return msgspec.json.encode({"jsonrpc": "2.0", "id": id, "error": error})


def notification(method: str, params: object) -> bytes:
    return msgspec.json.encode({"jsonrpc": "2.0", "method": method, "params": params})


class Progress:
    """`$/progress` for one request, under the client's token or, once the work proves long, one of ours."""

    def __init__(self, writer: FrameWriter, token: int | str | None, make_token: Callable[[], str | None]) -> None:
        self._writer = writer
        self._token = token
        self._make_token = make_token
        self._started = time.monotonic()
        self._begun = False

    def report(self, done: int, total: int) -> None:
        if self._token is None and time.monotonic() - self._started > 0.2:
            self._token = self._make_token()
        self.begin()
        self._send(kind="report", message=f"{done} of {total} files", percentage=done * 100 // max(total, 1))

    def begin(self) -> None:
        if self._token is not None and not self._begun:
            self._begun = True
            self._send(kind="begin", title="Indexing", cancellable=True, percentage=0)

    def end(self) -> None:
        self._send(kind="end")

    def _send(self, **value: object) -> None:
        if self._begun:
            self._writer.write(notification("$/progress", {"token": self._token, "value": value}))
