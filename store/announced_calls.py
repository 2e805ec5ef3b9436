"""Who is about to call an MCP tool. A hook knows that, and the server, which most hosts do not tell, needs it.

Each announcement is one small file, named for the call's content and its id, which the server takes away.
"""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
from xxhash import xxh3_64_hexdigest

from postil.protocol.calls import Caller
from postil.protocol.errors import StorageFailed
from postil.store.files import remove_old_files, replace_file
from postil.store.home import Home

_KEPT_SECONDS = 3600
"""How long an announced call may take to arrive. The host may be waiting for the user to allow it."""


def announce(home: Home, caller: Caller, tool: str, arguments: Mapping[str, object], call_id: str) -> None:
    """Record who makes a call, if the disk allows."""
    folder = _find_folder(home)
    with suppress(OSError, StorageFailed):
        home.make_folder(folder)
        remove_old_files(folder, _KEPT_SECONDS)
        name = f"{_digest([tool, arguments])}-{_digest(call_id or os.urandom(8))}"
        replace_file(folder / name, msgspec.json.encode(caller), durable=False)


def take(home: Home, root: str, tool: str, arguments: Mapping[str, object], call_id: str) -> Caller | None:
    """Remove a call's announcement, and return its caller.

    With an id it may come from any project, as it does once the agent has entered a worktree. Without one it is the
    latest for the same tool and arguments in the project at `root`.
    """
    pattern = f"*-{_digest(call_id)}" if call_id else f"{_digest([tool, arguments])}-*"
    found = []
    for file in _find_folder(home).glob(pattern):
        with suppress(OSError, msgspec.DecodeError):
            found.append((file.stat().st_mtime, file, msgspec.json.decode(file.read_bytes(), type=Caller)))
    for written_at, file, caller in sorted(found, reverse=True):
        if call_id or (caller.root == root and time.time() - written_at < _KEPT_SECONDS):
            with suppress(OSError):  # Another server may have been quicker.
                file.unlink()
                return caller
    return None


def _find_folder(home: Home) -> Path:
    return home.path / "calls"


def _digest(value: object) -> str:
    return xxh3_64_hexdigest(msgspec.json.encode(value, order="sorted"))
