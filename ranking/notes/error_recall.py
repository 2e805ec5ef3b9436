"""Find the notes that describe the error in a failed command's output.

People quote errors and do not paraphrase them, so this compares wording, with no stems or synonyms. A note matches if:

1. One of its symptoms stands in any line of the output, or an error that its text quotes stands in a telling line.
2. The message of a telling line stands in its text.
3. Its text names a code that a telling line holds, and it has no symptom that says more about that code.

Paths and numbers are *details*, which may differ. But stock wording such as "No such file or directory" is the same for
unrelated faults, so it matches only with its last detail, and with no detail it matches nothing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, pairwise
from typing import NamedTuple

from postil.protocol.patterns import lazy_pattern
from postil.protocol.stored.notes import Note
from postil.ranking import recall_thresholds as thresholds
from postil.ranking.learning.outputs import find_telling_lines, guess_failed, split_lines
from postil.ranking.notes import common_words
from postil.ranking.words import STOP_WORDS, is_cjk, stem, tokens

_STOCK_WORDS = STOP_WORDS | frozenset(
    """aborted argument assert assertion attribute build cannot caused char code column command compilation connect
    connection core denied directory dumped err errno error errors exception exist exists exit exited expected fail
    failed failing fails failure fatal file find found invalid line localhost missing module name named non nonetype
    object open operation panic permission permitted process refused returned status such syntax test tests timed
    timeout traceback unable undefined unexpected unknown warning zero
    """.split()  # noqa: SIM905
)
_STOCK_WORDS |= frozenset("错误失败无法找不到没有那个文件或目录命令未权限够异常")
"""The words of errors that have nothing else in common."""
_STOCK_ERROR = lazy_pattern(
    "(type|value|key|index|range|reference|syntax|attribute|name|runtime|assertion|os|io|import|timeout|nullpointer"
    "|illegalargument|illegalstate|modulenotfound|filenotfound|permission|connectionrefused)(error|exception)|enoent"
)
_CODES_WITH_OBJECT = frozenset({"eacces", "econnrefused", "eexist", "enotfound", "eperm", "etimedout"})
"""Codes that are stock wording where the file or address is given, since that tells one fault from another."""
_CODE = lazy_pattern(r"\b(?:[A-Z]{1,6}-?\d{3,}|E(?!RRORS|X[CP]E)[A-Z]{5,}|[A-Z]{2,}(?:_[A-Z\d]+)+)\b", re.ASCII)
_LOWER_CASE_CODE = lazy_pattern(
    r"[a-z]+\d{3,}|\w+_\w+|\w{4,}(?:error|exception)|e(?:addr|conn|no|acces|perm|res)\w*|\w{13,}"
)
_DETAIL = lazy_pattern(
    r"(?<![\w.~@+-])(?:(?:[A-Z]:|[\w.~@+-]*)(?:[/\\]+(?:[^\s/\\'\":,，：]+(?=[/\\])|[\w.@+-]+))+|[\w.-]+\.[a-z]{1,4}\b)"
    r"|\b(?:0x[\da-fA-F]+|(?=[a-f]*\d)[\da-f]{7,}|v?\d+(?:\.\d+)*[a-zA-Z]{0,3})\b",
    re.ASCII,
)
"""A path, a file's name, or a number with any unit."""
_QUOTATION = lazy_pattern(r'```(.+?)```|`([^`\n]+)`|"([^"\n]+)"|[“「]([^“”「」\n]+)[”」]', re.DOTALL)
_MESSAGE_START = lazy_pattern(r"[:,\]] |[：，]")
_NAMES_COMMAND = lazy_pattern(r"(?i)\bcommand(?: failed| was)?(?: with exit code \d+)?: ")
"""A line that says which command failed and not why. Notes name commands for many reasons."""
_COMPLAINT = lazy_pattern(r"[\w./-]+: ")
"""A program's name before its message, which may have no word for trouble."""
_SENTENCE_END = lazy_pattern(r"[.;,] |[。；，]| \((?![^)]*['\"`])")
"""A remark in parentheses ends a sentence too, unless it quotes the name that the error is about."""
_NOT_PRINTED_AS_ERROR = lazy_pattern(r"^(?:[>|\d\s]*(?:raise|throw) |ok |PASS|[✓✔]|--- PASS)|\bPASSED\b")
"""Source code in a traceback, and the name of a test that passed."""


class ErrorMatch(NamedTuple):
    """A note that describes an error, and how much wording they share."""

    id: str
    weight: float


class _Wording(NamedTuple):
    """A line of an error, as it is compared."""

    words: tuple[str, ...]
    """In lower case. Each Chinese character is one."""
    details: tuple[str, ...]
    """The names of its files, and its longer numbers."""


class _Quotation(NamedTuple):
    """An error as a note gives it."""

    id: str
    wording: _Wording
    is_symptom: bool


