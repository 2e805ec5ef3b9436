"""The panel's files, and `POST /rpc`."""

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
from postil.protocol.calls import Caller, Job, Operation, checked
from postil.protocol.errors import BadParams
from postil.protocol.operations import OPERATIONS
from postil.server.http.guard import Guard
from postil.server.rpc import replies

MAX_BODY_BYTES = 4_000_000
# `editors` stands beside `server`, both in the wheel and in a checkout.
_BUNDLE = Path(__file__).resolve().parents[2] / "editors" / "web" / "dist"
# The types are stated, since Windows' registry often has a wrong one for scripts.
_FILES = {
    "/": ("index.html", "text/html"),
    "/panel.js": ("panel.js", "text/javascript"),
    "/panel.css": ("panel.css", "text/css"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
}
_OFFERED = {name: each for name, each in OPERATIONS.items() if each.audience != "host" and not each.needs_host}


class _Message(msgspec.Struct):
    method: str
    jsonrpc: Literal["2.0"] = "2.0"
    id: replies.Id = None
    params: Any = None


def application(memory: Memory, root: str, token: str, job: Job) -> ASGIApp:
    """Every call is the user's, on the project at `root`. Cancelling `job` stops the long ones."""

    def perform(operation: Operation[Any, Any], params: object) -> object:
        if not isinstance(params := {} if params is None else params, dict):
            raise BadParams(f"{operation.name} takes an object of named parameters.")
        params.pop("_meta", None)
        return memory.perform(operation, checked(params, operation.params, operation.name), Caller(root=root), job)

    async def rpc(request: Request) -> Response:
        if not secrets.compare_digest(request.headers.get("authorization", "").encode(), f"Bearer {token}".encode()):
            return _refusal(401, "[UNAUTHORIZED] The token is wrong. Open the address that `postil panel` printed.")
        try:
            body = await _body(request)
        except ClientDisconnect:
            return Response(status_code=400)
        if body is None:
            return _refusal(413, f"[OVER_LIMIT] A request holds at most {MAX_BODY_BYTES:,} bytes. Send less.")
        try:
            message = msgspec.json.decode(body, type=_Message)
        except msgspec.ValidationError as error:
            return _refusal(400, f"[BAD_REQUEST] {error}. Send one JSON-RPC request.")
        except (ValueError, msgspec.DecodeError, RecursionError):
            return _refusal(400, "[BAD_REQUEST] The body is not JSON. Send one JSON-RPC request.", replies.PARSE_ERROR)
        if operation := _OFFERED.get(message.method):
            work = partial(perform, operation, message.params)
            reply = await anyio.to_thread.run_sync(replies.outcome, message.id, operation.name, work)
        else:
            unknown = "[UNKNOWN_METHOD] The panel has no such method. Those for hosts need `postil serve`."
            reply = replies.failure(message.id, replies.METHOD_NOT_FOUND, unknown)
        return Response(reply, media_type="application/json")

    files = [
        Route(path, Response((_BUNDLE / name).read_bytes(), media_type=type), methods=["GET"])
        for path, (name, type) in _FILES.items()
    ]
    return Guard(Starlette(routes=[*files, Route("/rpc", rpc, methods=["POST"])]))


async def _body(request: Request) -> bytearray | None:
    """None if it is too long. It is counted as it comes, since a chunked one declares no length."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            return None
    return body


def _refusal(status: int, message: str, code: int = replies.INVALID_REQUEST) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return Response(replies.failure(None, code, message), status, headers, "application/json")
