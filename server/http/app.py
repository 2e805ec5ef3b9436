"""The panel's web application: its static files, and `POST /rpc` for the operations."""

import secrets
from functools import partial
from pathlib import Path
from typing import Any, Literal

import anyio
import msgspec
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from postil.memory.service import Memory
from postil.protocol.calls import Caller, Job, Operation
from postil.protocol.operations import OPERATIONS
from postil.server.http.security import SecurityMiddleware
from postil.server.params import parse_params, require_named_params
from postil.server.rpc import replies

MAX_BODY_BYTES = 4_000_000
# `editors` stands beside `server`, both in the wheel and in a checkout.
_BUNDLE_FOLDER = Path(__file__).resolve().parents[2] / "editors" / "web" / "dist"
# The media types are stated, since Windows' registry often has a wrong one for scripts.
_STATIC_FILES = {
    "/": ("index.html", "text/html"),
    "/panel.js": ("panel.js", "text/javascript"),
    "/panel.css": ("panel.css", "text/css"),
}
_PANEL_OPERATIONS = {
    name: operation
    for name, operation in OPERATIONS.items()
    if operation.audience != "host" and not operation.needs_host
}


class _PanelRequest(msgspec.Struct):
    """The body of `POST /rpc`: one JSON-RPC request."""

    method: str
    jsonrpc: Literal["2.0"] = "2.0"
    id: replies.RequestId = None
    params: Any = None


def build_app(memory: Memory, root: str, token: str, job: Job) -> ASGIApp:
    """Build the application. Every call needs `token`, and is made as the user on the project at `root`.

    All calls share `job`, so cancelling it stops the long ones.
    """

    def perform(operation: Operation[Any, Any], params: object) -> object:
        values = require_named_params(operation, params)
        values.pop("_meta", None)
        return memory.perform(operation, parse_params(operation, values), Caller(root=root), job)

    async def handle_rpc(request: Request) -> Response:
        if not secrets.compare_digest(request.headers.get("authorization", "").encode(), f"Bearer {token}".encode()):
            return _build_error(401, "[UNAUTHORIZED] The token is wrong. Open the address that `postil panel` printed.")
        try:
            body = await _read_body(request)
        except ClientDisconnect:
            return Response(status_code=400)
        if body is None:
            return _build_error(413, f"[OVER_LIMIT] A request may have at most {MAX_BODY_BYTES:,} bytes. Send less.")
        try:
            message = msgspec.json.decode(body, type=_PanelRequest)
        except msgspec.ValidationError as error:
            return _build_error(400, f"[BAD_REQUEST] {error}. Send one JSON-RPC request.")
        except (ValueError, msgspec.DecodeError, RecursionError):
            problem = "[BAD_REQUEST] The body is not JSON. Send one JSON-RPC request."
            return _build_error(400, problem, replies.PARSE_ERROR)
        if operation := _PANEL_OPERATIONS.get(message.method):
            work = partial(perform, operation, message.params)
            reply = await anyio.to_thread.run_sync(replies.run_and_encode, message.id, operation.name, work)
        else:
            problem = "[UNKNOWN_METHOD] The panel has no such method. Those for agents need `postil serve`."
            reply = replies.encode_error(message.id, replies.METHOD_NOT_FOUND, problem)
        return Response(reply, media_type="application/json")

    file_routes = [
        Route(path, Response((_BUNDLE_FOLDER / name).read_bytes(), media_type=media_type), methods=["GET"])
        for path, (name, media_type) in _STATIC_FILES.items()
    ]
    return SecurityMiddleware(Starlette(routes=[*file_routes, Route("/rpc", handle_rpc, methods=["POST"])]))


async def _read_body(request: Request) -> bytearray | None:
    """Return the body, or None if it is too long. It is counted as it comes, since a chunked one declares no length."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            return None
    return body


def _build_error(status: int, message: str, code: int = replies.INVALID_REQUEST) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return Response(replies.encode_error(None, code, message), status, headers, "application/json")
