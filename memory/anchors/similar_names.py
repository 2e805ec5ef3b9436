"""Finding the names in the index that a mistyped one may stand for."""

from __future__ import annotations

from difflib import get_close_matches
from typing import TYPE_CHECKING

from postil.ranking.words import split_identifier

if TYPE_CHECKING:
    from postil.store.index.reader import Reader

_MAX_WORD_CHARS = 200
_MAX_PIECES = 8
_MAX_CANDIDATES = 3000
_MIN_SIMILARITY = 0.6
_AFFIX_CHARS = 3


def find_similar_names(reader: Reader, word: str, count: int) -> list[str]:
    """Return up to `count` names, the most similar first. Letter case, underscores and hyphens make no difference."""
    word = word[:_MAX_WORD_CHARS]
    pieces = [piece for piece in split_identifier(word) if len(piece) > _AFFIX_CHARS]
    by_folded: dict[str, list[str]] = {}
    for name in reader.names_like(word[:_AFFIX_CHARS], word[-_AFFIX_CHARS:], pieces[:_MAX_PIECES], _MAX_CANDIDATES):
        by_folded.setdefault(_fold(name), []).append(name)
    closest = get_close_matches(_fold(word), by_folded, count, _MIN_SIMILARITY)
    return [name for folded in closest for name in by_folded[folded]][:count]


def _fold(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")
