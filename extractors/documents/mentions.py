"""The names in a chunk that may refer to symbols. A wrong link costs more than a missing one."""

import re
from collections.abc import Iterator

from postil.extractors.documents.inline import split_code
from postil.extractors.documents.names import is_compound, is_file_name, is_literal, is_product_name
from postil.extractors.documents.outline import Passage, Role
from postil.protocol.extracted.entries import Mention, MentionForm

# Chinese, Japanese and Korean put no space around a name, so in running text their letters end one.
_LETTER = r"[^\W\u2e80-\ud7ff\uf900-\ufaff\uff00-\uffef]"
_JOINT = r"\??\.|::|->|\#"
_JOINTS = re.compile(_JOINT)
_PATH = re.compile(rf"{_LETTER}++(?:(?:\??\.|::|->){_LETTER}++)*+")
_RUN = re.compile(rf"(?:{_LETTER}|[./\\@:~%#?=&+-])++")
_HINT = re.compile(r"[_(]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]")
_NOT_TEXT = re.compile(
    r"\]\((?:[^()\[]|\([^()]*+\))*+\)|\]\[[^\[\]]*+\]|^[ \t]*+\[(?!\^)[^\[\]\n]++\]:.*|!\[[^\[\]]*+"
    r"|</?[a-z][\w-]*+(?:\s[^<>]*+)?>|\{#[^{}]*+\}",
    re.MULTILINE,
)
_URL = re.compile(r"://[!#-&(-;=?-_a-~]*+")
_NAME = r"\$?(?!\d)\w++"
_WHOLE_SPAN = re.compile(
    r"(?:(?:new|await|async|class|def|fn|func|function|struct|enum|trait|interface)\s++)?"
    rf"(?P<lead>[@&*]{{1,2}}|{_JOINT})?(?P<path>{_NAME}(?:(?:{_JOINT}){_NAME})*+)"
    r"(?:[!?]?(?P<call>\(.*\))(?:\s*+(?:->|:|=>).*)?;?|[!?]|\[\]|\s?\*{1,2})?",
    re.DOTALL,
)
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)(?:(?:::)?<[^<>()\n]*+>|\[[A-Z][^\[\]()\n]*+\])(?![\w$])")
_EMPTY_CALL_IN_CHAIN = re.compile(r"\(\)(?=\.\w)")
_DIRECTIVE_MARK = re.compile(r"\s*+(?:\.\.\s++\S++|:::)?")
_FUNCTION_POINTER = re.compile(r"\(\s*+\*\s*+(\w++)\s*+\)")
_LONGEST_SPAN = 300
_LONGEST_RUN = 200


def find_mentions(passages: list[Passage], *, rst: bool) -> list[Mention]:
    """Each distinct mention in a chunk, at the line where it first stands."""
    distinct: dict[tuple[str, str, str, bool], Mention] = {}
    for passage in passages:
        for mention in _in_passage(passage, rst):
            distinct.setdefault((mention.name, mention.qualifier, mention.form, mention.called), mention)
    return sorted(distinct.values(), key=lambda mention: mention.line)


def _in_passage(passage: Passage, rst: bool) -> Iterator[Mention]:
    role, text, line = passage
    if role is Role.CODE:
        yield from _in_text(text, "block", line)
    elif role is Role.DECLARATION:
        for number, declaration in enumerate(text.split("\n"), line):
            yield from _in_declaration(declaration, number)
    elif role in (Role.PROSE, Role.HEADING):
        prose: list[str] = []
        for piece, is_code in split_code(text, rst=rst):
            breaks = piece.count("\n")
            if is_code:
                yield from _in_span(piece, line)
            prose.append("\n" * breaks if is_code else piece)
            line += breaks
        yield from _in_text(_NOT_TEXT.sub(_blank, " ".join(prose)).replace("\\_", "_"), "prose", passage.line)


def _in_span(code: str, line: int) -> Iterator[Mention]:
    bare = _TYPE_ARGUMENTS.sub("", _TYPE_ARGUMENTS.sub("", code.strip()))
    whole = _WHOLE_SPAN.fullmatch(_EMPTY_CALL_IN_CHAIN.sub("", bare)) if len(bare) <= _LONGEST_SPAN else None
    if whole:
        parts = [part.lstrip("$") for part in _JOINTS.split(whole["path"])]
        called = bool(whole["call"])
        if not called and (is_file_name((whole["lead"] or "") + whole["path"]) or is_literal(bare)):
            return
        yield from _in_path(parts, "span", called, line + code.startswith("\n"))
        if bare == whole["path"] == code:
            return
    yield from _in_text(code, "span", line)


def _in_declaration(source: str, line: int) -> Iterator[Mention]:
    """The name that a directive such as `.. c:function:: int run(loop_t* loop)` declares."""
    signature = _FUNCTION_POINTER.sub(r" \1 ", _DIRECTIVE_MARK.sub("", source[:_LONGEST_SPAN], count=1), count=1)
    if paths := _PATH.findall(re.split(r"[(\[=<]", signature, maxsplit=1)[0]):
        called = f"{paths[-1]}(" in signature
        yield from _in_path(_JOINTS.split(paths[-1]), "span", called, line)


def _in_path(parts: list[str], form: MentionForm, called: bool, line: int) -> Iterator[Mention]:
    """The last part of a qualified name, and the earlier ones that look like types."""
    for index, part in enumerate(parts):
        is_last = index == len(parts) - 1
        if is_last or (part[0].isupper() and (not part.isupper() or is_compound(part))):
            yield Mention(part, ".".join(parts[:index]), form, called and is_last, line)


def _in_text(text: str, form: MentionForm, first_line: int) -> Iterator[Mention]:
    """The names that cannot be plain words, in text that is not one name as a whole."""
    for line, source in enumerate(text.split("\n"), first_line):
        if not _HINT.search(source):
            continue
        visible = _URL.sub("/", source)
        for run in _RUN.finditer(visible):
            after = visible[run.end() : run.end() + 2]
            may_name = len(run[0]) <= _LONGEST_RUN and (after[:1] == "(" or _HINT.search(run[0]))
            if may_name and not _is_address(run[0], after):
                yield from _in_run(run[0], after, form, line)


def _is_address(run: str, after: str) -> bool:
    """Whether the characters are a path, an e-mail address, a user's handle or a flag."""
    if after[:1] == "(":
        return False
    is_flag = run[0] == "-" and not run.startswith("->")
    return is_flag or "/" in run or "\\" in run or "@" in run[1:] or is_file_name(run.rstrip(".:?"))


def _in_run(run: str, after_run: str, form: MentionForm, line: int) -> Iterator[Mention]:
    for path in _PATH.finditer(run):
        after = run[path.end() : path.end() + 2] or after_run
        called = after[:1] == "("
        name = _without_emphasis(path[0]) if form == "prose" else path[0]
        parts = _JOINTS.split(name)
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
