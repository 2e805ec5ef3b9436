"""Ordering by date, when a date may come from a clock that was ahead or from a file that anyone can write."""

from collections.abc import Callable, Reversible
from datetime import UTC, datetime, timedelta
from typing import TypeVar

_UNDATED = datetime.fromtimestamp(0, UTC)
_TIME_ZONE_ALLOWANCE = timedelta(days=1)
T = TypeVar("T")


def credible_date(date: datetime, now: datetime) -> datetime:
    """Return the date, or the start of 1970 if it lies further ahead than a time zone can explain."""
    return date if date - now <= _TIME_ZONE_ALLOWANCE else _UNDATED


def sort_newest_first(written: Reversible[T], date_of: Callable[[T], datetime], now: datetime) -> list[T]:
    """Sort items that are given in the order of their writing. One dated after `now` follows the next one written."""
    dated, next_date = [], now
    for item in reversed(written):
        if (date := date_of(item)) <= now:
            next_date = date
        dated.append((next_date, item))
    return [item for _, item in sorted(dated, key=lambda pair: pair[0], reverse=True)]
