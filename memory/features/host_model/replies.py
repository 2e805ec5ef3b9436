"""Finds the JSON in a model's reply, where it may stand in a code fence or between sentences."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from postil.protocol.errors import LayerFailed
from postil.protocol.text import well_formed

_MAX_REPLY_CHARS = 200_000
_MAX_ANSWER_CHARS = 20_000
"""How much is searched, after any reasoning that the model has put first."""
_MAX_ATTEMPTS = 20
_REASONING = re.compile(r"\A.*</think>", re.DOTALL)


def extract_json(reply: str, is_wanted: Callable[[Any], bool]) -> Any:
    """Return the first JSON array or object in a reply that `is_wanted` accepts, or raise `LayerFailed`."""
    answer = _REASONING.sub("", reply[-_MAX_REPLY_CHARS:])[:_MAX_ANSWER_CHARS]
    decoder = json.JSONDecoder(strict=False)
    for bracket in list(re.finditer(r"[\[{]", answer))[:_MAX_ATTEMPTS]:
        with suppress(ValueError, RecursionError):
            value, _ = decoder.raw_decode(answer, bracket.start())
            if is_wanted(value):
                return value
    raise LayerFailed("The agent's model did not answer with the JSON that it was asked for.")


def clean_string(value: object) -> str:
    """Return a JSON string stripped and without lone surrogates, which no store can hold. Other values give ""."""
    return well_formed(value).strip() if isinstance(value, str) else ""
