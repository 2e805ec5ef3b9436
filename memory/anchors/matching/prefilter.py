"""Chooses the files that are worth parsing in the search for a symbol, by looking for a few of its words: its clues."""

from collections.abc import Iterable

from postil.extractors.code.languages import language_of, may_be_code, may_be_script
from postil.extractors.file_types import may_have_symbols
from postil.memory.workspace.source import Source
from postil.memory.workspace.symbols import WORD, name_of, token_hash, word_hashes
from postil.protocol.stored.anchors import Fingerprint
from postil.ranking import anchor_thresholds as thresholds


def choose_clues(fingerprint: Fingerprint, text: str) -> list[str]:
    """Choose a symbol's clues: the longest names in its code, other than its own. Comments and strings give none."""
    in_code = word_hashes(fingerprint)
    words = {
        word for word in WORD.findall(text) if len(word) <= thresholds.MAX_CLUE_CHARS and token_hash(word) in in_code
    }
    return sorted(words - {name_of(fingerprint)}, key=lambda word: (-len(word), word))[: thresholds.MAX_CLUES]


def paths_that_may_hold(fingerprint: Fingerprint, paths: Iterable[str]) -> list[str]:
    """Keep the files to which a symbol could have moved: code if it was in code, and otherwise settings and schemas."""
    if language_of(fingerprint.path) or (may_be_script(fingerprint.path) and not fingerprint.is_secondary):
        return list(filter(may_be_code, paths))
    return [path for path in paths if may_have_symbols(path) and not language_of(path)]


def prefilter_paths(sources: Iterable[Source], fingerprint: Fingerprint, clues: list[str]) -> list[str]:
    """List the paths of the files that are worth parsing, the most likely first."""
    ranked = sorted((-prefilter_score(source, fingerprint, clues), source.path) for source in sources)
    return [path for score, path in ranked if score]


def prefilter_score(source: Source, fingerprint: Fingerprint, clues: list[str]) -> float:
    """Score how likely a file is to hold the symbol. One that is not worth parsing scores 0."""
    key = hash((fingerprint.symbol, *clues))
    score = source.prefilter_scores.get(key)
    if score is None:
        score = source.prefilter_scores.put(key, _score_text(source.text, fingerprint, clues))
    return score


def _score_text(text: str, fingerprint: Fingerprint, clues: list[str]) -> float:
    clue_share = sum(clue in text for clue in clues) / (len(clues) or 1)
    if clue_share < thresholds.PREFILTER_CLUE_SHARE and name_of(fingerprint) not in text:
        return 0
    parent_and_name = fingerprint.symbol.split(".")[-2:]
    return clue_share + thresholds.PREFILTER_NAME_WEIGHT * sum(name in text for name in parent_and_name)
