"""Summarising a chunk by its opening words, as one line of plain text."""

import re

from postil.extractors.documents.inline import InlineSyntax, strip_markup
from postil.extractors.documents.outline import LineRole, Passage

SUMMARY_CHARS = 300

_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?](?= )|[。！？]")
_WORD = re.compile(r"[^\W_]")


def summarise(passages: list[Passage], inline: InlineSyntax) -> str:
    """Return the chunk's first prose, or its code if it has no prose."""
    prose = ""
    for passage in passages:
        if passage.role is LineRole.PROSE and passage.text.strip():
            text = strip_markup(passage.text + "\n", inline)
            if _WORD.search(text):
                prose = f"{prose} {text}".lstrip()
            if len(prose) > SUMMARY_CHARS:
                break
    code = (
        passage.text for passage in passages if passage.role in (LineRole.CODE, LineRole.DATA, LineRole.DECLARATION)
    )
    return _shorten(prose or " ".join(" ".join(code).split()))


def _shorten(text: str) -> str:
    """Cut the text to `SUMMARY_CHARS`, at the end of a sentence if possible, else of a word."""
    if len(text) <= SUMMARY_CHARS:
        return text
    shortest = SUMMARY_CHARS // 3
    ends = [end.end() for end in _SENTENCE_END.finditer(text, shortest, SUMMARY_CHARS)]
    if ends:
        return text[: ends[-1]]
    space = text.rfind(" ", shortest, SUMMARY_CHARS)
    return text[: space if space > 0 else SUMMARY_CHARS - 1] + "…"
