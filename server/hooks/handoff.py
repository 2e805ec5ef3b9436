"""The hook's side of the hand-off, which spares it from loading `memory`. `channel.py` describes the exchange."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, suppress
from typing import TYPE_CHECKING

from postil.server.hooks import channel
from postil.server.hosts.base import HookHost
from postil.store.home_path import find_home_path

if TYPE_CHECKING:
    from socket import socket


def hand_off(
    host: HookHost,
    event: bytes,
    timeout: float,
    parse_deadline: float,
    write: Callable[[bytes], None],
    report: Callable[[str], None],
) -> bool:
    """Have a server answer the event, and pass its reply to `write` and its error to `report`.

    Return False if none did, and then nothing counts as shown. Servers have `timeout` seconds to show that they run.
    """
    folder = channel.find_socket_folder(find_home_path(os.environ))
    with ExitStack() as stack, suppress(OSError):
        if not (channel.IS_SUPPORTED and channel.is_private(folder) and (names := os.listdir(folder))):
            return False
        environment = {name: value for name, value in os.environ.items() if name == host.root_variable}
        request = (host.name, event, environment, os.getcwd(), parse_deadline)
        for connection in _wait_for_servers(_connect(folder, names, stack), timeout):
            if _exchange(connection, request, write, report):
                return True
    return False


def _connect(folder: str, names: list[str], stack: ExitStack) -> list[socket]:
    """Connect to every socket that takes a connection at once. A killed server's refuses it."""
    import socket

    connections = []
    with chdir(folder):  # The path of a socket may have only about 100 bytes.
        for name in names:
            with suppress(OSError):
                connection = stack.enter_context(socket.socket(socket.AF_UNIX))
                connection.setblocking(False)
                connection.connect(name)
                connections.append(connection)
    return connections


def _wait_for_servers(connections: list[socket], timeout: float) -> Iterator[socket]:
    """Yield each connection as its server sends our own identity. So one that is stopped delays no other."""
    import select

    identity, deadline = channel.describe_identity(), time.monotonic() + timeout
    while connections and (ready := select.select(connections, [], [], max(deadline - time.monotonic(), 0))[0]):
        connection = ready[0]
        connections.remove(connection)
        connection.settimeout(timeout)
        try:
            is_ours = channel.receive_bytes(connection) == identity
        except OSError:
            continue
        if is_ours:
            yield connection


def _exchange(
    connection: socket, request: object, write: Callable[[bytes], None], report: Callable[[str], None]
) -> bool:
    """Send the event, and pass on what comes back until the server hangs up. Return whether anything came.

    Only the hook's own time limit ends the wait, since a server that is slow may still be handling the event.
    """
    is_answered = False
    connection.settimeout(None)
    with suppress(OSError):
        channel.send(connection, request)
        while True:
            kind, content = channel.receive(connection)
            is_answered = True
            if kind == channel.REPLY:
                write(content)
                channel.send(connection, channel.PRINTED)
            else:
                report(content)
    return is_answered
