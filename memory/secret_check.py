"""Keeping credentials out of what is stored."""

from collections.abc import Iterator

import msgspec

from postil.protocol.errors import SecretFound
from postil.protocol.secrets import secret_kind

# These only look for text. One who wants a leaked key gone has to be able to name it.
_NOT_STORED = {"old_str", "query"}


def refuse_secrets(value: object) -> None:
    """Search every text in `value`, at any depth."""
    for place, text in _texts(msgspec.to_builtins(value), ""):
        if kind := secret_kind(text):
            raise SecretFound(
                f"{f'`{place}`' if place else 'The text'} holds what looks like {kind}, so nothing was saved. "
                "Say where the credential is kept, not what it is."
            )


def _texts(value: object, place: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, dict):
        for name, item in value.items():
            if name not in _NOT_STORED or place:
                yield from _texts(item, f"{place}.{name}".lstrip("."))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item, place)
