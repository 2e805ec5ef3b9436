"""Regular expressions that cost nothing until they are used. Compiling them all would double a hook's time."""

import re
from typing import Any, AnyStr, cast


def lazy_pattern(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Use it through its methods: the functions of `re` do not take it."""
    return cast("re.Pattern[AnyStr]", _Lazy(source, flags))


class _Lazy:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self._arguments: tuple[Any, int] = source, flags

    def __getattr__(self, name: str) -> Any:
        """Runs once for each name. From then on the pattern's own method is found directly."""
        setattr(self, name, value := getattr(re.compile(*self._arguments), name))
        return value
