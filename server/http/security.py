"""Keeping other web sites away from the panel, and limiting what a browser may do with its pages."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_SECURITY_HEADERS = {
    "Content-Security-Policy": _CONTENT_SECURITY_POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class SecurityMiddleware:
    """Refuses a request for another host or from another origin, and adds the security headers to every response."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SECURITY_HEADERS)
            await send(message)

        problem = _check_host_and_origin(Headers(scope=scope))
        app = PlainTextResponse(f"[FORBIDDEN] {problem}", 403) if problem else self._app
        await app(scope, receive, send_with_headers)


def _check_host_and_origin(headers: Headers) -> str | None:
    """Return why a request is refused, or None if it may pass.

    The host is checked because another site's name can be made to resolve to loopback. Any port passes, since a tunnel
    may change it.
    """
    host = headers.get("host", "")
    name, _, port = host.partition(":")
    if name not in ("127.0.0.1", "localhost") or not (port or "80").isdecimal():
        return "The panel answers only at 127.0.0.1 and localhost. Open the address that `postil panel` printed."
    if headers.get("origin") not in (None, f"http://{host}"):
        return "Another site cannot call the panel. Open the address that `postil panel` printed."
    return None
