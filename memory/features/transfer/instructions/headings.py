"""Classifying an instructions file's headings and labels, in English or Chinese, by what they say of what follows.

A heading turns its list into prohibitions only if it says nothing but "never". Any other with a negation in it leaves
the decision to each sentence.
"""

import re
from enum import Enum, auto

from postil.memory.features.transfer.instructions.sentences import plain_words
from postil.protocol.stored.notes import Kind


class Stance(Enum):
    """What a heading says of the items below it."""

    RULES = auto()
    """They are rules: "Conventions"."""
    GUIDANCE = auto()
    """They are about one subject, among rules: "Errors" below "Conventions"."""
    NEUTRAL = auto()
    NOTES = auto()
    """They are facts, steps or plans: "Architecture", "Setup"."""
    FORBIDDEN = auto()
    """They are what must not be done: "Never"."""
    UNCLEAR = auto()
    """They may be meant either way: "How to avoid flaky tests", "Allowed"."""
    MISTAKES = auto()
    """They are mistakes, or their remedies: "Anti-patterns"."""
    EXAMPLES = auto()
    """They are quoted, and not said to the reader: "Bad"."""


NEGATIVE_STANCES = (Stance.FORBIDDEN, Stance.UNCLEAR, Stance.MISTAKES, Stance.EXAMPLES)

