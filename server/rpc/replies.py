"""Encoding the JSON-RPC messages that we send: results, errors and progress."""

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
SERVER_NOT_INITIALIZED = -32002
REQUEST_CANCELLED = -32800
REQUEST_FAILED = -32803

RequestId = int | str | float | None

_ERROR_CODES: dict[type[PostilError], int] = {BadParams: INVALID_PARAMS, Cancelled: REQUEST_CANCELLED}
_PROGRESS_DELAY_SECONDS = 0.2
_log = logging.getLogger(__name__)


def run_and_encode(id: RequestId, method: str, work: Callable[[], object]) -> bytes:
    """Run a request's work, and encode its one reply: the result, or the error that it raised."""
    try:
        return encode_result(id, work())
    except Exception as error:
        return encode_error(id, *describe_error(method, error))


def describe_error(method: str, error: Exception) -> tuple[int, str]:
    """Return the JSON-RPC code and message for an exception. Any but a `PostilError` is a bug, and is logged."""
    if isinstance(error, PostilError):
        return _ERROR_CODES.get(type(error), REQUEST_FAILED), str(error)
    _log.error("%s failed", method, exc_info=error)
    name = type(error).__name__
    return INTERNAL_ERROR, f"[INTERNAL] {method} hit a bug in Postil ({name}). Its standard error has the details."


def encode_result(id: RequestId, result: object) -> bytes:
    """Encode the reply to a request that succeeded."""
    return msgspec.json.encode({"jsonrpc": "2.0", "id": id, "result": result})


def encode_error(id: RequestId, code: int, message: str) -> bytes:
    """Encode the reply to a request that failed."""
    error = {"code": code, "message": well_formed(message)}
    return msgspec.json.encode({"jsonrpc": "2.0", "id": id, "error": error})


class ProgressReporter:
    """Sends `$/progress` for one request, under the client's token or, once the work proves long, one of ours."""

    def __init__(
        self, writer: FrameWriter, token: int | str | None, create_token: Callable[[], int | str | None]
    ) -> None:
        self._writer = writer
        self._token = token
        self._create_token = create_token
        self._started_at = time.monotonic()
        self._has_begun = False

    def begin(self) -> None:
        """Announce the work, once, if there is a token to do it under."""
        if self._token is not None and not self._has_begun:
            self._has_begun = True
            self._send(kind="begin", title="Indexing", cancellable=True, percentage=0)

    def report(self, done: int, total: int) -> None:
        """Report how many files are done."""
        if self._token is None and time.monotonic() - self._started_at > _PROGRESS_DELAY_SECONDS:
            self._token = self._create_token()
        self.begin()
        self._send(kind="report", message=f"{done} of {total} files", percentage=done * 100 // max(total, 1))

    def end(self) -> None:
        """Report that the work is over, if it was announced."""
        self._send(kind="end")

    def _send(self, **value: object) -> None:
        if self._has_begun:
            params = {"token": self._token, "value": value}
            self._writer.write(msgspec.json.encode({"jsonrpc": "2.0", "method": "$/progress", "params": params}))
