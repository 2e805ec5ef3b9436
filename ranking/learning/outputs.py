"""Reading what a command printed: which lines tell of an error, and whether two errors are the same.

Only words that programs of every kind use for trouble are known here.
"""

from collections.abc import Sequence

from postil.protocol.patterns import lazy_pattern

_END_CHARS = 8000
_LINE_CHARS = 300
_LAST_LINES = 6
_MAX_LINES = 12

_COLOUR = lazy_pattern(r"\x1b\[[0-9;?]*[ -/]*[@-~]")
_TROUBLE = lazy_pattern(
    r"(?i:error\b|exception\b|\b(?:err!|fatal|panic\w*|fail(?:ed|ure|s)?|cannot|can't|couldn't|unable|denied|refused"
    r"|missing|invalid|unknown|unrecogni[sz]ed|unsupported|undefined|unexpected|illegal|rejected|requires?|required"
    r"|aborted|must|incompatible|mismatch|conflict)\b|\bno (?:such|\w+ named|rule|\w+(?: \w+)? found)"
    r"|\bnot (?:be\b|find|found|\w+ed\b|set\b|running|available|exist|a\b))|\bE[A-Z]{4,}\b|错误|失败|无法|找不到"
)
_VERDICT = lazy_pattern(
    r"^(?:[^\s\"']{1,80} ){0,2}(?:[\w.$]*(?:Error|Exception)|(?i:error|fatal|panic|err!))"
    r"(?:\[\w+\]| ?[A-Z]+\d+)?(?::| code )"
    r"|^(?:npm |\[)?(?:ERR!|ERROR|FAIL|error )|: (?:command )?not found|: No such file or directory|: \*\*\* "
    r"|BUILD FAIL|\b[1-9]\d* (?:failed|failing)\b|^(?:Found )?[1-9]\d* errors?\b|: Permission denied$"
    r"|^(?:Can't|Cannot|Could not|Unable to) |^\w+ Error at |\bcompilation (?:aborted|failed|terminated)|: FAIL$"
)
"""A line by which a program says that it has failed, and not one that merely mentions errors."""
_NOISE = lazy_pattern(
    r"(?i)^(?:\[?(?:process |command )?exit(?:ed)?(?: with)?(?: code| status)?:? -?\d+\]?$|traceback \(|at \S|file \""
    r"|raise |throw |except\b|try\b|#|\W*(?:\w+ )?warn(?:ing)?\b)|warning:|\b(?:0|no) (?:errors?|failed|failures)\b"
)
_TEST_VERDICT = lazy_pattern(
    r"(?i)\bassert|\bexpect(?:ed|\()|\b[1-9]\d* (?:tests? )?(?:failed|failing|failures?)\b|^\W*(?:fail(?:ed)?|not ok)\b"
    r"|\bfailures?[=:] ?[1-9]|\btests? failed"
)
_PASSED = lazy_pattern(r"\b[1-9]\d* (?:passed|passing)\b(?!.*\berrors\b)")
_PASSING_TROUBLE = lazy_pattern(
    r"(?i)(?<![-_])timed? ?out|ETIMEDOUT|temporar|try again|rate.?limit|too many requests"
    r"|\b(?:HTTP|status|error)\W{1,3}50[234]\b"
    r"|service unavailable|bad gateway|connection reset|ECONNRESET|EAI_AGAIN|could not resolve host"
    r"|interrupted by|KeyboardInterrupt|another \w+ process|is locked|\bbusy\b"
)
_PATH = lazy_pattern(r"(?<![\w.~@-])[\w.~@-]*+(?:[/\\][\w.@+-]+)+")
_NUMBER = lazy_pattern(r"\b(?:0x)?[a-f]*+\d[0-9a-f]*+\b")
_WORD = lazy_pattern(r"\w+")


def bound_output(output: str) -> str:
    """Return the start and the end of a long output, which is where errors are. It is cut between lines."""
    if len(output) <= 2 * _END_CHARS:
        return output
    start, end = output[:_END_CHARS], output[-_END_CHARS:]
    return f"{start.rpartition(chr(10))[0]}\n{end.partition(chr(10))[2] or end}"


def split_lines(output: str) -> list[str]:
    """Return the lines that are not blank, without colours or padding."""
    return [line for raw in _COLOUR.sub("", bound_output(output)).splitlines() if (line := raw.strip())]


def find_telling_lines(output: str) -> list[str]:
    """Return the lines that say what went wrong, the most telling first. If none does, they are the last two."""
    lines = _list_candidate_lines(output)
    return _pick_alarming(lines) or lines[-2:]


def find_alarming_lines(output: str) -> list[str]:
    """Return the lines that speak of an error, the most telling first."""
    return _pick_alarming(_list_candidate_lines(output))


def guess_failed(output: str) -> bool | None:
    """Tell from its output whether a command failed, where its exit status is unknown. Return None if in doubt."""
    lines = [line[:_LINE_CHARS] for line in split_lines(output) if not _NOISE.search(line[:_LINE_CHARS])]
    if any(_VERDICT.search(line) for line in lines[-_LAST_LINES:]):
        return True
    if lines and _PASSED.search(lines[-1]):  # Whatever trouble comes before a final pass was only a warning.
        lines = lines[-1:]
    return None if any(map(_TROUBLE.search, lines)) else False


def is_test_verdict(lines: Sequence[str]) -> bool:
    """Whether these lines report a test or check that ran and did not pass."""
    return any(_TEST_VERDICT.search(line) for line in lines)


def is_passing_trouble(lines: Sequence[str]) -> bool:
    """Whether these lines report trouble that ends by itself, such as a time-out."""
    return any(_PASSING_TROUBLE.search(line) for line in lines)


def normalize_line(line: str) -> str:
    """Reduce a line to what stays the same when its error returns: its words, without paths and numbers."""
    return " ".join(_WORD.findall(_NUMBER.sub("", _PATH.sub("", line[:_LINE_CHARS].lower()))))


def is_same_error(known: Sequence[str], lines: Sequence[str]) -> bool:
    """Whether an output's lines hold the most telling line of a known error, or most of its lines."""
    seen = {normalize_line(line) for line in lines}
    found = [text in seen for text in map(normalize_line, known) if text]
    return bool(found) and (found[0] or 2 * sum(found) > len(found))


def _list_candidate_lines(output: str) -> list[str]:
    return list(dict.fromkeys(line for line in split_lines(output) if not _NOISE.search(line[:_LINE_CHARS])))


def _pick_alarming(lines: list[str]) -> list[str]:
    verdicts = [line for line in lines if _VERDICT.search(line[:_LINE_CHARS])]
    troubles = [line for line in lines if _TROUBLE.search(line[:_LINE_CHARS]) and line not in verdicts]
    return [*_take_ends(verdicts), *_take_ends(troubles)][:_MAX_LINES]


def _take_ends(lines: list[str]) -> list[str]:
    """Keep the first and last of many lines. Some programs begin with the cause, and others end with it."""
    half = _MAX_LINES // 2
    return lines if len(lines) <= _MAX_LINES else [*lines[:half], *lines[-half:]]
