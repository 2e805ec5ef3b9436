"""Loggers that import `logging` only on first use. A hook seldom logs, and has no time to spare."""

from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from logging import Logger


def lazy_logger(name: str) -> "Logger":
    """Return a stand-in for `logging.getLogger(name)`."""
    return cast("Logger", _LazyLogger(name))


class _LazyLogger:
    """Forwards each attribute to the real logger."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        import logging

        return getattr(logging.getLogger(self._name), attribute)