class ErrorIndex:
    """The errors that some notes describe."""

    def __init__(self, notes: Iterable[Note]) -> None:
        self._notes = {note.id: note for note in notes}
        self._texts = {id: _join_text(note).lower() for id, note in self._notes.items()}
        self._spellings: dict[str, str] = {}
        self._all_text = "\n".join(self._texts.values())
        quotations = list(chain.from_iterable(map(_list_quotations, self._notes.values())))
        counts = Counter(key for quotation in quotations for key in _list_keys(quotation.wording))
        self._by_key: dict[str, list[_Quotation]] = defaultdict(list)
        for quotation in quotations:
            # Two keys, since a long quotation may match without one of its words.
            for key in sorted(_list_keys(quotation.wording), key=counts.__getitem__)[:2]:
                self._by_key[key].append(quotation)

    def match(self, output: str, command: str) -> list[ErrorMatch]:
        """Find the notes that describe what a failed command printed, the closest first."""
        lines = _list_lines(output)
        complaints = filter(_COMPLAINT.match, lines[-thresholds.LAST_ERROR_LINES :])
        telling = [*find_telling_lines("\n".join(lines)), *complaints]
        telling = [line[: thresholds.MAX_ERROR_LINE_CHARS] for line in dict.fromkeys(telling)]
        command_words = set(_parse(command[: thresholds.MAX_ERROR_LINE_CHARS]).words)
        matches = [
            *self._match_quotations(lines, command_words, only_symptoms=True),
            *self._match_quotations(telling, command_words, only_symptoms=False),
            *(match for line in telling for match in self._match_message(line, command_words)),
            *chain.from_iterable(map(self._match_codes, telling)),
        ]
        best: dict[str, ErrorMatch] = {}
        for match in sorted(matches, key=lambda match: -match.weight):
            best.setdefault(match.id, match)
        return list(best.values())

    def _match_quotations(
        self, lines: Sequence[str], command_words: Collection[str], *, only_symptoms: bool
    ) -> Iterator[ErrorMatch]:
        """Look for quotations in each line together with its neighbours, since a terminal may have wrapped it."""
        if not self._by_key:
            return
        wordings = list(dict.fromkeys(_parse(line[: thresholds.MAX_ERROR_LINE_CHARS]) for line in lines))
        for number, wording in enumerate(wordings):
            keys = {*wording.words, *wording.details}
            if quotations := dict.fromkeys(each for key in keys for each in self._by_key.get(key, ())):
                around = wordings[max(number - 1, 0) : number + 2]
                words = [word for each in around for word in each.words]
                printed = {*words, *pairwise(words)}
                for id, quoted, is_symptom in quotations:
                    # A path in a neighbouring line is not what the error is about.
                    details = () if set(quoted.words).isdisjoint(wording.words) else wording.details
                    weight = _weigh_quotation(quoted, printed, details, command_words)
                    if weight and (is_symptom or not only_symptoms):
                        yield ErrorMatch(id, weight)

    def _match_message(self, line: str, command_words: set[str]) -> Iterator[ErrorMatch]:
        """Find the notes whose text holds what a line says, with or without the prefixes that say who says it."""
        for message in _list_messages(line):
            weight = sum(_weigh_words(message))
            detail = _needed_detail(message)
            needed = sorted({*message.words, detail or ""}, key=len, reverse=True)
            if (
                detail is None
                or command_words.issuperset(message.words)
                or not all(word in self._all_text for word in needed)
            ):
                continue
            phrase = f" {' '.join(message.words)} "
            for id, text in self._texts.items():
                if needed[0] in text and all(word in text for word in needed) and phrase in self._spell_words(id):
                    yield ErrorMatch(id, weight)

    def _spell_words(self, id: str) -> str:
        """Return a note's words between spaces. Few notes get this far, so each is parsed on first use."""
        if id not in self._spellings:
            self._spellings[id] = f" {' '.join(_parse(self._texts[id]).words)} "
        return self._spellings[id]

    def _match_codes(self, line: str) -> Iterator[ErrorMatch]:
        for code in set(_CODE.findall(line)):
            if code.lower() in self._all_text and _weigh_word(code.lower(), has_details=True) >= thresholds.ERROR_WORD:
                for id in (id for id, text in self._texts.items() if code.lower() in text):
                    note = self._notes[id]
                    is_in_symptom = any(code in symptom for symptom in note.evidence.symptoms)
                    if not is_in_symptom and code in _CODE.findall(_join_text(note)):
                        yield ErrorMatch(id, thresholds.MIN_ERROR_WEIGHT)


def _list_lines(output: str) -> list[str]:
    """Return the distinct lines of an output that may report its error."""
    half = thresholds.MAX_OUTPUT_CHARS // 2
    kept = output if len(output) <= 2 * half else f"{output[:half]}\n{output[-half:]}"
    lines = chain.from_iterable(map(split_lines, dict.fromkeys(kept.splitlines())))
    return [line for line in lines if not _NOT_PRINTED_AS_ERROR.search(line[: thresholds.MAX_ERROR_LINE_CHARS])]


def _join_text(note: Note) -> str:
    evidence = note.evidence
    reasons = (attempt.why for attempt in evidence.attempts)
    facts = (fact.statement for fact in evidence.facts)
    parts = [note.title, *evidence.symptoms, *reasons, *facts, *note.steps, note.body]
    return "\n".join(parts)[: thresholds.MAX_SEARCHED_NOTE_CHARS]


