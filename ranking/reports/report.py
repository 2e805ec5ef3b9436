"""Read a bug report: which of its words count and how much, and which places, names and messages it holds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from postil.protocol.extracted.records import Role
from postil.protocol.patterns import lazy_pattern
from postil.ranking import weights
from postil.ranking.query import Term, derived_terms, literal_terms
from postil.ranking.reports.cleaning import clean_lines
from postil.ranking.reports.parts import ReportParts, split_parts
from postil.ranking.reports.places import find_modules, find_paths
from postil.ranking.reports.quotes import Trigram, trigrams_of
from postil.ranking.reports.tracebacks import Frame, find_frames
from postil.ranking.words import is_cjk, split_identifier, term_id, tokens, words_of

MAX_REPORT_CHARS = 30_000
_MIN_WORDS_ON_ONE_LINE = 40
_MIN_WORDS_ON_LINES = 12
_MIN_WORDS_WITH_FRAME = 3
_MAX_QUESTION_WORDS = 100
_MAX_TERMS = 400
_MAX_NAMES = 120
_MAX_PLACE_TERMS = 100
_MIN_NAME_CHARS = 3

_CODE_SPAN = lazy_pattern(r"`([^`\n]++)`")
_REFERENCE = lazy_pattern(r"(?<![\w$])([A-Za-z_$][\w$]*+(?:(?:\.|::|#|->)[A-Za-z_$][\w$]*+)*+)(\(?)")
_NAME = lazy_pattern(r"[\w$]++")
_FAULT = lazy_pattern(
    r"\b(?:bugs?|crash\w*+|fail(?:s|ed|ing)|broken?|breaks|wrong(?:ly)?|incorrect(?:ly)?|regression|panic\w*+"
    r"|traceback|stack ?trace|segfault|segmentation fault|hangs|reproduce|(?:un)?expected(?:ly)?|instead of"
    r"|no longer|(?:do(?:es)?n['’]?t|not|stopped) work\w*+)\b|(?:error|exception|warning)(?::|\s++at [^\s(]++ ?\()"
    r"|报错|崩溃|失败|复现|异常|不正确|不生效"
)
_OPENS_QUESTION = lazy_pattern(
    r"(?i)\W*+(?:please |can you )?(?:how|what|where|which|(?:can|should|do) (?:I|we)|(?:is|are) there"
    r"|show me|tell me|look at|explain)\b|请问|怎么|怎样|如何|哪"
)
_ASKS_OF_OTHER_FILES = lazy_pattern(
    r"(?im)(?:^|[.?!] )(?:how|what|where|which)\b[^.?\n]*\b(?:tests?|docs|documentation|guide|examples?|changelog)\b"
)
_TITLE_ROLES = {
    Role.TEST: lazy_pattern(r"(?i)^\W*+(?:tests?\s*+[:(\]]|(?:add|write) (?:\w++ ){0,2}tests?\b)|\bflaky\b"),
    Role.EXAMPLE: lazy_pattern(r"(?i)^\W*+examples?\s*+[:(\]]|\bin the (?:\w++ )?example|\ban example of\b"),
    Role.DOC: lazy_pattern(
        r"(?i)^\W*+(?:(?:docs?|documentation)\s*+[:(\]]|how\b)|\b(?:typos?|readme)\b|\bin the (?:docs|guide|manual)\b"
        r"|^(?:怎么|怎样|如何|文档)"
    ),
}


class Name(NamedTuple):
    """How a report writes an identifier."""

    weight: float
    owners: frozenset[str]
    """What stands before it, in lower case: `cart` for `Cart.total`."""


class Report(NamedTuple):
    """What a report says about where to look."""

    terms: list[Term]
    """Each is weighted by how often, how early and in which part it stands."""
    ids: list[int]
    title_weights: list[float]
    """Each term's weight in the title alone."""
    frames: list[Frame]
    paths: list[str]
    """The files that it names outside any traceback."""
    modules: list[list[str]]
    """The dotted names that may start with a module, each as its parts."""
    names: dict[str, Name]
    trigrams: frozenset[Trigram]
    """Its runs of three words, by which a quoted message is found."""
    asks_for: frozenset[Role]
    """The kinds of file that its title is about, such as documents."""
    text: str

    @property
    def is_about_one_line(self) -> bool:
        """Whether it opens with its only frame, as a compiler's or a linter's message does."""
        return [frame.row for frame in self.frames] == [0]


