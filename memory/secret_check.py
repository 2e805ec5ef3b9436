"""Keeping credentials out of what is stored."""

from collections.abc import Iterator

import msgspec

from postil.protocol.errors import SecretFound
from postil.protocol.secrets import secret_kind

# These only look for text. One who wants a leaked key gone has to be able to name it.
_NOT_STORED = {"old_str", "query"}


def refuse_secrets(value: object) -> None:
    """Raise `SecretFound`, naming the field, if any text in `value` looks like a credential."""
    for field, text in _texts(msgspec.to_builtins(value), ""):
        if kind := secret_kind(text):
            raise SecretFound(
                f"{f'`{field}`' if field else 'The text'} holds what looks like {kind}, so nothing was saved. "
                "Say where the credential is kept, not what it is."
            )


def _texts(value: object, field: str) -> Iterator[tuple[str, str]]:
    """Yield each text in a value, at any depth, with the dotted name of its field."""
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, dict):
        for name, item in value.items():
            if name not in _NOT_STORED or field:
                yield from _texts(item, f"{field}.{name}".lstrip("."))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item, field)