_NEGATIVE = (
    r"\b(?:never|no|not|don'?ts?|nots|cannot|forbid\w*|prohibit\w*|ban(?:ned|s)?|disallow\w*|avoid\w*|stop|without"
    r"|off.limits|restrict\w*|refrain|red lines?|taboos?|unacceptable|reject\w*|den(?:y|ied)|block(?:ed|list)"
    r"|blacklist|stay away|steer clear)\b|n't\b|禁|不[要得准许应能可允该]|避免|[勿别]|绝不|永不|红线|杜绝|拒绝"
)
_PERMISSION = (
    r"\b(?:ask|approval|permissions?|confirmation|allowed|permitted|optional|may|can|fine|ok(?:ay)?|exceptions?"
    r"|careful|caution|(?:things|what) (?:that|which|breaks?)|ways to|problems)\b"
    r"|允许|可以|可选|例外|确认|批准|询问|谨慎"
)
_EXAMPLES = (
    r"\b(?:bad(?:ly)?|wrong|incorrect|poor|worst|ugly|(?:counter-?)?examples?|samples?|invalid|rejected|myths?"
    r"|(?:deprecated|obsolete|outdated|superseded|old|former|previous|retired|removed|dropped|abandoned|archived)"
    r" (?:way|rule|style|convention|guideline)s?|alternatives considered|considered alternatives|we used to"
    r"|no longer|how to (?:break|ruin|fail))\b"
    r"|^(?:before|old|legacy|previously|formerly|cons|(?:instead of|rather than|ignore)(?: this| these)?)$"
    r"|作废|废止|反例|反面|示例|例如|错误(?:的?[做写用]法|示范)|^错误$|不好|不良|糟糕"
)
_MISTAKES = (
    r"\b(?:anti.?patterns?|mistakes?|pitfalls?|smells?|red flags?|foot.?guns?|traps?|discouraged|not recommended"
    r"|violations?|dangerous|harmful|unsafe|risky|sins|misuses?|common (?:errors|problems|issues|failures)"
    r"|failure modes|warning signs|frowned (?:up)?on|temptations?|hates?|dislikes?|pet peeves|illegal|nope)\b"
    r"|^忌$|雷区|少用|反模式|常见错误|常见问题|误区|陷阱|坏味道|不推荐|不建议|危险"
)
_UNWANTED = r"\b(?:non-goals?|out.of.scope|deprecated|obsolete|outdated|superseded|legacy)\b|废弃|过时|非目标"
_CROSS = re.compile("[❌🚫⛔✗✘✖👎🛑]")
_VERDICT = re.compile(rf"(?i)(?:{_CROSS.pattern}|[(（](?:bad|wrong|incorrect|avoid|错误|反例)[)）])$")
_THESE = r"(?:any of )?(?:this|these|the following)"
_BAN = re.compile(
    r"(?:(?:things|what|stuff) (?:that )?)?(?:(?:please|you|we|claude|(?:the )?(?:agents?|ai|assistant)) )?"
    r"(?:(?:must|should|shall|to) )?(?:absolutely |hard )?(?:never|not|don'?t'?s?|do nots?)(?: ever)?(?: to)?"
    rf"(?: do)?(?: {_THESE}(?: things)?)?(?: list)?"
    r"|(?:strictly |absolutely )?(?:forbidden|prohibited|prohibitions|banned|disallowed|not allowed)"
    r"(?: (?:actions|patterns|practices|operations|behaviou?rs?|commands|things))?"
    rf"|(?:(?:things|what|patterns|practices) to |always )?avoid(?: {_THESE}(?: \w+)?)?"
    r"|(?:绝对|严格|永远|千万)?(?:禁止|严禁|不要|不得|不准|不允许|切勿|避免|禁忌)"
    r"做?的?(?:以下|下列)?(?:事项|事情?|行为|操作|做法|项|清单|列表)?"
)
_EMPHATIC_REMARK = re.compile(r" ?[(（](?:critical|important|strict|ever|no exceptions|hard rules?|重要)[)）]$")
# "Do not skip" insists on what is listed.
_INSISTENCE = re.compile(
    r"\b(?:never|not|don't)(?: to| be)? "
    r"(?:skip(?:ped)?|forget|ignored?|break|broken|violated?|omit|miss|optional|negotiable)"
    rf"(?: {_THESE}(?: (?:rules|steps|checks))?)?(?= ?[)）,]|$)|\bno exceptions\b|\bwithout (?:exception|fail)\b"
    r"|(?:不要|不得|不可|不能|禁止|严禁|切勿|请勿|别)(?:跳过|忘记|忘了|省略|遗漏|忽略|违反)(?= ?[)）]|$)"
)
_POSITIVE = r"\b(?:always|musts?|do'?s|mandatory)\b|^required$|^do\b(?! not)|必须|务必|始终|总是|强制"
_REMEDY = r"\binstead\b|^(?:prefer(?:red)?|good|correct|better|right|recommended)\b|正确做法|正例|改为|^推荐"
_RULE_LIKE = (
    r"\b(?:rules?|conventions?|guidelines?|standards?|constraints?|polic(?:y|ies)|principles?|style|guardrails?"
    r"|best practices?|boundaries|instructions|preferences|etiquette|non-negotiables?)\b"
    r"|规则|规范|约定|准则|守则|约束|原则|风格|规矩|指导|要求|注意事项"
)
_NOTE_KINDS: dict[Kind, str] = {
    "decision": r"\b(?:decisions?|adrs?|rationale)\b|决策|决定|选型",
    "lesson": r"\b(?:lessons?|gotchas?|pitfalls?|troubleshooting|(?:known|current) issues|limitations|feedback)\b"
    r"|教训|经验|踩坑|陷阱|排错",
    "goal": r"\b(?:(?<!non-)goals?|roadmap|sprint|milestones?|todos?|to-dos?|backlog|future|ideas|plans?)\b"
    r"|目标|计划|路线图|待办|冲刺",
    "procedure": r"\b(?:how to|workflows?|procedures?|steps|set-?up|install\w*|commands|deploy\w*|releasing)\b"
    r"|流程|步骤|命令|部署|安装",
    "fact": r"\b(?:architecture|overview|structure|layout|stack|references?|about|background"
    r"|features?|benefits|status|endpoints|further reading|resources|links|see also|glossary|(?:key|important) files)\b"
    r"|架构|概述|简介|结构|技术栈|参考|功能|特性",
}
_SUBJECT = re.compile(
    r"(?:and|general|core|key|important|critical|project|repo(?:sitory)?|code|coding|development|test(?:ing)?|git"
    r"|commit|message|branch(?:es|ing)?|pull|request|pr|review|naming|formatting|lint(?:ing)?|import|type|comment|doc"
    r"|documentation|error|handling|log(?:ging)?|security|performance|dependencies|database|api|frontend|backend|ui"
    r"|build|ci|tool(?:ing)?|quality|note|tip|file|python|typescript|javascript|rust|go|java|react|css|sql)s?"
    r"|(?:通用|项目|代码|开发|测试|提交|分支|命名|格式|注释|文档|日志|安全|性能|依赖|数据库|接口|前端|后端|[与和])+"
)
MAX_HEADING_CHARS = 500