def is_report(text: str) -> bool:
    """Tell whether a query is to be read as a report: it is long, has several lines, or holds a traceback's frame.

    A plain question is not a report, since a document or a test may be its answer.
    """
    text = text[:MAX_REPORT_CHARS].strip()
    # Chinese has no spaces, and about two characters to a word.
    words = len(text.split()) + (0 if text.isascii() else sum(map(is_cjk, text)) // 2)
    is_long = words >= (_MIN_WORDS_ON_LINES if "\n" in text else _MIN_WORDS_ON_ONE_LINE)
    if is_long and (words > _MAX_QUESTION_WORDS or not _is_plain_question(text)):
        return True
    # A bare `path:line` is looked up exactly, which a link to a line cannot be.
    may_hold_frame = "." in text and (words >= _MIN_WORDS_WITH_FRAME or "://" in text)
    return may_hold_frame and any(frame.line for frame in find_frames(clean_lines(text)))


def _is_plain_question(text: str) -> bool:
    """Tell whether a text asks about the project, with nothing pasted and nothing gone wrong."""
    if tells_of_fault(text):
        return False
    parts = split_parts(clean_lines(text))
    return not parts.pasted and bool(_OPENS_QUESTION.match(parts.title) or _ASKS_OF_OTHER_FILES.search(text))


def tells_of_fault(text: str) -> bool:
    """Tell whether a text says that something has gone wrong. A long request for new work seldom does."""
    return bool(_FAULT.search(text[:MAX_REPORT_CHARS].lower()))


def parse_report(text: str, synonyms: Sequence[Sequence[str]] = ()) -> Report:
    """Parse a report. `synonyms` are groups of phrases that mean the same."""
    text = text[:MAX_REPORT_CHARS].lstrip("\r\n")
    lines = clean_lines(text)
    parts, frames = split_parts(lines), find_frames(lines)
    # A traceback's outer frames name files and modules that have nothing to do with the fault.
    framed = {frame.row for frame in frames} if len(frames) > weights.MAX_FRAMES_AS_PATHS else set()
    unframed = "\n".join(line for row, line in enumerate(lines) if row not in framed)
    paths = find_paths(unframed)
    places = " ".join(path.rpartition("/")[2] for path in (*(frame.path for frame in frames), *paths))
    terms, title_weights = _weigh_terms(parts, places, synonyms)
    return Report(
        terms,
        [term_id(term.text) for term in terms],
        title_weights,
        frames,
        paths,
        find_modules(unframed),
        _find_names(parts),
        frozenset(trigram for line in {*parts.prose, *parts.pasted} for trigram in trigrams_of(line)),
        frozenset(role for role, pattern in _TITLE_ROLES.items() if pattern.search(parts.title)),
        text,
    )


def _weigh_terms(parts: ReportParts, places: str, synonyms: Sequence[Sequence[str]]) -> tuple[list[Term], list[float]]:
    """Return the terms, with those of the title first, and their weights in the title.

    The names of its files are always among them, if only with no weight, since that is how the files are found.
    """
    distinct: dict[str, Term] = {}
    counts: dict[str, float] = {}

    def add(term: Term, count: float) -> None:
        if len(term.text) > 1 and not term.text.isdigit():
            distinct.setdefault(term.text, term)
            counts[term.text] = counts.get(term.text, 0) + count

    for term in (*literal_terms(parts.title), *derived_terms(words_of(parts.title), synonyms)):
        add(term, weights.TITLE_WORD)
    in_title = set(distinct)
    for lines, worth in ((parts.prose, 1.0), (parts.pasted, weights.PASTED_WORD)):
        for token, count in Counter(tokens("\n".join(lines))).items():
            for term in literal_terms(token):
                add(term, worth * count)
    kept = dict(list(distinct.items())[:_MAX_TERMS])
    for term in list(dict.fromkeys(literal_terms(places)))[:_MAX_PLACE_TERMS]:
        kept.setdefault(term.text, term._replace(weight=0.0, is_literal=False))

    terms = []
    for place, (text, term) in enumerate(kept.items()):
        worth = counts.get(text, 0)
        repeated = worth * (weights.REPEATS_K1 + 1) / (worth + weights.REPEATS_K1)
        terms.append(term._replace(weight=term.weight * repeated / (1 + place / weights.HALF_WEIGHT_TERMS)))
    return terms, [term.weight * (text in in_title) for text, term in kept.items()]


def _find_names(parts: ReportParts) -> dict[str, Name]:
    """Find the words that are written as code: compound, qualified, called or in backticks."""
    names: dict[str, Name] = {}
    for lines, weight in (([parts.title, *parts.prose], 1.0), (parts.pasted, weights.PASTED_NAME)):
        for name, owner in _read_names("\n".join(lines)):
            if name in names or len(names) < _MAX_NAMES:
                known = names.get(name, Name(weight, frozenset()))
                names[name] = known._replace(owners=known.owners | {owner.lower()}) if owner else known
    return names


def _read_names(text: str) -> Iterator[tuple[str, str]]:
    """Yield each name that is written as code, with the one before it, if any."""
    in_backticks = set(_NAME.findall(" ".join(_CODE_SPAN.findall(text))))
    for reference, bracket in dict.fromkeys(_REFERENCE.findall(text)):
        chain = _NAME.findall(reference)
        if bracket or len(chain) > 1 or reference in in_backticks or len(split_identifier(reference)) > 1:
            owned = zip(chain, ["", *chain], strict=False)
            yield from ((name, owner) for name, owner in owned if len(name) >= _MIN_NAME_CHARS)
