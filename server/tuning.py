"""The interpreter's settings for a process that serves for hours."""

import gc
import sys
from contextlib import suppress

_M_ARENA_MAX = -8
"""The parameter of glibc's `mallopt` that limits the number of heaps."""


def tune_for_serving() -> None:
    """Tune thread switching, garbage collection and malloc. Call it after the imports, whose objects it freezes."""
    # A query gives up the GIL at every call into SQLite and numpy, and should not wait 5 ms to have it back.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    gc.set_threshold(20_000)
    if sys.platform == "linux":
        # glibc gives each thread a heap of its own, and each heap keeps the most that it ever held.
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
