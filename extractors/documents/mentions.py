"""Finding the names in a chunk that may refer to symbols.

The rules are cautious, because a wrong link costs more than a missing one.
"""

import re
from collections.abc import Iterator

from postil.extractors.documents.inline import MARKDOWN_INLINE, InlineSyntax, split_code
from postil.extractors.documents.names import is_compound, is_file_name, is_literal, is_product_name
from postil.extractors.documents.outline import LineRole, Passage
from postil.protocol.extracted.entries import Mention, MentionForm

# Chinese, Japanese and Korean put no space around a name, so in running text their letters end one.
_LETTER = r"[^\W\u2e80-\ud7ff\uf900-\ufaff\uff00-\uffef]"
_SEPARATOR = r"\??\.|::|->|\#"
_SEPARATORS = re.compile(_SEPARATOR)
_PATH = re.compile(rf"{_LETTER}++(?:(?:\??\.|::|->){_LETTER}++)*+")
_RUN = re.compile(rf"(?:{_LETTER}|[./\\@:~%#?=&+-])++")
_IDENTIFIER_HINT = re.compile(r"[_(]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]")
_NOT_TEXT = re.compile(
    r"\]\((?:[^()\[]|\([^()]*+\))*+\)|\]\[[^\[\]]*+\]|^[ \t]*+\[(?!\^)[^\[\]\n]++\]:.*|!\[[^\[\]]*+"
    r"|</?[a-z][\w-]*+(?:\s[^<>]*+)?>|\{#[^{}]*+\}",
    re.MULTILINE,
)
_URL = re.compile(r"://[!#-&(-;=?-_a-~]*+")
_NAME = r"\$?(?!\d)\w++"
_WHOLE_SPAN = re.compile(
    r"(?:(?:new|await|async|class|def|fn|func|function|struct|enum|trait|interface)\s++)?"
    rf"(?P<lead>[@&*]{{1,2}}|{_SEPARATOR})?(?P<path>{_NAME}(?:(?:{_SEPARATOR}){_NAME})*+)"
    r"(?:[!?]?(?P<call>\(.*\))(?:\s*+(?:->|:|=>).*)?;?|[!?]|\[\]|\s?\*{1,2})?",
    re.DOTALL,
)
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)(?:(?:::)?<[^<>()\n]*+>|\[[A-Z][^\[\]()\n]*+\])(?![\w$])")
_EMPTY_CALL_IN_CHAIN = re.compile(r"\(\)(?=\.\w)")
_DIRECTIVE_MARK = re.compile(r"\s*+(?:\.\.\s++\S++|:::)?")
_FUNCTION_POINTER = re.compile(r"\(\s*+\*\s*+(\w++)\s*+\)")
_MAX_SPAN_CHARS = 300
_MAX_RUN_CHARS = 200


def find_mentions(passages: list[Passage], inline: InlineSyntax = MARKDOWN_INLINE) -> list[Mention]:
    """Find each distinct mention in a chunk, at the line where it first appears."""
    distinct: dict[tuple[str, str, str, bool], Mention] = {}
    for passage in passages:
        for mention in _find_in_passage(passage, inline):
            distinct.setdefault((mention.name, mention.qualifier, mention.form, mention.called), mention)
    return sorted(distinct.values(), key=lambda mention: mention.line)


def _find_in_passage(passage: Passage, inline: InlineSyntax) -> Iterator[Mention]:
    role, text, line = passage
    if role is LineRole.CODE:
        yield from _find_in_text(text, "block", line)
    elif role is LineRole.DECLARATION:
        for number, declaration in enumerate(text.split("\n"), line):
            yield from _find_in_declaration(declaration, number)
    elif role in (LineRole.PROSE, LineRole.HEADING):
        prose: list[str] = []
        for piece, is_code in split_code(text, inline):
            breaks = piece.count("\n")
            if is_code:
                yield from _find_in_span(piece, line)
            prose.append("\n" * breaks if is_code else piece)
            line += breaks
        yield from _find_in_text(_NOT_TEXT.sub(_blank, " ".join(prose)).replace("\\_", "_"), "prose", passage.line)


