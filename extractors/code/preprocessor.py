"""Rewriting valid code that a grammar cannot read, such as directives. Every offset stays where it was."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from postil.extractors.code.languages import Language
from postil.extractors.code.spans import DefinitionSpan
from postil.extractors.code.syntax import blank_out

_Span = tuple[int, int]

_DIRECTIVE = re.compile(
    rb"^[ \t]*+(?P<hash>#)[ \t]*+(?P<word>if|ifn?def|el(?:se)?if|elifn?def|else|endif|define|undef|include(?:_next)?"
    rb"|import|pragma|error|warning|line|region|endregion|nullable)\b(?P<rest>(?:\\[ \t]*+\n|.)*+)",
    re.MULTILINE,
)
_DEFINE = re.compile(rb"[ \t]++(?P<name>[\w$\x80-\xff]++)(?P<parameters>\([^()]*+\))?")
_GUARD_TEST = re.compile(rb"\s*+(?:!\s*+defined[\s(]*+)?(\w++)")
_GUARD_NAME = re.compile(rb"_(?:H|HH|HPP|HXX|INCLUDED)_*$")

_MACRO = rb"_*+[A-Z][A-Z0-9]*+_[A-Z0-9_]*+\b(?:\([^(){};]*+(?:\([^(){};]*+\)[^(){};]*+)*+\))?+"
# Each of these parses without an error, but as something else.
_TYPE_ATTRIBUTES = re.compile(
    rb"\b(?:class|struct|union)\s++((?:[A-Z_]\w++(?:\([^(){};]*+\))?\s++(?!final\b)(?=\w)){1,3})[\w:]*\w"
    rb"\s*+(?:final\s*+)?(?:\{|:(?!:))"
)
_LONE_MACRO = re.compile(
    rb"^[ \t]*+(%b)[ \t]*+(?=\n[ \t]*+(?:\n|\}|(?:class|struct|namespace|template|typedef|using|enum|public|private"
    rb"|protected)\b))" % _MACRO,
    re.MULTILINE,
)
_TRAILING_MACRO = re.compile(rb"\)\s*+(?:const\s++)?(%b)(?=\s*+(?:[{;]|override\b))" % _MACRO)
_WRAPPING_MACRO = re.compile(rb"\n(_*+[A-Z][A-Z0-9]*+_[A-Z0-9_]*+\()(?:\w++[\s*]++){1,6}\w++\([^(){};]*+\)(\))\s*+[{;]")
# `int (name)(void);` keeps a macro of that name off, and `int name OF((void));` served compilers without prototypes.
_PARENTHESISED_NAME = re.compile(rb"\n(?:\w++[ \t*]++){1,6}(\()\w++(\))[ \t]*+\(")
_PROTOTYPE_MACRO = re.compile(rb" ((?:OF|__P|PARAMS|_ANSI_ARGS_) ?\()\([^;{}]{0,2000}\)(\));")
# Lines such as `module_init(setup)`, which expand to whole declarations and so need no `;`.
_CALL_LINES = re.compile(rb"\n((?:[A-Za-z]\w*+ ?\([^(){};]*+(?:\([^(){};]*+\)[^(){};]*+)*+\)[ \t]*+\n\s*+)++)")
_PLAIN_CALL = re.compile(rb"^[a-z]\w*+ ?\(", re.MULTILINE)
_DECLARATION = re.compile(rb"(?:\w++[\s*]++){1,8}\w++\s*+(?:(?P<function>\()|[=\[{])")

_ONE_LINE_TYPE = re.compile(rb"\b(?:class|interface|object)\b.*")
_TYPE_OR_BRACE = re.compile(rb"(?<!::)\b(?:class|interface|object)\b|[{}]")


class Preprocessed(NamedTuple):
    """Source that is ready for its grammar, and the macros that it defines."""

    text: bytes
    masked: bytes
    """The same text without its comments and the contents of its strings."""
    macros: list[DefinitionSpan]


def preprocess(language: Language, source: bytes) -> Preprocessed:
    """Blank the directives and macro calls that would mislead the grammar, and add the `;` that it needs."""
    masked = language.syntax.mask(source)
    if language.terminated_members:
        source = _add_terminators(source, masked)
    if not language.directives:
        return Preprocessed(source, masked, [])
    directives = list(_DIRECTIVE.finditer(masked))
    hidden = [directive.span() for directive in directives]
    masked = _blank_spans(masked, hidden)
    hidden += _find_unreadable_branches(language, masked, directives)
    macros: list[DefinitionSpan] = []
    if language.macros:
        hidden += _find_misleading_macros(masked)
        macros += _find_macro_definitions(source, directives)
    return Preprocessed(_blank_spans(source, hidden), _blank_spans(masked, hidden), macros)


def _add_terminators(source: bytes, masked: bytes) -> bytes:
    """End the last member of a one-line type: `class A { val b = 1 }` becomes `class A { val b = 1;}`."""
    result = bytearray(source)
    for line in _ONE_LINE_TYPE.finditer(masked):
        opens_type, in_type = False, []
        for found in _TYPE_OR_BRACE.finditer(masked, *line.span()):
            if found[0] == b"{":
                in_type.append(opens_type)
            elif found[0] == b"}" and in_type and in_type.pop():
                gap = found.start() - 1
                if source[gap] in b" \t" and masked[max(gap - 80, 0) : gap].rstrip()[-1:] not in b"{;":
                    result[gap] = ord(";")
            opens_type = found[0].isalpha()
    return bytes(result)


def _blank_spans(text: bytes, spans: list[_Span]) -> bytes:
    result = bytearray(text)
    done = 0
    for start, end in sorted(spans):
        if end > done:
            result[max(start, done) : end] = blank_out(text[max(start, done) : end])
            done = end
    return bytes(result)


@dataclass
class _Conditional:
    """An `#if` that is still open."""

    branch_start: int
    disabled: bool
    has_fragment: bool = False


def _find_unreadable_branches(language: Language, masked: bytes, directives: list[re.Match[bytes]]) -> Iterator[_Span]:
    """Find the branches to hide: `#if 0`, and the second of two that each hold a part of one declaration."""
    stack: list[_Conditional] = []
    for directive in directives:
        word = directive["word"]
        if word.startswith(b"if"):
            stack.append(_Conditional(directive.end(), directive["rest"].strip() == b"0"))
        elif stack and (word == b"endif" or word.startswith(b"el")):
            conditional = stack[-1]
            span = (conditional.branch_start, directive.start())
            if conditional.disabled:
                yield span
            elif (word != b"endif" or conditional.has_fragment) and _is_fragment(language, masked[slice(*span)]):
                if conditional.has_fragment:
                    yield span
                conditional.has_fragment = True
            conditional.branch_start, conditional.disabled = directive.end(), False
            if word == b"endif":
                stack.pop()


def _is_fragment(language: Language, branch: bytes) -> bool:
    """Tell whether a branch holds only a part of a declaration or block."""
    if branch.count(b"{") != branch.count(b"}") or branch.count(b"(") != branch.count(b")"):
        return True
    return not language.syntax.optional_semicolons and branch.rstrip()[-1:] not in b";},"


def _find_misleading_macros(masked: bytes) -> Iterator[_Span]:
    """Find the macro calls that would make the grammar misread the declaration around or after them."""
    for pattern in (_TYPE_ATTRIBUTES, _TRAILING_MACRO):
        yield from (found.span(1) for found in pattern.finditer(masked) if _is_safe_to_hide(masked, found))
    for pattern in (_WRAPPING_MACRO, _PARENTHESISED_NAME, _PROTOTYPE_MACRO):
        for found in pattern.finditer(masked):
            yield from (found.span(1), found.span(2))
    for found in _LONE_MACRO.finditer(masked):
        if masked[max(found.start() - 2000, 0) : found.start()].rstrip()[-1:] not in (b",", b"=", b"("):
            yield found.span(1)
    yield from (found.span(1) for found in _CALL_LINES.finditer(masked) if _hides_declaration(masked, found))


def _hides_declaration(masked: bytes, calls: re.Match[bytes]) -> bool:
    """Tell whether these macro calls would swallow the declaration after them.

    Before a function, a macro in capitals may be its attribute or its type, and the grammar reads that well.
    """
    following = _DECLARATION.match(masked, calls.end())
    if not following or (following["function"] and not _PLAIN_CALL.search(calls[1])):
        return False
    return masked[max(calls.start() - 2000, 0) : calls.start()].rstrip()[-1:] in b";{}"


def _is_safe_to_hide(masked: bytes, found: re.Match[bytes]) -> bool:
    """Tell whether the matched capitals are a macro. In `API(int) SHOUTED_NAME(void);` they are the name."""
    line = masked[max(found.start() - 200, 0) : found.start()].rpartition(b"\n")[2]
    return found.re is _TYPE_ATTRIBUTES or not line.partition(b"(")[0].strip().replace(b" ", b"a").isupper()


def _find_macro_definitions(source: bytes, directives: list[re.Match[bytes]]) -> Iterator[DefinitionSpan]:
    for index, directive in enumerate(directives):
        found = directive["word"] == b"define" and _DEFINE.match(directive.string, *directive.span("rest"))
        if not found:
            continue
        value = directive.string[found.end() : directive.end()].rstrip()
        if index and _is_include_guard(directives[index - 1], found["name"], value.strip(), opens_file=index == 1):
            continue
        start, end = directive.start("hash"), found.end() + len(value)
        name = source[slice(*found.span("name"))].decode()
        has_value = not found["parameters"]
        yield DefinitionSpan("macro", name, found.start("name"), start, start, found.end(), end, has_value=has_value)


def _is_include_guard(previous: re.Match[bytes], name: bytes, value: bytes, *, opens_file: bool) -> bool:
    """Tell whether a `#define` is that of an include guard. `previous` is the directive before it."""
    tested = previous["word"] in (b"ifndef", b"if") and _GUARD_TEST.match(previous["rest"])
    if not tested or tested[1] != name or value not in (b"", b"1"):
        return False
    return bool(_GUARD_NAME.search(name)) or (opens_file and not value)
