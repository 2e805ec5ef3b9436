"""On Linux, `test_wine.py` runs the tests in `native/`. On Windows and macOS, pytest runs those that apply itself."""

import sys

collect_ignore_glob = {
    "win32": ["test_*.py"],
    "darwin": ["test_wine.py", "test_hook_commands.py", "native/test_windows.py", "native/test_junctions.py"],
}.get(sys.platform, ["native"])
