"""The kinds of text that are embedded: notes, page entries and document sections."""

from collections.abc import Callable, Hashable, Mapping
from typing import Literal, NamedTuple

from postil.protocol.errors import LayerFailed

Corpus = Literal["notes", "pages", "docs"]
"""A corpus: one kind of text, with a table of vectors of its own. These names are stored with the vectors."""
CORPORA: tuple[Corpus, ...] = ("notes", "pages", "docs")
SectionKey = tuple[str, int, int | None]
"""The key of a document section: its path, line and page."""


class CorpusTexts(NamedTuple):
    """The texts of one corpus, which are read only when they are needed."""

    version: object
    """Equal versions have equal texts."""
    read: Callable[[], Mapping[Hashable, str]]
    """Returns each text under the key by which search knows it."""


class TextRefused(LayerFailed):
    """The model works, but it refused one of the texts."""
