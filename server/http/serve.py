"""Running the panel's HTTP server, from printing its address until it is interrupted."""

import gc
import secrets
import socket
import sys
import threading
import webbrowser
from types import FrameType

import uvicorn

from postil.memory.service import Memory
from postil.protocol.calls import Job
from postil.protocol.errors import BadParams
from postil.server.http.app import build_app

_GRACE_SECONDS = 2


def serve_panel(memory: Memory, root: str, port: int, *, open_browser: bool) -> None:
    """Serve the project at `root` on a loopback port, or on any free one if `port` is 0."""
    if not 0 <= port <= 65535:
        raise BadParams("A port is a number up to 65535. Leave out --port to have a free one chosen.")
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise OSError(f"Port {port} cannot be used: {error.strerror}. Leave out --port to get a free one.") from None
    with listener:
        token, job = secrets.token_urlsafe(32), Job()
        config = uvicorn.Config(
            build_app(memory, root, token, job),
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        # The token is in the fragment, which a browser sends to no server.
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/#token={token}"
        print(url, flush=True)
        if sys.stderr.isatty():
            print(f"The panel of {root}. Ctrl-C stops it.", file=sys.stderr)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        # Loading many notes makes many objects and little garbage.
        gc.freeze()
        gc.set_threshold(20_000)
        _PanelServer(config, job).run([listener])


class _PanelServer(uvicorn.Server):
    """A uvicorn server for which an interrupt is the normal way to end."""

    def __init__(self, config: uvicorn.Config, job: Job) -> None:
        super().__init__(config)
        self._job = job

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Cancel long calls and stop, at once on a second signal. Unlike uvicorn, do not raise the signal again."""
        self._job.cancelled.set()
        self.force_exit = self.should_exit
        self.should_exit = True
