"""Finding the JSON in a model's reply, which may stand in a code fence or between sentences."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from postil.protocol.errors import LayerFailed
from postil.protocol.text import well_formed

_MAX_CHARS = 20_000
_MAX_STARTS = 20
_THINKING = re.compile(r"\A.*</think>", re.DOTALL)


def json_in(reply: str, is_wanted: Callable[[Any], bool]) -> Any:
    text = _THINKING.sub("", reply[-10 * _MAX_CHARS :])[:_MAX_CHARS]
    for start in list(re.finditer(r"[\[{]", text))[:_MAX_STARTS]:
        with suppress(ValueError, RecursionError):
            if is_wanted(value := json.JSONDecoder(strict=False).raw_decode(text, start.start())[0]):
                return value
    raise LayerFailed("The host's model did not answer with the JSON that it was asked for.")


def text_of(value: object) -> str:
    """JSON can hold half a character, which no store can."""
    return well_formed(value).strip() if isinstance(value, str) else ""
