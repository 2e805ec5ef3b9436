"""The server's side of the hand-off, which answers hooks' events. `hooks/channel.py` describes the exchange."""

import logging
import os
import selectors
import socket
import threading
import time
from contextlib import chdir, suppress
from pathlib import Path

from postil.memory.service import Memory
from postil.protocol.errors import Cancelled, PostilError
from postil.server.hooks import channel
from postil.server.hooks.events import needs_no_work, parse_event
from postil.server.hosts import find_hook_host
from postil.store.locks import creation_lock

_HOOK_TIMEOUT_SECONDS = 30
"""How long a hook may be silent when it is its turn to speak. One that is stopped must not keep its session locked."""
_DRAIN_SECONDS = 0.5
_RETRY_SECONDS = 0.1
_log = logging.getLogger(__name__)


class HookListener:
    """Answers the events of the projects that `memory` has open, each on a thread of its own."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._identity = channel.describe_identity()
        self._path = Path(channel.find_socket_folder(str(memory.home.path)), os.urandom(8).hex())
        self._changed = threading.Condition()
        self._running = 0
        self._is_closed = False

    def start(self) -> None:
        """Start listening. If that is not possible, hooks answer their events themselves."""
        if not channel.IS_SUPPORTED:
            return
        try:
            listener = self._listen()
        except (OSError, PostilError) as error:
            _log.warning("Hooks will be slower, since they cannot reach this server: %s", error)
            return
        threading.Thread(target=self._accept, args=[listener], name="hooks", daemon=True).start()

    def close(self) -> None:
        """Take no more events, and wait briefly for those under way. A hook that gets no reply answers by itself."""
        with suppress(OSError):
            self._path.unlink()
        with self._changed:
            self._changed.wait_for(lambda: not self._running, _DRAIN_SECONDS)
            self._is_closed = True

    def _listen(self) -> socket.socket:
        folder = self._path.parent
        self._memory.home.make_folder(folder)
        folder.chmod(0o700)
        if not channel.is_private(str(folder)):
            raise PermissionError(f"{folder} is not this user's alone.")
        # The path of a socket may have only about 100 bytes. Our other threads do not use the working folder.
        # The lock is for a socket that is bound and not yet listening, which another server would take for dead.
        with creation_lock(self._memory.home), chdir(folder):
            for name in os.listdir():
                _remove_if_dead(name)
            listener = socket.socket(socket.AF_UNIX)
            listener.bind(self._path.name)
            self._path.chmod(0o600)
            listener.listen()
        return listener

    def _accept(self, listener: socket.socket) -> None:
        while True:
            try:
                connection, _ = listener.accept()
            except OSError:  # The process may be out of file descriptors for now.
                time.sleep(_RETRY_SECONDS)
            else:
                threading.Thread(target=self._serve, args=[connection], name="hook", daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        with self._changed:
            self._running += 1
        try:
            with connection, suppress(OSError, Cancelled):
                connection.settimeout(_HOOK_TIMEOUT_SECONDS)
                channel.send_bytes(connection, self._identity)
                self._answer(connection, *channel.receive(connection))
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def _answer(
        self,
        connection: socket.socket,
        host_name: str,
        data: bytes,
        environment: dict[str, str],
        folder: str,
        parse_deadline: float,
    ) -> None:
        """Answer one event. Say nothing if it is another project's or cannot be read, which leaves it to the hook."""
        from postil.server.hooks.handlers import answer_event, find_caller

        def stop_if_cancelled() -> None:
            if _has_hung_up(connection) or self._is_closed:
                raise Cancelled("The hook or the server is ending.")

        def write(reply: bytes) -> None:
            stop_if_cancelled()  # Closing ends the parsers, so this reply may have missed a trigger.
            try:
                channel.send(connection, (channel.REPLY, reply))
                channel.receive(connection)
            except OSError:
                raise Cancelled("The hook has not printed the reply.") from None

        try:
            host, event = find_hook_host(host_name), parse_event(data)
            if host is None:
                return
            if needs_no_work(host, event):
                write(b"")
                return
            caller = find_caller(self._memory.home, host, event, environment, folder)
            if not (caller.root and self._memory.has_open(caller.root)):
                return
        except Exception:
            return
        try:
            answer_event(self._memory, host, event, caller, write, stop_if_cancelled, parse_deadline)
        except Cancelled:
            raise
        except Exception as error:
            channel.send(connection, (channel.ERROR, str(error)))


def _remove_if_dead(name: str) -> None:
    """Remove a socket that nobody listens on, as one that a killed server has left."""
    with suppress(OSError), socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(name)
        except ConnectionRefusedError:
            os.unlink(name)


def _has_hung_up(connection: socket.socket) -> bool:
    """Whether a hook has gone. It sends nothing while it waits for its reply, so anything to read is the end."""
    with selectors.DefaultSelector() as selector:
        selector.register(connection, selectors.EVENT_READ)
        return bool(selector.select(0))