def classify_heading(heading: str, parent: Stance) -> Stance:
    """Return what a heading, or a label such as "Never:", says of what follows. `parent` is the outer stance."""
    if len(heading) > MAX_HEADING_CHARS:
        return parent if parent is Stance.EXAMPLES else Stance.UNCLEAR
    words = _normalize(heading)
    if parent is Stance.EXAMPLES or re.search(_EXAMPLES, words):
        return Stance.EXAMPLES
    if re.search(f"{_MISTAKES}|{_UNWANTED}", words):
        return Stance.MISTAKES
    if is_ban(heading):
        return Stance.FORBIDDEN
    rest = _INSISTENCE.sub("", words)
    is_positive = rest != words or re.search(_POSITIVE, re.sub(r"\bmust (?:not|never)\b", "", words))
    if re.fullmatch(r"(?:do'?s?|always) ?(?:and|&|/|vs\.?) ?(?:don'?t'?s?|do nots?|never)", words):
        return Stance.GUIDANCE
    if re.search(f"{_NEGATIVE}|{_PERMISSION}", rest) and not re.search(r"^what to \w+ instead$", rest):
        return Stance.UNCLEAR
    if _CROSS.search(heading):
        return Stance.MISTAKES
    if is_positive:
        return Stance.RULES
    if re.search(_REMEDY, words):
        return Stance.GUIDANCE
    own = None
    if re.search(_RULE_LIKE, words):
        own = Stance.RULES
    elif find_note_kind(heading):
        own = Stance.NOTES
    if parent in NEGATIVE_STANCES:
        # "Git" below "Never" narrows the subject. "Commands" there may only have been given the wrong level.
        return Stance.UNCLEAR if parent is Stance.FORBIDDEN and (own or words.startswith("why")) else parent
    return own or (Stance.GUIDANCE if parent is Stance.RULES else parent)


def is_familiar(heading: str) -> bool:
    """Whether a heading surely leaves the meaning of its items alone, as "Testing" does and "Last resorts" may not."""
    if classify_heading(heading, Stance.NEUTRAL) not in (Stance.NEUTRAL, Stance.UNCLEAR):
        return True
    return all(map(_SUBJECT.fullmatch, re.findall(r"\w+", _normalize(heading))))


def find_note_kind(heading: str) -> Kind | None:
    """Return the kind of note that a heading asks for, or None if it does not say."""
    words = _normalize(heading)
    if re.search(_MISTAKES, words):
        return "lesson"
    return next((kind for kind, pattern in _NOTE_KINDS.items() if re.search(pattern, words)), None)


def is_ban(heading: str) -> bool:
    """Whether a heading says nothing but that what follows is forbidden."""
    return _BAN.fullmatch(_EMPHATIC_REMARK.sub("", _normalize(heading))) is not None


def only_introduces(label: str) -> bool:
    """Whether a label says no more of its list than that it binds: "Always:", "Follow these rules:"."""
    words = _normalize(label)
    if re.fullmatch(rf"(?:you )?(?:(?:always|must|do|instead|必须|务必) ?)+(?:{_THESE})?", words):
        return True
    is_about_rules = re.search(_RULE_LIKE, words) and not re.search(_NEGATIVE, _INSISTENCE.sub("", words))
    return bool(is_about_rules and re.search(r"\b(?:these|following|below)\b|以下|下列|如下", words))


def marks_a_bad_example(text: str) -> bool:
    """Whether a text is struck out, or starts or ends with a cross or a label such as "Bad:"."""
    label = re.match(r"[^:：`]{1,30}(?=[:：]| [-—–] )", plain_words(text[:MAX_HEADING_CHARS]))
    if text.startswith("~~") or ("✅" not in text and _VERDICT.search(text.rstrip(". ")[-20:])):
        return True
    return bool(_CROSS.search(text[:4]) or (label and re.search(f"{_EXAMPLES}|{_MISTAKES}", label[0])))


def _normalize(heading: str) -> str:
    """Return a heading's words in lower case, without numbers or emoji before them, or punctuation after them."""
    words = re.sub(r"^[一二三四五六七八九十]+、", "", plain_words(heading[:MAX_HEADING_CHARS]))
    return re.sub(r"[^\w)）`]+$", "", words)
