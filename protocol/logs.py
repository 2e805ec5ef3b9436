"""Loggers that load `logging` only when there is something to say. A hook seldom has, and no time to spare."""

from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from logging import Logger


def lazy_logger(name: str) -> "Logger":
    return cast("Logger", _Lazy(name))


class _Lazy:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        import logging

        return getattr(logging.getLogger(self._name), attribute)
