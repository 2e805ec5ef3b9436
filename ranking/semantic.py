"""How much a text's meaning adds to its words.

Models differ widely in the cosine that they give two unrelated texts: about 0 for some, 0.7 for others. So a query is
first compared with some neutral sentences, and *closeness* is the share of the way from there to 1.
"""

from collections.abc import Hashable, Mapping
from typing import NamedTuple, TypeVar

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
"""By language. The nearer group counts, since a model that cannot read a script takes all texts in it for alike."""
ANSWERING = 0.6
"""The closeness of a text that answers the query. More adds little to a score."""
SUGGESTIVE, TELLING = 0.38, 0.52
"""For a note to be shown unasked, closeness starts to count at the first, and needs no shared word at the second."""

K = TypeVar("K", bound=Hashable)


class Blend(NamedTuple):
    score: float
    words: float
    meaning: float

    @property
    def parts(self) -> dict[str, float]:
        return {"words": round(self.words, 2), "meaning": round(self.meaning, 2)}


def blend(words: Mapping[K, float], closeness: Mapping[K, float], weight: float) -> dict[K, Blend]:
    """The best first. Word scores and the result run from 0 to 1. A text with no vector yet keeps its word score."""
    blends = {}
    for key in (*words, *closeness):
        by_words = words.get(key, 0.0)
        by_meaning = _as_score(closeness[key]) if key in closeness else by_words
        parts = (1 - weight) * by_words, weight * by_meaning
        blends[key] = Blend(sum(parts), *parts)
    return dict(sorted(((key, found) for key, found in blends.items() if found.score), key=lambda item: -item[1].score))


def evidence(closeness: float) -> float:
    """As a share of what a note needs to be recalled."""
    return max(closeness - SUGGESTIVE, 0) / (TELLING - SUGGESTIVE)


def _as_score(closeness: float) -> float:
    if closeness <= ANSWERING:
        return max(closeness, 0) / ANSWERING * 0.9
    return 0.9 + (closeness - ANSWERING) / (1 - ANSWERING) * 0.1
