"""Combine a text's semantic similarity to a query with its keyword score.

Models differ widely in the cosine that they give two unrelated texts: about 0 for some, 0.7 for others. So a query is
first compared with some neutral sentences, and *similarity* is the share of the way from there to 1.
The setting `embeddings.floor` is on this scale.
"""

from collections.abc import Hashable, Mapping
from typing import NamedTuple, TypeVar

from postil.ranking.recall_thresholds import SIMILARITY_FOR_FULL_EVIDENCE, SIMILARITY_FOR_NO_EVIDENCE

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
_ANSWERING_SIMILARITY = 0.6
"""The similarity of a text that answers the query. More adds little to a score."""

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


def blend(words: Mapping[K, float], similarity: Mapping[K, float], weight: float) -> dict[K, Blend]:
    """Mix word scores with similarity, giving `weight` to the latter, and return the best first.

    Word scores and the result run from 0 to 1. A text with no vector yet keeps its word score.
    """
    blends = {}
    for key in (*words, *similarity):
        by_words = words.get(key, 0.0)
        by_meaning = _similarity_to_score(similarity[key]) if key in similarity else by_words
        parts = (1 - weight) * by_words, weight * by_meaning
        blends[key] = Blend(sum(parts), *parts)
    scored = [(key, blended) for key, blended in blends.items() if blended.score]
    return dict(sorted(scored, key=lambda item: -item[1].score))


def similarity_evidence(similarity: float) -> float:
    """Return the evidence that this similarity gives, as a share of what a note needs to be recalled."""
    return max(similarity - SIMILARITY_FOR_NO_EVIDENCE, 0) / (SIMILARITY_FOR_FULL_EVIDENCE - SIMILARITY_FOR_NO_EVIDENCE)


def _similarity_to_score(similarity: float) -> float:
    """Map similarity to a score that reaches 0.9 for a text that answers the query, and rises slowly to 1."""
    if similarity <= _ANSWERING_SIMILARITY:
        return max(similarity, 0) / _ANSWERING_SIMILARITY * 0.9
    return 0.9 + (similarity - _ANSWERING_SIMILARITY) / (1 - _ANSWERING_SIMILARITY) * 0.1
