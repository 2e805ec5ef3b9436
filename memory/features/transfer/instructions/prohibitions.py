"""Distinguishing a `never` rule from a `must` rule.

A `never` rule is shown after the word NEVER, so the negation is removed from its own text.
"""

import re

from postil.memory.features.transfer.instructions.sentences import (
    Force,
    mask_code,
    measure_force,
    opens_with_verb,
    plain_words,
    split_sentences,
)
from postil.protocol.stored.notes import RuleKind

_MAX_CLAUSE_CHARS = 500
_NOT_NEEDED = r"\b(?:needed|required|necessary)$"
_EMPHASIS = r"[*_]{0,3}"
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
_NEGATION = re.compile(r"\b(?:not|never|no|nothing|avoid)\b|n't\b|[不勿别禁]|避免")
_RELATIVE_CLAUSE = re.compile(r"\b(?:that|which|who|when|if|where|unless|you)\b.*")
_ALTERNATIVE = re.compile(
    r"\b(?:instead|rather|prefer\w*|always|but|only)\b|[→⇒✅]|[-=]>|而|改[用为]|应|请|必须|统一|优先|一律"
)
_MAY_BE_EITHER = re.compile(
    r"(?:always|ask first|be (?:careful|aware)|ensure|remember|consider|watch out)\b|总是|确保|注意"
)
_CLAUSE_BREAK = re.compile(r"[.!?] |[;:(—–，。；：（！\n]| --? | (?=[要使]?用)")
_HARMLESS_COMMA = re.compile(r", (?=(?:even|or|nor|including|such as|especially|ever)\b|[^,]*(?:,[^,]*)* or )")


def word_rule(text: str) -> tuple[RuleKind, str]:
    """Return the kind and the body of a sentence that says for itself what is required or forbidden.

    Only a plain prohibition becomes a `never`. Any other text is a `must`, word for word, since after NEVER the second
    half of "Don't use var; use const" would read as forbidden too.
    """
    rest = _strip_prefix(_NEVER_OR_NO_PREFIX, text)
    return ("never", rest) if rest != text and _is_one_clause(rest) else ("must", text)


def word_listed_prohibition(text: str) -> tuple[RuleKind, str] | None:
    """Return the rule for an item under a heading such as "Never". Return None if it may not be what is forbidden."""
    if (rest := _strip_prefix(_ANY_NEGATIVE_PREFIX, text)) != text:
        return ("never", rest) if _is_one_clause(rest) else ("must", text)
    force, words = measure_force(split_sentences(text)[0]), plain_words(text)
    if _MAY_BE_EITHER.match(words):
        return None
    if force == Force.ORDER:
        return "must", text
    if (force == Force.DESCRIPTION and not text.startswith("`")) or re.search(r"\bshould\b", words):
        return None
    is_negated = _NEGATION.search(_RELATIVE_CLAUSE.sub("", words))
    if is_negated or "✅" in text or re.search(r"\b(?:fine|ok(?:ay)?|allowed)\b", words):
        return None
    if _ALTERNATIVE.search(words) or _has_second_instruction(text):
        return None
    return "never", text.lstrip("❌🚫 ")


def opens_with_prohibition(text: str) -> bool:
    """Whether a text starts with "never", "do not", "avoid" or the like, followed by something other than "-ing"."""
    rest = _strip_prefix(_NEVER_PREFIX, text)
    if rest == text:
        return plain_words(text).startswith(("avoid ", "避免"))
    return not re.match(r"\w{3,}ing\b", rest)


def _is_one_clause(text: str) -> bool:
    """Whether all of a text can stand after NEVER: it has no second clause, alternative or negation."""
    words = mask_code(text).replace("*", "").replace("’", "'").casefold().rstrip("_.!。！ ")
    if len(words) > _MAX_CLAUSE_CHARS or _CLAUSE_BREAK.search(words) or ", " in _HARMLESS_COMMA.sub(" ", words):
        return False
    if re.match(r"need|have to|worry|hesitate|mind\b|(?:is|are)\b|[求紧不]", words) or re.search(_NOT_NEEDED, words):
        return False
    is_negated = _NEGATION.search(_RELATIVE_CLAUSE.sub("", words))
    return not (is_negated or _ALTERNATIVE.search(words) or _has_second_instruction(text))


def _has_second_instruction(text: str) -> bool:
    clauses = re.split(rf"{_CLAUSE_BREAK.pattern}|, | and ", mask_code(text))
    return any(map(opens_with_verb, clauses[1:]))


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