def _find_in_span(code: str, line: int) -> Iterator[Mention]:
    """Find the names in a code span. One that is a single name or call counts even if it is a plain word."""
    bare = _TYPE_ARGUMENTS.sub("", _TYPE_ARGUMENTS.sub("", code.strip()))
    whole = _WHOLE_SPAN.fullmatch(_EMPTY_CALL_IN_CHAIN.sub("", bare)) if len(bare) <= _MAX_SPAN_CHARS else None
    if whole:
        parts = [part.lstrip("$") for part in _SEPARATORS.split(whole["path"])]
        called = bool(whole["call"])
        if not called and (is_file_name((whole["lead"] or "") + whole["path"]) or is_literal(bare)):
            return
        name_line = line + 1 if code.startswith("\n") else line
        yield from _find_in_path(parts, "span", called, name_line)
        if bare == whole["path"] == code:
            return
    yield from _find_in_text(code, "span", line)


def _find_in_declaration(source: str, line: int) -> Iterator[Mention]:
    """Find the name that a directive such as `.. c:function:: int run(loop_t* loop)` declares."""
    signature = _FUNCTION_POINTER.sub(r" \1 ", _DIRECTIVE_MARK.sub("", source[:_MAX_SPAN_CHARS], count=1), count=1)
    if paths := _PATH.findall(re.split(r"[(\[=<]", signature, maxsplit=1)[0]):
        called = f"{paths[-1]}(" in signature
        yield from _find_in_path(_SEPARATORS.split(paths[-1]), "span", called, line)


def _find_in_path(parts: list[str], form: MentionForm, called: bool, line: int) -> Iterator[Mention]:
    """Yield the last part of a qualified name, and the earlier parts that look like types."""
    for index, part in enumerate(parts):
        is_last = index == len(parts) - 1
        if is_last or (part[0].isupper() and (not part.isupper() or is_compound(part))):
            yield Mention(part, ".".join(parts[:index]), form, called and is_last, line)


def _find_in_text(text: str, form: MentionForm, first_line: int) -> Iterator[Mention]:
    """Find the names that cannot be plain words, in text that is not one name as a whole."""
    for line, source in enumerate(text.split("\n"), first_line):
        if not _IDENTIFIER_HINT.search(source):
            continue
        visible = _URL.sub("/", source)
        for run in _RUN.finditer(visible):
            after = visible[run.end() : run.end() + 2]
            may_name = len(run[0]) <= _MAX_RUN_CHARS and (after[:1] == "(" or _IDENTIFIER_HINT.search(run[0]))
            if may_name and not _is_address(run[0], after):
                yield from _find_in_run(run[0], after, form, line)


def _is_address(run: str, after: str) -> bool:
    """Tell whether a run of characters is a path, an e-mail address, a user's handle or a flag."""
    if after[:1] == "(":
        return False
    is_flag = run[0] == "-" and not run.startswith("->")
    return is_flag or "/" in run or "\\" in run or "@" in run[1:] or is_file_name(run.rstrip(".:?"))


def _find_in_run(run: str, after_run: str, form: MentionForm, line: int) -> Iterator[Mention]:
    """Find the names in a run of characters with no spaces. `after_run` shows whether a call follows."""
    for path in _PATH.finditer(run):
        after = run[path.end() : path.end() + 2] or after_run
        called = after[:1] == "("
        name = _without_emphasis(path[0]) if form == "prose" else path[0]
        parts = _SEPARATORS.split(name)
        if not all(part and not part[0].isdigit() for part in parts) or (not called and is_file_name(name)):
            continue
        is_evident_call = after == "()" if form == "prose" else form == "block" and called and len(parts) > 1
        for index, part in enumerate(parts):
            is_last = index == len(parts) - 1
            if (is_last and is_evident_call) or (is_compound(part) and not is_product_name(part)):
                yield Mention(part, ".".join(parts[:index]), form, called and is_last, line)


def _without_emphasis(word: str) -> str:
    return word.strip("_") if word[0] == word[-1] == "_" and not word.startswith("__") else word


def _blank(match: re.Match[str]) -> str:
    return " " + "\n" * match[0].count("\n")
