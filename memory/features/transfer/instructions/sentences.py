"""Telling from its own words, in English or Chinese, whether a sentence gives an order or describes something."""

import re
from enum import IntEnum


class Force(IntEnum):
    """How surely a sentence is an order."""

    DESCRIPTION = 0
    """It says how things are: "Written in Go"."""
    FRAGMENT = 1
    """Its words do not say: "Two spaces"."""
    ACTION = 2
    """It opens with a verb that may as well name a step or a feature: "Export to PDF"."""
    ADVICE = 3
    """It opens with a verb that advises, or has "should": "Use UTC"."""
    ORDER = 4
    """It has "always", "never", "must" or "do not", said to the reader."""


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_ADVISING_VERBS = _any_of("""
    adhere aim ask avoid be consider ensure favou?r follow keep leave let maintain make match minimi[sz]e pin prefer
    preserve prioriti[sz]e put refrain remember respect reuse run stay stick treat try use validate verify write
    default\\sto throw
""")
_OTHER_VERBS = _any_of("""
    add allow annotate apply assert assume await break build bump call catch change check choose clean close co-?locate
    comment commit configure confirm convert copy cover create declare define delete deploy describe design disable do
    document edit enable escape explain export expose extend extract fail fix focus force-push format generate give go
    group guard handle hard-?code ignore implement import include indent inject install introduce limit lint load log
    look mark mention merge mix mock modify move name omit open organi[sz]e pass place prefix provide push raise read
    rebase record refactor refer register rely remove rename replace reply report require resolve respond return review
    sanitize save search send separate set share show sign skip sort specify split squash start state stop store
    suggest switch tag take tell test think touch update wait work wrap
""")
_VERB = rf"(?:{_ADVISING_VERBS}|{_OTHER_VERBS})(?![\w/-]|\.\w)"
_CHINESE_ADVICE = (
    "请(?!求)|使用(?!者|了|的|说明|方法|场景)|采用(?!了|的)"
    "|保持|遵循|遵守|确保|保证|优先(?!级)|避免|尽量|统一|注意|记得"
)
_CHINESE_ACTION = (
    "运行(?!时|环境|在|于)|执行|编写|添加|更新|检查|提交|删除|修改|创建|改用|处理|定义|先|用(?![户于来例途法])|[把将]"
)

# After "always" or "never", these show a description: "Always returns a list", "Never called directly".
_INFLECTED = r"(?:\w+[^\Wsu]s|\w+[^\We]ed|\w{3,}ing|been|built|written|sent|kept|shown|null|true|false|empty|on|off)\b"
_ORDER_WORD = rf"(?:always|never|do not|don'?t|must|make sure|be sure)(?![\w-])(?! (?!embed\b){_INFLECTED})"
_OPENING_ORDER = re.compile(
    rf"(?:(?:you|we|please) )?(?:{_ORDER_WORD}|(?:forbidden|prohibited|required|mandatory):|under no circumstances)"
    r"|请?(?:始终|总是|永远|勿|不能|不可(?![变用见能]))"
)
_INNER_ORDER = re.compile(
    rf"\b(?:must|mustn't|shall)(?![\w-])|(?:[,;:(—–]| -|\bbut|\bso|\byou|\.) ?(?:always|never|do not|don'?t) {_VERB}"
    r"|\b(?:is|are) (?:strictly )?(?:forbidden|prohibited|banned|mandatory|not (?:allowed|permitted))\b"
    r"|\bshould (?:always|never)\b"
    r"|(?<![非是])必须(?!的)|务必|(?<![被已会])禁止(?![的了])|严禁"
    r"|不得(?![不已])|不要(?![求紧])|切勿|请勿|不允许|不准(?!确)|不许"
)
_SHOUTED = re.compile(r"\b(?:ALWAYS|NEVER|DO NOT|[Dd]o NOT|DON'T)\b")
_SHOULD = re.compile(r"\bshould(?:n't)?\b|\byou (?:need|have) to\b|\b(?:belongs?|go) in\b|应该|应当|不应")
_NO = re.compile(r"no (?!longer|one|matter)")
_CONDITION = re.compile(
    r"(?:when(?:ever)?(?! to\b)|if|before|after|while|for"
    r"|in|on|during|unless|once)\b|.{0,20}(?:[前后时]$|[前后时][（(，])"
)
_LEAD = re.compile(r"(?:(?:when(?:ever)?|if|before|after|while|for|in|unless)\b[^,:]*,|[^，：]{1,20}[前后时]，?) ?")
_TOPIC = re.compile(r"[^`:：]{1,50}(?:: |：| [-—–] )")
_NOUN_TOPIC = re.compile(r"[\w-]+ [\w-]+(?: \(`x*`\))?: ")
_SUBORDINATE = re.compile(
    r"\b(?:that|which|who|what|when(?:ever)?|if|where|unless|until|because|so|as|since|before|after|while|once|how|why"
    r"|and|sure)\b|[,;:(—–，；：（]| - "
)
_FINITE_VERB = re.compile(
    r" (?:is|are|was|were|has|isn't|aren't|does|doesn't|can|will|lives?|uses|goes|contains?|provides?|handles|holds"
    r"|runs|returns|exists?|depends|consists|supports|includes|comes?|talks|serves|owns|needed)\b"
)
_DESCRIBING_START = re.compile(
    r"(?:(?:only|currently|also|mostly|fully|not|always|never) )?"
    r"(?:(?:\w+[^\We]ed|built|written|run|kept|made|split) (?:in|on|by|with|to|from|via|as|at|for|using|under|into)\b"
    r"|(?:uses|runs|has|contains|provides|handles|supports|includes|returns|requires|depends|lives|serves|exposes"
    r"|implements|manages|stores|talks|owns|this|it|there|see|the|our|we|an?(?= ))\b)"
    rf"|(?:always|never) {_INFLECTED}"
    r"|\w+s (?:use|have|run|talk|communicate|share|depend|contain|provide|handle|return|come)\b"
    r"|`[^`]*`(?: ?[:：—–(]| -|$)|\[[^\]]*\]\(|https?:|@"
    r"|[^，。]*(?:位于|基于|包含|负责|用于|提供|是一|[在于].*目录)|支持|[本该]项目|项目"
)
_CODE = re.compile(r"`[^`\n]*`")
_BOLD = re.compile(r"\*\*([^*\n]+)\*\*")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?][*_]{0,3} (?=[^a-z])|[。！？\n]")
_DECORATION = re.compile(
    r"(?:[^\w`@\[]|\d{1,3}[.)、]|(?:rule ?\d*|important|critical|warning|note|重要|注意)[*_]*[:：])*", re.IGNORECASE
)
_MAX_CHARS = 2000
"""A prompt cuts a longer rule, and the patterns here are not all linear."""


