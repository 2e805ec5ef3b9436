"""The interpreter's settings for a process that serves for hours."""

import gc
import sys
from contextlib import suppress

_M_ARENA_MAX = -8
"""The parameter of glibc's `mallopt` that limits the number of heaps."""
_OPEN_FILES = 10_240
"""The most that every version of macOS allows. Its default of 256 is used up by about a dozen projects."""


def tune_for_serving() -> None:
    """Tune thread switching, garbage collection, malloc and open files. Call it after the imports, which it freezes."""
    # A query gives up the GIL at every call into SQLite and numpy, and should not wait 5 ms to have it back.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    gc.set_threshold(20_000)
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < _OPEN_FILES else _OPEN_FILES, hard))
    if sys.platform == "linux":
        # glibc gives each thread a heap of its own, and each heap keeps the most that it ever held.
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
