"""Telling a query that asks for all of something from one that asks for the best."""

import re
from typing import NamedTuple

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
_PLAINLY_ASKED = re.compile(
    r"^(?:(?:please|can you)\s+)*(?:list|show|give|tell|get|find|what are)\s+(?:me\s+)?(?:all|every)|列出|列举|哪些",
    re.IGNORECASE,
)
"""A bare "all" or "list" may open any sentence."""
_EVERYTHING_KNOWN = re.compile(r"\beverything (?:about|(?:we|you) know)\b", re.IGNORECASE)


class Listing(NamedTuple):
    kind: str | None
    """A kind of note, or `note`, `task` or `page`."""
    rest: str
    is_plain: bool
    """It asks for all matches even though it may name no kind."""


def as_listing(text: str) -> Listing | None:
    rest, asked = _ALL.subn(" ", text[:500].strip())
    if not asked:
        return None
    kind = _KIND.search(rest)
    rest = rest[: kind.start()] + " " + rest[kind.end() :] if kind else rest
    unnamed = "note" if _EVERYTHING_KNOWN.search(text[:500]) else None
    is_plain = bool(_PLAINLY_ASKED.search(text[:500].strip()))
    return Listing(kind.lastgroup if kind else unnamed, _FILLER.sub(" ", rest).strip(), is_plain)
