"""The opening words of a chunk, as one line of plain text."""

import re

from postil.extractors.documents.inline import plain_prose
from postil.extractors.documents.outline import Passage, Role

SUMMARY_CHARS = 300

_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?](?= )|[。！？]")
_WORD = re.compile(r"[^\W_]")


def summarise(passages: list[Passage], *, rst: bool) -> str:
    """The chunk's first prose, or its code if it has none."""
    prose = ""
    for passage in passages:
        if passage.role is Role.PROSE and passage.text.strip():
            text = plain_prose(passage.text + "\n", rst=rst)
            if _WORD.search(text):
                prose = f"{prose} {text}".lstrip()
            if len(prose) > SUMMARY_CHARS:
                break
    code = (passage.text for passage in passages if passage.role in (Role.CODE, Role.DATA, Role.DECLARATION))
    return _shorten(prose or " ".join(" ".join(code).split()))


def _shorten(text: str) -> str:
    if len(text) <= SUMMARY_CHARS:
        return text
    shortest = SUMMARY_CHARS // 3
    ends = [end.end() for end in _SENTENCE_END.finditer(text, shortest, SUMMARY_CHARS)]
    if ends:
        return text[: ends[-1]]
    space = text.rfind(" ", shortest, SUMMARY_CHARS)
    return text[: space if space > 0 else SUMMARY_CHARS - 1] + "…"