def measure_force(sentence: str) -> Force:
    """Return how surely a sentence is an order, whatever heading it is under."""
    if len(sentence) > _MAX_CHARS or sentence.rstrip("*_ ").endswith(("?", "？")):
        return Force.DESCRIPTION
    words = plain_words(sentence)
    readings = [words, *(words[lead.end() :] for pattern in (_LEAD, _TOPIC) if (lead := pattern.match(words)))]
    unquoted = re.sub(r'"[^"]*"|“[^”]*”', '""', words)
    is_shouted = not sentence.isupper() and _SHOUTED.search(mask_code(sentence))
    if any(map(_OPENING_ORDER.match, readings)) or _INNER_ORDER.search(unquoted) or is_shouted:
        return Force.ORDER
    # A short topic is a noun, whatever its first word: "State management: Provider".
    is_named = _NOUN_TOPIC.match(words) and _measure_opening(words) == Force.ACTION
    force = max(map(_measure_opening, readings[1:] if is_named else readings), default=Force.DESCRIPTION)
    if force >= Force.ACTION and re.search(rf"\band (?:always|never|do not|don't) {_VERB}", words):
        return Force.ORDER
    if _SHOULD.search(unquoted):
        return Force.ADVICE
    # After a topic, as in "Build: runs on every push", the first word is no verb.
    has_description = _is_description(readings[-1]) and not readings[-1].startswith(("`", "["))
    if (force == Force.FRAGMENT and _is_description(words)) or (
        force <= Force.ACTION and len(readings) > 1 and has_description
    ):
        return Force.DESCRIPTION
    return force


def opens_with_verb(text: str) -> bool:
    """Whether a text starts as an instruction does."""
    words = plain_words(text[:_MAX_CHARS])
    return bool(re.match(rf"(?:(?:just|only|then) )?{_VERB}|{_ORDER_WORD}|{_CHINESE_ADVICE}|{_CHINESE_ACTION}", words))


def is_condition(text: str) -> bool:
    """Whether a heading says when what is below it applies, as "Before committing" does."""
    return _CONDITION.match(plain_words(text)) is not None


def split_sentences(text: str) -> list[str]:
    """Split a text at the ends of its sentences and lines, but not in code or bold. The parts add up to the text."""
    masked = _BOLD.sub(lambda bold: f"**{bold[1].replace('. ', 'xx')}**", mask_code(text))
    ends = [match.end() for match in _SENTENCE_END.finditer(masked)]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True) if start < end]


def plain_words(text: str) -> str:
    """Return a text in lower case, without its decoration and emphasis, and with its code masked."""
    text = re.sub(r"\*|(?<![^\W_])_+|_(?![^\W_])", "", mask_code(text).replace("’", "'"))
    return " ".join(strip_decoration(text).casefold().split())


def strip_decoration(text: str) -> str:
    """Remove any emoji, number or label such as "Important:" from the start of a text."""
    return _DECORATION.sub("", text, count=1)


def mask_code(text: str) -> str:
    """Overwrite what stands between backticks, so that code is not read as words. The length stays the same."""
    return _CODE.sub(lambda code: f"`{'x' * (len(code[0]) - 2)}`", text)


def _measure_opening(words: str) -> Force:
    words = re.sub(r"^(?:please|only|just|also) ", "", words)
    if _has_finite_verb(words) and not words.startswith(("ensure", "make sure", "verify", "check", "remember")):
        return Force.FRAGMENT
    if _NO.match(words):
        return Force.ADVICE if re.search(r"\b(?:use|allowed)\b", words) else Force.ACTION
    if re.match(rf"{_ADVISING_VERBS}(?![\w/-]|\.\w| cases?\b)|{_CHINESE_ADVICE}", words):
        return Force.ADVICE
    return Force.ACTION if re.match(rf"{_VERB}(?!:)|{_CHINESE_ACTION}", words) else Force.FRAGMENT


def _is_description(words: str) -> bool:
    return _DESCRIBING_START.match(words) is not None or _has_finite_verb(words)


def _has_finite_verb(words: str) -> bool:
    """Whether the main clause has a verb such as "is", so that its first word is a noun: "Test files are generated"."""
    return _FINITE_VERB.search(_SUBORDINATE.split(words, maxsplit=1)[0]) is not None
