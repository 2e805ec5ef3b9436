"""What is embedded: the text of each note, page entry and document section, under the key that search knows it by."""

from collections.abc import Callable, Hashable, Mapping
from typing import Literal, NamedTuple

from postil.protocol.errors import LayerFailed

Source = Literal["notes", "pages", "docs"]
SOURCES: tuple[Source, ...] = ("notes", "pages", "docs")
SectionKey = tuple[str, int, int | None]
"""A section's path, line and page."""


class Texts(NamedTuple):
    version: object
    """Equal versions have equal texts."""
    read: Callable[[], Mapping[Hashable, str]]


class TextRefused(LayerFailed):
    """The model works, but not for one of these texts."""
