"""Distinguishing a `never` rule from a `must` rule.

A `never` rule is shown after the word NEVER, so the negation is removed from its own text.
"""

import re

from postil.protocol.stored.notes import RuleKind

_EMPHASIS = r"[*_]*"
_NEVER = (
    r"(?:(?:you|we|please)\s+)?(?:(?:(?:must|should|shall)\s+)?never(?:,?\s+ever)?|(?:do|must|should|shall)\s+[*_]*not"
    r"(?:\s+ever)?|(?:don|mustn|shouldn)['’]?t(?:\s+ever)?|(?:forbidden|prohibited)(?=[*_]*:))(?![^\W_]|-)"
    r"|请?(?:永远|千万|绝对|一律|严格)?(?:不要|不得|不准|不许|不允许|不可以|禁止|严禁|切勿|绝不|永不|勿)"
)
_DECORATION = r"(?:[❌🚫⛔⚠️❗]+\s*)?(?:[*_]*(?:important|critical|note|warning|重要|注意)[*_]*[:：][*_]*\s*)?"
_NO = r"no(?=[*_]*\s)(?![*_]*\s+(?:need|more|less|fewer|longer|one|matter)\b)"


def _compile_prefix(words: str) -> re.Pattern[str]:
    """Compile a pattern for these words at the start of a rule. Its three groups are the emphasis marks around them."""
    return re.compile(
        rf"{_DECORATION}({_EMPHASIS})(?:{words})(?:\s+do(?={_EMPHASIS}:))?({_EMPHASIS})[:：,，]?({_EMPHASIS})\s*",
        re.IGNORECASE,
    )


_NEVER_PREFIX = _compile_prefix(_NEVER)
_NEVER_OR_NO_PREFIX = _compile_prefix(rf"{_NEVER}|{_NO}")
_ANY_NEGATIVE_PREFIX = _compile_prefix(rf"{_NEVER}|{_NO}|avoid\b|避免|不能|不可")
# After NEVER, a second instruction would read as forbidden too, or be negated twice.
_SECOND_INSTRUCTION = re.compile(r"\b(?:always|never|do not|don['’]t)\b|不要|必须", re.I)
# A list item that says for itself what is required or forbidden, whatever heading it is under.
_COMPLETE_RULE = re.compile(
    r"[*_]*(?:always|must|prefer|instead|✅|必须|务必|始终|总是)"
    r"|(?:(?!\b(?:that|which|who|when|if|where|unless)\b)[^.;:,(])*"
    r"(?:\b(?:(?:must|should|shall|may) (?:not|never)|(?:is|are) (?:not allowed|forbidden|prohibited|banned))\b)"
    r"|[^，。；的]*(?:不得|禁止|严禁|不要|不允许)",
    re.IGNORECASE,
)


def parse_rule(text: str, *, among_prohibitions: bool) -> tuple[RuleKind, str]:
    """Return a rule's kind and its body.

    Text that has its negation in the middle, or a second one further on, is a `must`, word for word.
    """
    rest = _strip_prefix(_ANY_NEGATIVE_PREFIX if among_prohibitions else _NEVER_OR_NO_PREFIX, text)
    if rest != text:
        return ("must", text) if _SECOND_INSTRUCTION.search(rest) else ("never", rest)
    if text.startswith(("❌", "🚫")) or (among_prohibitions and not _COMPLETE_RULE.match(text)):
        return "never", text.lstrip("❌🚫 ")
    return "must", text


def strip_never(text: str) -> str:
    """Remove "never", "do not" or the like from the start of a text."""
    return _strip_prefix(_NEVER_PREFIX, text)


def _strip_prefix(prefix: re.Pattern[str], text: str) -> str:
    match = prefix.match(text)
    if not match or not (rest := text[match.end() :]):
        return text
    if match[2] or match[3]:
        return rest
    return match[1] + rest  # The emphasis closes further on, so it must still open.
