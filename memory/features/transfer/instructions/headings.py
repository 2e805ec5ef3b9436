"""Classifying the headings of an instructions file, in English or Chinese, by what they say of the text below."""

import re
from typing import Literal

SectionKind = Literal["never", "must", "decision", "procedure", "goal", "lesson", "fact"]

_NEGATIVE = (
    r"\b(?:never|don'?ts?|do nots?|(?:must|should) (?:not|never)|not to do|not allowed"
    r"|forbidden|prohibit\w*|banned|avoid|anti-?patterns?)\b"
    r"|禁止|严禁|不要|不得|不准|禁忌|避免|切勿|绝不|永不|红线|❌|🚫"
)
_POSITIVE = r"\b(?:always|musts?|do'?s|required|mandatory)\b|^do\b(?! not)|必须|务必|始终|总是|强制|✅"
_RULE_LIKE = (
    r"\b(?:rules?|conventions?|guidelines?|standards?|constraints?|polic(?:y|ies)|principles?|style|guardrails?"
    r"|best practices?|boundaries|etiquette|non-negotiables?)\b|规则|规范|约定|准则|守则|约束|原则|风格|规矩"
)
_NOTE_KINDS: dict[SectionKind, str] = {
    "decision": r"\b(?:decisions?|adrs?|rationale)\b|决策|决定|选型",
    "lesson": r"\b(?:lessons?|gotchas?|pitfalls?|troubleshooting|known issues|feedback)\b|教训|经验|踩坑|陷阱|排错",
    "goal": r"\b(?:(?<!non-)goals?|roadmap|sprint|milestones?|todos?|plans?)\b|目标|计划|路线图|待办|冲刺",
    "procedure": r"\b(?:how to|workflows?|procedures?|steps|set-?up|install\w*|commands|deploy\w*|releasing)\b"
    r"|流程|步骤|命令|部署|安装",
    "fact": r"\b(?:architecture|overview|structure|layout|stack|references?|about|background"
    r"|further reading|resources|links|see also|glossary|(?:key|important) files)\b"
    r"|架构|概述|简介|结构|技术栈|参考",
}
# "Never commit keys" is a rule of its own, where "Never do this" and "Never in tests" head a list of them.
_PROHIBITION = re.compile(
    r"(?:never|don't|do not|avoid) (?!(?:ever )?do(?:ing)?\b|ever$|(?:rules?|list|in|on|when|for|under|and|or|at)\b"
    r"|(?:these|this|the following)$|(?<=avoid )(?:these|the following)\b)\w"
    r"|(?:禁止|严禁|不要|不得|切勿|避免)(?!做|事项|的|行为|操作|规则|项|清单|列表)\w"
)
# What may stand before a heading's words: an emoji, a number, a label.
_DECORATION = re.compile(
    r"(?:[^\w`]+|\d+[.)、]|(?:rule ?\d*|important|critical|warning|note|重要|注意)[:：])*", re.IGNORECASE
)
# The items below such a heading are remedies or reasons, and not what is forbidden.
_EXPLANATION = re.compile(r"(?:why|how|(?:ways|tips) to)\b|为什么|为何|如何|怎[么样]")
_REMEDY = re.compile(r"\binstead$|^(?:prefer(?:red)?|alternatives?|good|correct)$|正确做法|改为")
_UNFINISHED = re.compile(r"(?:never|don't|do not|avoid) \w+|.*\b(?:these|following)\b.*|.*(?:以下|下列).*|\w{4}")


def classify_heading(heading: str) -> SectionKind | None:
    """Return what the text below a heading is, or None if the heading does not say."""
    words = _normalize(heading)
    if is_prohibition(heading):
        return "fact"  # The heading itself becomes the rule.
    if re.search(_NEGATIVE, words):
        if _EXPLANATION.match(_normalize(strip_decoration(heading))) and not re.search(r"\bnot to\b", words):
            return "lesson"
        # Under "Dos and don'ts", each item speaks for itself.
        return "must" if is_obligation(heading) else "never"
    if re.search(f"{_POSITIVE}|{_RULE_LIKE}", words):
        return "must"
    return next((kind for kind, pattern in _NOTE_KINDS.items() if re.search(pattern, words)), None)


def is_obligation(heading: str) -> bool:
    """Whether the heading has a word such as "always" or "must" that is not part of a negation."""
    return re.search(_POSITIVE, re.sub(_NEGATIVE, " ", _normalize(heading))) is not None


def is_prohibition(heading: str) -> bool:
    """Whether the heading is itself a prohibition, such as "Never commit keys"."""
    return _PROHIBITION.match(_normalize(strip_decoration(heading))) is not None


def is_remedy(heading: str) -> bool:
    """Whether a heading among prohibitions introduces what to do instead."""
    return _REMEDY.search(_normalize(heading)) is not None


def is_unfinished_prohibition(heading: str) -> bool:
    """Whether the heading is a prohibition such as "Never commit", whose objects are listed below it."""
    return is_prohibition(heading) and _UNFINISHED.fullmatch(_normalize(strip_decoration(heading))) is not None


def strip_decoration(heading: str) -> str:
    """Remove any emoji, number or label such as "Important:" from the start of a heading."""
    return _DECORATION.sub("", heading, count=1)


def _normalize(heading: str) -> str:
    """Return the heading in lower case, with single spaces and without markup or colons."""
    return " ".join(re.sub(r"[*_`:：]", " ", heading.casefold().replace("’", "'")).split())
