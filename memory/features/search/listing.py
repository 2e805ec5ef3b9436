"""Recognising a query that asks for all of something, such as "list all rules", in English or Chinese."""

import re
from typing import NamedTuple

_MAX_CHARS = 500
_KIND_WORDS = {
    "lesson": "lessons?|教训|经验",
    "decision": "decisions?|决策|决定",
    "procedure": "procedures?|流程",
    "fact": "facts?|事实",
    "goal": "goals?|目标",
    "rule": "rules?|规则",
    "task": "tasks?|任务",
    "page": "pages?|页面",
    "note": "notes?|memor(?:y|ies)|笔记|记忆",
}
_KIND = re.compile(
    "|".join(f"(?P<{kind}>(?<![a-z_])(?:{words})(?![a-z_]))" for kind, words in _KIND_WORDS.items()), re.IGNORECASE
)
_ALL = re.compile(
    r"^(?:(?:please|can you)\s+)*(?:(?:list|show|give|tell|get|find|what are)\s+(?:me\s+)?)?"
    r"(?:all|every(?:thing)?)(?!\S)(?:\s+of\b)?"
    r"|^(?:(?:please|can you)\s+)*list(?!\S)|列出|列举|所有(?![权者])|全部|都?有?哪些",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"\b(?:(?:we|you)(?:'ve| have)? (?:have|know|made|learned)|known|saved|recorded|about|regarding|please|so far"
    r"|(?:this|the|our) (?:project|repo(?:sitory)?))\b"
    r"|关于|相关|有关|我们|^\s*请?(?:[给帮]我)?(?:显示|查看)?|(?:这个|本|当前)项目[里中]?",
    re.IGNORECASE,
)
_EXPLICIT = re.compile(
    r"^(?:(?:please|can you)\s+)*(?:list|show|give|tell|get|find|what are)\s+(?:me\s+)?(?:all|every)|列出|列举|哪些",
    re.IGNORECASE,
)
"""Wording that can only ask for a listing. A bare "all" or "list" may open any sentence."""
_EVERYTHING_KNOWN = re.compile(r"\beverything (?:about|(?:we|you) know)\b", re.IGNORECASE)


class Listing(NamedTuple):
    """What a query asks to have listed."""

    kind: str | None
    """A kind of note, or `note`, `task` or `page`."""
    subject: str
    """The rest of the query, without filler: `caching` for "all lessons about caching"."""
    is_explicit: bool
    """Whether it clearly asks for all matches, even if it names no kind."""


def parse_listing(text: str) -> Listing | None:
    """Return the listing that a query asks for, or None if it asks only for the best hits."""
    text = text[:_MAX_CHARS].strip()
    subject, count = _ALL.subn(" ", text)
    if not count:
        return None
    if match := _KIND.search(subject):
        kind = match.lastgroup
        subject = f"{subject[: match.start()]} {subject[match.end() :]}"
    else:
        kind = "note" if _EVERYTHING_KNOWN.search(text) else None
    return Listing(kind, _FILLER.sub(" ", subject).strip(), bool(_EXPLICIT.search(text)))
