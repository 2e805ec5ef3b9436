"""Recognise the lines that any report might hold: a form's headings and pledges, versions, settings and greetings."""

from postil.protocol.patterns import lazy_pattern
from postil.ranking.words import STOP_WORDS, words_of

_MAX_HEADING_CHARS = 120
_MAX_SECTION_WORDS = 3
_MAX_SETTING_WORDS = 7
_MAX_BARE_VALUE_WORDS = 3

_COMMON_WORDS = STOP_WORDS | {
    *("bug", "issue", "problem", "report", "feature", "request", "question", "github", "repository", "ticket"),
    *("summary", "description", "describe", "details", "overview", "context", "additional", "anything", "else"),
    *("expected", "expect", "actual", "current", "observed", "behavior", "behaviour", "result", "results", "instead"),
    *("steps", "reproduce", "reproduction", "repro", "minimal", "complete", "example", "code", "link", "see", "know"),
    *("happen", "happened", "happens", "need", "relevant", "log", "logs", "output", "screenshot", "screenshots"),
    *("checklist", "prerequisites", "solution", "alternatives", "considered", "like", "possible", "related"),
    *("environment", "version", "versions", "system", "info", "information", "platform", "os", "dependencies"),
    *("operating", "used", "using", "what", "how", "did", "you", "your", "we", "any", "d", "ve", "s"),
    *("hi", "hello", "hey", "team", "all", "there", "thanks", "thank", "lot", "please", "help", "me"),
    *("fix", "resolve", "solve", "look", "following", "below", "here"),
}
"""A line of nothing but these words says nothing about any one fault."""
_COMMON_CHINESE = lazy_pattern(
    r"问题|描述|[复重]现|步骤|[期预][望期]|实际|行为|结果|环境|版本|系统|信息|截图|日志|[你您]好|谢谢"
)

_HEADING = lazy_pattern(r"#{1,6} ++(?P<marked>.+)|\*\*(?P<bold>[^*]++)\*\*:?$|(?P<plain>[A-Z][\w ]{1,40}+):$")
_ASKS_REPORTER = lazy_pattern(r"(?i)\byour?\b.*\?")
_SETUP = lazy_pattern(r"(?i)\b(?:environment|versions?|system info\w*+|platform|OS|dependencies)\b|环境|版本")
_ENDS_WITH_SETUP = lazy_pattern(r"(?i)(?:environment|versions?|版本|环境)\W*+$")
_CHECKBOX = lazy_pattern(r"[-*] \[[ xX]\]")
_PLEDGE = lazy_pattern(
    r"(?i)\[x\]|\b(?:I|my|you|issues?|example|searched|duplicates?|latest|checked|closes|added|documented)\b|我"
)
"""A box that is ticked, or could be. The others are a list of work to do."""
_VERSION_LINE = lazy_pattern(
    r"(?i)[-*|+\s\"'`├└│─┬]*+[\w@/.\[\]-]++(?: [a-z.-]++){0,3}?[\"'`*]*+\s*+(?:[:|@=]=?)?[\s\"'`*^~]*+"
    r"(?:v?\d++\.\d[\w.+-]*+|None$)(?:[\s,\"'`|]*+$|\s++[(\[]|\s{2,}+\S)"
)
_ASSIGNMENT = lazy_pattern(r"[\w.]++ ?= ?(?:None|\d++\.\d++),?$")
_SENTENCE_OR_CALL = lazy_pattern(r"[a-z`][.?!]$|[，。？！]|[a-z]\(")
_SETTING_MARK = lazy_pattern(r"^[-*|]|[:：=\d]")


def is_heading(line: str) -> bool:
    """Tell whether a line is written as a heading, by a form or by the reporter."""
    return bool(_HEADING.match(line))


def is_form_heading(line: str, *, may_be_title: bool) -> bool:
    """Tell whether a line is a heading that a form put there. A reporter's own heading has words of its own."""
    if len(line) > _MAX_HEADING_CHARS or not (found := _HEADING.match(line)):
        return False
    own_words = len(find_own_words(line))
    if not own_words or _ASKS_REPORTER.search(line):
        return True
    if line.startswith("###") and not may_be_title:  # Forms name their sections at this depth.
        return own_words <= _MAX_SECTION_WORDS and "`" not in line
    # The one word is most often the project's name, as in "Pylint output" or "Vue version".
    return own_words == 1 and bool(_ENDS_WITH_SETUP.search(line) or (found["marked"] and not may_be_title))


def asks_for_setup(heading: str) -> bool:
    """Tell whether a form's heading asks about the reporter's machine and versions."""
    return bool(_SETUP.search(heading))


def is_boilerplate(line: str) -> bool:
    """Tell whether a line is a form's checkbox, a question left unanswered, or a package with its version."""
    if _CHECKBOX.match(line):
        return bool(_PLEDGE.search(line))
    return line == "_No response_" or bool(_VERSION_LINE.match(line) and not _ASSIGNMENT.match(line))


def is_setting(line: str) -> bool:
    """Tell whether a line under a heading such as "Environment" answers it, or goes on with the report."""
    most_words = _MAX_SETTING_WORDS if _SETTING_MARK.search(line) else _MAX_BARE_VALUE_WORDS
    return len(line.split()) <= most_words and not _SENTENCE_OR_CALL.search(line)


def find_own_words(line: str) -> list[str]:
    """Return the words of a line, without those that any report might use."""
    return [word for word in words_of(_COMMON_CHINESE.sub(" ", line)) if word not in _COMMON_WORDS]
