"""The project of each session, for hosts whose tool events do not name it.

A session's state is stored with its project, so this has to be kept outside: one small file for each session.
"""

import os
from contextlib import suppress
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from postil.protocol.errors import StorageFailed
from postil.store.files import remove_old_files, replace_file
from postil.store.home import Home

_KEPT_SECONDS = 30 * 24 * 3600


def load_session_root(home: Home, session: str) -> str | None:
    """Return the root that was saved for a session, unless that folder has gone."""
    try:
        root = os.fsdecode(_find_file(home, session).read_bytes())
    except OSError:
        return None
    return root if os.path.isdir(root) else None


def save_session_root(home: Home, session: str, root: str) -> None:
    """Save a session's root, if the disk allows. A new session also removes those that were silent for 30 days."""
    file = _find_file(home, session)
    with suppress(OSError, StorageFailed):
        if not file.exists():
            home.make_folder(file.parent)
            remove_old_files(file.parent, _KEPT_SECONDS)
        replace_file(file, os.fsencode(root), durable=False)


def _find_file(home: Home, session: str) -> Path:
    return home.path / "sessions" / xxh3_128_hexdigest(session.encode(errors="replace"))
