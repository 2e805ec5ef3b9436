"""Combine the closeness of a text's meaning with the score of its words.

Models differ widely in the cosine that they give two unrelated texts: about 0 for some, 0.7 for others. So a query is
first compared with some neutral sentences, and *closeness* is the share of the way from there to 1.
"""

from collections.abc import Hashable, Mapping
from typing import NamedTuple, TypeVar

from postil.ranking.recall_thresholds import CLOSENESS_FOR_FULL_EVIDENCE, CLOSENESS_FOR_NO_EVIDENCE

NEUTRAL_TEXTS = (
    (
        "The meeting has moved to Thursday afternoon.",
        "This function returns a list of strings.",
        "Open the settings page and choose a theme.",
        "The report has three sections and an appendix.",
        "A library for drawing charts in the terminal.",
        "Please send feedback on the new logo.",
    ),
    (
        "会议改到了周四下午。",
        "这个函数返回一个字符串列表。",
        "打开设置页面，选择一个主题。",
        "报告分为三个部分，另有一个附录。",
        "一个在终端里画图表的库。",
        "请对新的标志提出意见。",
    ),
)
"""One group for each language. The nearer counts, since a model finds all texts alike in a script it cannot read."""
_ANSWERING_CLOSENESS = 0.6
"""The closeness of a text that answers the query. More adds little to a score."""

K = TypeVar("K", bound=Hashable)


class Blend(NamedTuple):
    """A text's score, with the parts that its words and its meaning contribute."""

    score: float
    words: float
    meaning: float

    @property
    def parts(self) -> dict[str, float]:
        """The two parts, rounded for `--explain`."""
        return {"words": round(self.words, 2), "meaning": round(self.meaning, 2)}


def blend(words: Mapping[K, float], closeness: Mapping[K, float], weight: float) -> dict[K, Blend]:
    """Mix word scores with closeness, giving `weight` to the latter, and return the best first.

    Word scores and the result run from 0 to 1. A text with no vector yet keeps its word score.
    """
    blends = {}
    for key in (*words, *closeness):
        by_words = words.get(key, 0.0)
        by_meaning = _closeness_to_score(closeness[key]) if key in closeness else by_words
        parts = (1 - weight) * by_words, weight * by_meaning
        blends[key] = Blend(sum(parts), *parts)
    scored = [(key, blended) for key, blended in blends.items() if blended.score]
    return dict(sorted(scored, key=lambda item: -item[1].score))


def closeness_evidence(closeness: float) -> float:
    """Return the evidence that this closeness gives, as a share of what a note needs to be recalled."""
    return max(closeness - CLOSENESS_FOR_NO_EVIDENCE, 0) / (CLOSENESS_FOR_FULL_EVIDENCE - CLOSENESS_FOR_NO_EVIDENCE)


def _closeness_to_score(closeness: float) -> float:
    """Map closeness to a score that reaches 0.9 for a text that answers the query, and rises slowly to 1."""
    if closeness <= _ANSWERING_CLOSENESS:
        return max(closeness, 0) / _ANSWERING_CLOSENESS * 0.9
    return 0.9 + (closeness - _ANSWERING_CLOSENESS) / (1 - _ANSWERING_CLOSENESS) * 0.1