def _list_quotations(note: Note) -> Iterator[_Quotation]:
    for symptom in note.evidence.symptoms:
        yield from (_Quotation(note.id, wording, True) for wording in _parse_quotation(symptom))
    for groups in _QUOTATION.findall(f"{note.title}\n{note.body[: thresholds.MAX_SEARCHED_NOTE_CHARS]}"):
        quoted = "".join(groups)
        if (" " in quoted or not quoted.isascii()) and guess_failed(quoted) is not False:
            yield from (_Quotation(note.id, wording, False) for wording in _parse_quotation(quoted))


@lru_cache(maxsize=8192)
def _parse_quotation(text: str) -> list[_Wording]:
    """Return the lines by which a quoted error can be recognised. Of a whole traceback, they are the telling ones."""
    lines = split_lines(text)
    lines = find_telling_lines(text)[: thresholds.MAX_QUOTED_LINES] if len(lines) > 1 else lines
    wordings = (_parse(line[: thresholds.MAX_ERROR_LINE_CHARS]) for line in lines)
    return [wording for wording in wordings if wording.words and _needed_detail(wording) is not None]


def _list_messages(line: str) -> list[_Wording]:
    """Return the ways in which a line may be quoted: from its start or after a prefix, whole or to a sentence's end."""
    if _NAMES_COMMAND.search(line):
        return []
    prefixes = islice(_MESSAGE_START.finditer(line), thresholds.MAX_MESSAGE_PREFIXES)
    rests = [line, *(line[prefix.end() :] for prefix in prefixes)]
    texts = dict.fromkeys(text for rest in rests for text in (rest, _SENTENCE_END.split(rest)[0]))
    return [message for message in map(_parse, texts) if len(message.words) >= thresholds.MIN_MESSAGE_WORDS]


def _list_keys(wording: _Wording) -> list[str]:
    """Return the words or the detail without which a quotation is unlikely to match."""
    if detail := _needed_detail(wording):
        return [detail]
    weights = dict(zip(wording.words, _weigh_words(wording), strict=True))
    heaviest = max(weights.values())
    return [word for word, weight in weights.items() if weight == heaviest]


def _parse(text: str) -> _Wording:
    names = (detail.replace("\\", "/").rpartition("/")[2].rstrip(".").lower() for detail in _DETAIL.findall(text))
    runs = tokens(_DETAIL.sub(" ", text).lower())
    words = tuple(runs) if text.isascii() else tuple(word for run in runs for word in (run if is_cjk(run) else [run]))
    return _Wording(words, tuple(name for name in names if len(name) >= thresholds.MIN_DETAIL_CHARS))


def _needed_detail(wording: _Wording) -> str | None:
    """Return the detail that must match too, which is empty if the words are enough. Return None if nothing is."""
    if sum(_weigh_words(wording)) >= thresholds.MIN_ERROR_WEIGHT:
        return ""
    return wording.details[-1] if wording.details else None


def _weigh_quotation(
    quoted: _Wording, printed: Collection[object], details: Collection[str], command_words: Collection[str]
) -> float:
    """Return the weight of what a quotation shares with the printed words and pairs, or 0 if it is another error.

    A word counts only beside one of its neighbours. One that is in the command may be absent, as in "pytest says ...".
    """
    in_pairs = {word for pair in pairwise(quoted.words) if pair in printed for word in pair}
    found = missing = 0.0
    for word, weight in zip(quoted.words, _weigh_words(quoted), strict=True):
        stands_alone = len(quoted.words) == 1 or weight in (thresholds.STOCK_WORD, thresholds.ERROR_CODE)
        if word in in_pairs or word in details or (stands_alone and word in printed):
            found += weight
        elif word not in command_words or word == quoted.words[-1]:
            # An everyday word says little by being there, but another in its place makes another error.
            missing += weight if weight == thresholds.STOCK_WORD or is_cjk(word) else max(weight, thresholds.ERROR_WORD)
    if found and (detail := _needed_detail(quoted)) and detail in details:
        found += thresholds.MIN_ERROR_WEIGHT
    is_enough = found >= thresholds.MIN_ERROR_WEIGHT
    return found if is_enough and missing <= max(thresholds.MISSING_WEIGHT, thresholds.MISSING_SHARE * found) else 0


def _weigh_words(wording: _Wording) -> list[float]:
    return [_weigh_word(word, has_details=bool(wording.details)) for word in wording.words]


@lru_cache(maxsize=20_000)
def _weigh_word(word: str, *, has_details: bool) -> float:
    if word in _STOCK_WORDS or _STOCK_ERROR.fullmatch(word) or (has_details and word in _CODES_WITH_OBJECT):
        return thresholds.STOCK_WORD
    if is_cjk(word) or len(word) == 1 or stem(word) in common_words.EVERYDAY:
        return thresholds.PLAIN_WORD
    return thresholds.ERROR_CODE if _LOWER_CASE_CODE.fullmatch(word) else thresholds.ERROR_WORD
