"""Lenient access to the JSON that a host sends. Hosts change their payloads, and a hook must not fail on that."""

import msgspec


class Fields:
    """A JSON object in which a field of the wrong type counts as absent."""

    def __init__(self, value: object) -> None:
        self.values: dict[str, object] = value if isinstance(value, dict) else {}

    def text(self, *names: str) -> str:
        """Return the first of these fields that holds any text, or an empty string."""
        for name in names:
            value = self.values.get(name)
            if isinstance(value, str) and value:
                return value
        return ""

    def number(self, name: str) -> int | None:
        """Return a field that holds a positive 32-bit integer."""
        value = self.values.get(name)
        return value if isinstance(value, int) and 0 < value < 2**31 else None

    def array(self, name: str) -> list[object] | None:
        """Return a field that holds a list."""
        value = self.values.get(name)
        return value if isinstance(value, list) else None

    def strings(self, name: str) -> list[str]:
        """Return the strings in a field that holds a list."""
        return [item for item in self.array(name) or () if isinstance(item, str)]

    def nested(self, name: str) -> "Fields":
        """Return a field that holds an object. Some hosts send its JSON text, and any other text is a `command`."""
        value = self.values.get(name)
        if isinstance(value, str):
            try:
                value = msgspec.json.decode(value)
            except (msgspec.DecodeError, RecursionError):
                value = {"command": value}
        return Fields(value)
