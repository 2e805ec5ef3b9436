"""Where Postil's home folder is. It stands apart from `home.py` so that a hook can ask without loading anything."""

import os
import sys
from collections.abc import Mapping


def find_home_path(environment: Mapping[str, str]) -> str:
    """Return `POSTIL_HOME` if it is set, which may be relative, or else the platform's folder for a user's data."""
    if chosen := environment.get("POSTIL_HOME"):
        return os.path.expanduser(chosen)
    if sys.platform == "linux":  # As platformdirs would, which takes as long to load as Python takes to start.
        data = environment.get("XDG_DATA_HOME", "").strip()
        return os.path.join(data if os.path.isabs(data) else os.path.expanduser("~/.local/share"), "postil")
    import platformdirs

    return platformdirs.user_data_dir("postil", appauthor=False)
