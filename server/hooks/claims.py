"""Having an event handled once, however many times Postil's hook is registered for it.

A host runs a plugin's hook as well as set-up's, and gives both the same bytes. Each hook claims the event, and the one
that finds another registration's claim stays silent. Its own claim never stops a registration, since a host may well
send the same event twice. Every hook loads this module, so it imports almost nothing.
"""

import os
import sys
import time
from zlib import crc32

from postil.store.home_path import find_home_path

_CLAIM_SECONDS = 10
"""How long a claim holds. The hooks of one event start together, and a registration may be removed at any time."""


def claim_event(event: bytes) -> bool:
    """Return whether this hook should handle the event. If the disk refuses the claim, twice is better than never."""
    # A registration is known by its command line, whose last word set-up and the plugins choose to differ.
    registration = b"%x" % crc32(ascii(sys.orig_argv).encode())
    event_key = b"%x-%x" % (len(event), crc32(event))
    try:
        home = find_home_path(os.environ)
        os.makedirs(home, 0o700, exist_ok=True)
        with open(os.path.join(home, "hook-claims"), "r+b", buffering=0, opener=_open_or_create) as file:
            if sys.platform != "win32":
                os.lockf(file.fileno(), os.F_LOCK, 0)
            now = int(time.time())
            claims = [claim for claim in map(bytes.split, file.readall().splitlines()) if _is_current(claim, now)]
            if any(key == event_key and owner != registration for _, key, owner in claims):
                return False
            claims.append([b"%d" % now, event_key, registration])
            # Emptying the file first would make some file systems flush it on closing.
            file.seek(0)
            file.write(b"".join(b" ".join(claim) + b"\n" for claim in claims))
            file.truncate()
    except OSError:
        pass
    return True


def _is_current(claim: list[bytes], now: int) -> bool:
    return len(claim) == 3 and claim[0].isdigit() and abs(now - int(claim[0])) <= _CLAIM_SECONDS


def _open_or_create(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT, 0o600)
