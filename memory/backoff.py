"""Waiting before something that has failed is tried again."""

import time


class Backoff:
    """A delay that starts at `first_seconds` and doubles with each failure in a row, up to `longest_seconds`."""

    def __init__(self, first_seconds: float, longest_seconds: float | None = None) -> None:
        """Without `longest_seconds`, every delay is the same."""
        self._first, self._longest = first_seconds, longest_seconds or first_seconds
        self._delay = 0.0
        self._until = 0.0

    @property
    def remaining(self) -> float:
        """The seconds until the next try, or 0 if it may be made now."""
        return max(self._until - time.monotonic(), 0)

    @property
    def is_waiting(self) -> bool:
        """Whether it is too soon to try again."""
        return self.remaining > 0

    def record_failure(self) -> None:
        """Start the next delay. Failures during a delay are tries that overlapped, and count as one."""
        if not self.is_waiting:
            self._until = time.monotonic() + self.next_delay()

    def next_delay(self) -> float:
        """Count a failure and return its delay, for a caller that does the waiting itself."""
        self._delay = min(self._delay * 2 or self._first, self._longest)
        return self._delay

    def reset(self) -> None:
        """Allow a try now, and forget the failures so far."""
        self._delay = self._until = 0.0
