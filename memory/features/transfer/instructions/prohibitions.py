"""Telling a `never` from a `must`. A rule is shown after the word NEVER, so its own text must not say that again."""

import re

from postil.protocol.stored.notes import RuleKind

_MARK = r"[*_]*"
_NEVER = (
    r"(?:(?:you|we|please)\s+)?(?:(?:(?:must|should|shall)\s+)?never(?:,?\s+ever)?|(?:do|must|should|shall)\s+[*_]*not"
    r"(?:\s+ever)?|(?:don|mustn|shouldn)['’]?t(?:\s+ever)?|(?:forbidden|prohibited)(?=[*_]*:))(?![^\W_]|-)"
    r"|请?(?:永远|千万|绝对|一律|严格)?(?:不要|不得|不准|不许|不允许|不可以|禁止|严禁|切勿|绝不|永不|勿)"
)
_LEAD = r"(?:[❌🚫⛔⚠️❗]+\s*)?(?:[*_]*(?:important|critical|note|warning|重要|注意)[*_]*[:：][*_]*\s*)?"
_NO = r"no(?=[*_]*\s)(?![*_]*\s+(?:need|more|less|fewer|longer|one|matter)\b)"


def _opening(words: str) -> re.Pattern[str]:
    return re.compile(
        rf"{_LEAD}({_MARK})(?:{words})(?:\s+do(?={_MARK}:))?({_MARK})[:：,，]?({_MARK})\s*", re.IGNORECASE
    )


_OPENS_WITH_NEVER = _opening(_NEVER)
_OPENS_WITH_NO = _opening(rf"{_NEVER}|{_NO}")
_OPENS_WITH_AVOID = _opening(rf"{_NEVER}|{_NO}|avoid\b|避免|不能|不可")
# After NEVER, a second instruction would read as forbidden too, or be negated twice.
_GOES_ON = re.compile(r"\b(?:always|never|do not|don['’]t)\b|不要|必须", re.I)
_STANDS_ALONE = re.compile(
    r"[*_]*(?:always|must|prefer|instead|✅|必须|务必|始终|总是)"
    r"|(?:(?!\b(?:that|which|who|when|if|where|unless)\b)[^.;:,(])*"
    r"(?:\b(?:(?:must|should|shall|may) (?:not|never)|(?:is|are) (?:not allowed|forbidden|prohibited|banned))\b)"
    r"|[^，。；的]*(?:不得|禁止|严禁|不要|不允许)",
    re.IGNORECASE,
)


def rule_of(text: str, *, among_prohibitions: bool) -> tuple[RuleKind, str]:
    """Text that has its negation in the middle, or a second one further on, is a `must`, word for word."""
    rest = _without(_OPENS_WITH_AVOID if among_prohibitions else _OPENS_WITH_NO, text)
    if rest != text:
        return ("must", text) if _GOES_ON.search(rest) else ("never", rest)
    if text.startswith(("❌", "🚫")) or (among_prohibitions and not _STANDS_ALONE.match(text)):
        return "never", text.lstrip("❌🚫 ")
    return "must", text


def without_never(text: str) -> str:
    return _without(_OPENS_WITH_NEVER, text)


def _without(opening: re.Pattern[str], text: str) -> str:
    found = opening.match(text)
    if not found or not (rest := text[found.end() :]):
        return text
    # Emphasis that closes further on must still open.
    return rest if found[2] or found[3] else found[1] + rest
