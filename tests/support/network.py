"""Keeps a real client on loopback, where the machine lets us."""

import ctypes
import socket
import struct
import sys
from contextlib import contextmanager

_CLONE_NEWNET = 0x40000000
_SIOCSIFFLAGS = 0x8914
_IFF_UP = 1


@contextmanager
def loopback_only():
    """Unshare this thread's network. Its sockets, threads and child processes then see nothing else."""
    if sys.platform != "linux":
        yield
        return
    import fcntl

    libc = ctypes.CDLL(None)
    with open("/proc/thread-self/ns/net") as original:
        # Entering our own namespace shows that we may come back to it.
        if libc.setns(original.fileno(), _CLONE_NEWNET) or libc.unshare(_CLONE_NEWNET):
            yield
            return
        try:
            with socket.socket() as control:
                fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
            yield
        finally:
            libc.setns(original.fileno(), _CLONE_NEWNET)
