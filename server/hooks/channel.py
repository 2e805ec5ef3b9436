"""The channel on which a hook hands its event to a running `postil mcp`: where it is, and what is said on it.

Each server listens on a Unix socket in a folder that only its owner can enter. One exchange goes like this:

1. The server sends its identity. A hook that does not get its own identity soon hangs up, having told nothing.
2. The hook sends the event. A server that does not have the project open hangs up, having done nothing.
3. The server sends the reply, and the hook prints it and says so.
4. Only then does the server save the session and hang up. So a reply that nobody read counts as not shown.

Every hook loads this module, so it imports almost nothing.
"""

from __future__ import annotations

import marshal
import os
import sys
from typing import TYPE_CHECKING, Any

import postil

if TYPE_CHECKING:
    from socket import socket

IS_SUPPORTED = sys.platform != "win32"
"""Python has no Unix sockets on Windows."""
REPLY, ERROR, PRINTED = "reply", "error", "printed"
"""What the server sends for standard output and for standard error, and what the hook answers to the first."""
_LENGTH_BYTES = 8
_CHUNK_BYTES = 1 << 16


def find_socket_folder(home: str) -> str:
    """Return the folder of the servers' sockets. It may not exist."""
    return os.path.join(home, "sockets")


def is_private(folder: str) -> bool:
    """Whether this user owns the folder, and nobody else can enter it."""
    status = os.stat(folder)
    return sys.platform != "win32" and status.st_uid == os.geteuid() and not status.st_mode & 0o077


def describe_identity() -> bytes:
    """Describe what two processes must share for either to give the same reply.

    That is the code, which a reinstall changes even within a version, and what a path means: containers may share a
    home folder, and a command may name `~`.
    """
    code, top = os.stat(postil.__file__), os.stat("/")
    facts = (postil.__version__, sys.version, code.st_dev, code.st_ino, code.st_mtime_ns, top.st_dev, top.st_ino)
    return ascii((*facts, os.path.expanduser("~"))).encode()


def send_bytes(connection: socket, data: bytes) -> None:
    """Send one message, with its length in front."""
    connection.sendall(len(data).to_bytes(_LENGTH_BYTES) + data)


def receive_bytes(connection: socket) -> bytes:
    """Read one message. Raise `ConnectionError` if the other side has hung up."""
    return _read(connection, int.from_bytes(_read(connection, _LENGTH_BYTES)))


def send(connection: socket, value: Any) -> None:
    """Send a value. `marshal` needs no loading, and the identity has shown that both sides run the same Python."""
    send_bytes(connection, marshal.dumps(value))


def receive(connection: socket) -> Any:
    """Read a value. Raise `ConnectionError` if the other side has hung up."""
    return marshal.loads(receive_bytes(connection))


def _read(connection: socket, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        chunk = connection.recv(min(size - len(data), _CHUNK_BYTES))
        if not chunk:
            raise ConnectionError("The other side has hung up.")
        data += chunk
    return bytes(data)
