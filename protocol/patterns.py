"""Regular expressions that are compiled on first use. Compiling them all at import would double a hook's time."""

import re
from typing import Any, AnyStr, cast


def lazy_pattern(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Return a stand-in for `re.compile(source, flags)`. Use its methods, as the functions of `re` do not take it."""
    return cast("re.Pattern[AnyStr]", _LazyPattern(source, flags))


class _LazyPattern:
    """Forwards each attribute to the compiled pattern."""

    def __init__(self, source: str | bytes, flags: int) -> None:
        self._arguments: tuple[Any, int] = source, flags

    def __getattr__(self, name: str) -> Any:
        """Fetch an attribute of the pattern and keep it, so that this runs only once for each name."""
        value = getattr(re.compile(*self._arguments), name)
        setattr(self, name, value)
        return value
