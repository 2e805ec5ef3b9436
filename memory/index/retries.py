"""When a file that defeated its parser is tried again.

The cause may have been the machine: a virus scan, a busy moment or a lack of memory. So the next sync tries again, and
later ones after ever longer waits, so that a file that really is to blame costs little.

The index keeps this in place of the file's stamp, as a negative number, which no real stamp is.
"""

import time

_WAIT_SECONDS = (0, 60, 300, 1800, 4 * 3600, 24 * 3600)
"""The wait after the first failure, after the second, and so on. The last one repeats."""


def stamp_after_failure(previous_stamp: int) -> int:
    """Return the stamp that records one more failure, now. `previous_stamp` is that of the same content, or 0."""
    step = min(_unpack(previous_stamp)[1] + 1, len(_WAIT_SECONDS) - 1) if has_failed(previous_stamp) else 0
    return -(int(time.time()) * len(_WAIT_SECONDS) + step)


def has_failed(stamp: int) -> bool:
    """Whether a stored stamp records a failure."""
    return stamp < 0


def is_due(stamp: int) -> bool:
    """Whether a stored stamp records a failure whose wait is over. A clock that was set back ends the wait."""
    failed_at, step = _unpack(stamp)
    return has_failed(stamp) and not 0 <= time.time() - failed_at < _WAIT_SECONDS[step]


def _unpack(stamp: int) -> tuple[int, int]:
    """Return the time of the last failure, and the position of its wait in `_WAIT_SECONDS`."""
    return divmod(-stamp, len(_WAIT_SECONDS))
