"""The few words of a symbol that tell, with no parse, whether a file might hold it."""

from collections.abc import Iterable

from postil.memory.workspace.source import Source
from postil.memory.workspace.symbols import WORD, name_of, telling_tokens, token_hash
from postil.protocol.stored.anchors import Fingerprint

_MAX_CLUES = 10
_MAX_CLUE_CHARS = 40
_SHARE_THAT_STAYS = 0.5


def clues_of(fingerprint: Fingerprint, text: str) -> list[str]:
    """The longest names in its code. Comments and strings lend none."""
    tokens = telling_tokens(fingerprint)
    words = {word for word in WORD.findall(text) if len(word) <= _MAX_CLUE_CHARS and token_hash(word) in tokens}
    return sorted(words - {name_of(fingerprint)}, key=lambda word: (-len(word), word))[:_MAX_CLUES]


def prefilter_score(source: Source, fingerprint: Fingerprint, clues: list[str]) -> float:
    """Higher for a file that is more likely to hold the symbol, and 0 for one that is not worth parsing."""
    key = hash((fingerprint.symbol, *clues))
    if (known := source.prefilter_scores.get(key)) is None:
        known = source.prefilter_scores.put(key, _prefilter_score(source.text, fingerprint, clues))
    return known


def _prefilter_score(text: str, fingerprint: Fingerprint, clues: list[str]) -> float:
    share = sum(clue in text for clue in clues) / (len(clues) or 1)
    names = sum(name in text for name in fingerprint.symbol.split(".")[-2:]) / 4
    return share + names if share >= _SHARE_THAT_STAYS or name_of(fingerprint) in text else 0


def prefiltered(sources: Iterable[Source], fingerprint: Fingerprint, clues: list[str]) -> list[str]:
    """The paths of those that are worth parsing, best first."""
    ranked = sorted((-prefilter_score(source, fingerprint, clues), source.path) for source in sources)
    return [path for score, path in ranked if score]
