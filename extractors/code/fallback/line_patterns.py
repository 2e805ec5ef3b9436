"""Scanning the languages whose definitions begin a line with a keyword."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

from postil.extractors.code.definitions import parse_owner
from postil.extractors.code.fallback.blocks import Blocks
from postil.extractors.code.languages import Language
from postil.extractors.code.spans import VALUE_KINDS, DefinitionSpan
from postil.protocol.extracted.entries import SymbolKind

# In a pattern, a space stands for one or more blanks and `~` for any number. `TOP` is the first column.
# One with a `member` group counts only among a class's members. Their patterns follow that of the class.
_SHORTHANDS = {
    " ": r"[ \t]++",
    "~": r"[ \t]*+",
    "TOP": r"(?<![ \t])",
    "NAME": r"(?P<name>WORD)",
    "WORD": r"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+",
    "GENERICS": r"(?:<(?:[^<>\n]|<[^<>\n]*+>)*+>)?",
}
_JS = r"(?:(?:export|default|declare|abstract|async) )*+"
_JS_FUNCTION = r"(?:async~)?(?:function\b|GENERICS\((?:[^()]|\([^()]*+\)){0,500}+\)~(?::[^=\n]*+)?=>|WORD~=>)"
_JS_IS_FUNCTION = r"(?=[?!]?~(?::(?:[^=\n]|=>)*+)?=~" + _JS_FUNCTION + ")"
_RUST = r'(?:pub(?:\([^()\n]*+\))? )?(?:(?:default|async|unsafe|extern|const(?= (?:fn|unsafe)\b)|"~") )*+'
_PHP = r"(?:(?:public|protected|private|static|abstract|final|readonly) )*+"
_MODIFIERS = r"(?:(?:@WORD(?:\([^()\n]*+\))?|[a-z]++(?:\(set\))?) ){0,6}?"
_DART_TYPE = r"(?!(?:return|await|else|new|const|throw|yield|case|factory)\b)[\w.]++GENERICS\??"
_DART_HAS_BODY = r"(?=GENERICS\((?:[^()]|\([^()]*+\)){0,500}+\)~(?:a?sync\*?~)?(?:\{|=>))"
_SCALA = (
    r"(?:(?:@WORD|(?:private|protected)(?:\[\w++\])?|final|sealed|abstract|implicit|override|case|inline|opaque) )*+"
)
_ELIXIR_NAME = r"(?!unquote\b)(?P<name>WORD[?!]?)(?=[(,]|~$| (?:do|when)\b)"

_PATTERNS: dict[str, list[tuple[SymbolKind, str]]] = {
    "python": [
        ("function", r"(?:async )?def NAME"),
        ("class", r"class NAME"),
        ("variable", r"TOPNAME~(?::[^=\n]*+)?=(?!=)"),
    ],
    "ecmascript": [
        ("function", _JS + r"function(?: |~\*~)NAME"),
        ("class", _JS + r"class (?!extends\b)NAME"),
        ("interface", _JS + r"interface NAME"),
        ("enum", _JS + r"(?:const )?enum NAME"),
        ("module", _JS + r"namespace NAME(?=~\{)"),
        ("type", _JS + r"type NAME(?=~[<=])"),
        ("function", _JS + r"(?:const|let|var) NAME" + _JS_IS_FUNCTION),
        ("function", r"(?P<owner>(?:WORD\.)++)(?!exports\b)NAME(?=~=~" + _JS_FUNCTION + ")"),
        ("method", r"(?:(?:public|protected) )?abstract NAME(?=[(<])"),
        ("constant", "TOP" + _JS + r"const NAME~(?::[^=\n]*+)?=(?!~(?:require|await import)\b)"),
        (
            "method",
            r"(?:(?:public|protected|private|static|override|async|get|set) )*+\*?"
            r"(?!(?:if|for|while|switch|catch|with|function|return|await|async)\b)(?P<name>#?WORD)"
            r"(?=~GENERICS\((?:[^()]|\([^()]*+\)){0,500}+\)~(?::[^{};\n]*+)?\{)",
        ),
        (
            "method",
            r"(?P<member>)(?:(?:public|protected|private|static|override|readonly) )*+(?P<name>#?WORD)"
            + _JS_IS_FUNCTION,
        ),
    ],
    "go": [
        ("function", r"TOPfunc (?:\((?:WORD )?(?P<owner>[^()\n]*+)\)~)?NAME"),
        ("struct", r"TOPtype NAME(?=(?:\[[^\n\]]*+\])? struct\b)"),
        ("interface", r"TOPtype NAME(?=(?:\[[^\n\]]*+\])? interface\b)"),
        ("type", r"TOPtype NAME"),
        ("constant", r"TOPconst NAME"),
        ("variable", r"TOPvar (?!_ )NAME"),
    ],
    "rust": [
        ("function", _RUST + r"fn (?!\$)(?:r#)?NAME"),
        ("struct", _RUST + r"(?:struct|union) NAME"),
        ("enum", _RUST + r"enum NAME"),
        ("trait", _RUST + r"trait NAME"),
        ("type", _RUST + r"type NAME"),
        ("module", _RUST + r"mod NAME(?=~\{)"),
        ("constant", _RUST + r"(?:const|static) (?:mut |ref )?(?!_:)NAME(?=~:)"),
        ("macro", r"macro_rules!~NAME"),
        ("class", _RUST + r"impl\bGENERICS (?:[\w:]++GENERICS for )?+(?:&(?:'\w++ )?(?:mut )?)?(?P<owner>[\w:]++)"),
    ],
    "shell": [
        ("function", r"function (?P<name>[\w:.\x80-\xff-]++)"),
        ("function", r"(?P<name>[\w:.\x80-\xff-]++)(?=~\(~\))"),
        ("variable", r"TOP(?:(?:export|readonly) )?NAME="),
    ],
    "ruby": [
        ("method", r"(?:[a-z_]++ )?def (?:WORD\.)?+(?P<name>WORD[?!=]?|[^\w\s(;]++)"),
        ("class", r"class (?P<owner>(?:WORD::)*+)NAME"),
        ("module", r"module (?P<owner>(?:WORD::)*+)NAME"),
        ("constant", r"(?=[A-Z])NAME~=(?![=>\x7e])"),
    ],
    "php": [
        ("function", _PHP + r"function &?NAME"),
        ("module", r"namespace (?P<owner>[\w\\]++)"),
        ("class", _PHP + r"class NAME"),
        ("interface", r"interface NAME"),
        ("trait", r"trait NAME"),
        ("enum", r"enum NAME"),
        ("constant", _PHP + r"const (?:WORD (?!=))?NAME"),
    ],
    "kotlin": [
        ("interface", _MODIFIERS + r"interface NAME"),
        ("function", _MODIFIERS + r"fun GENERICS~(?P<owner>(?:WORDGENERICS\??\.)*+)NAME"),
        ("enum", _MODIFIERS + r"enum class NAME"),
        ("class", _MODIFIERS + r"(?:class|object) NAME"),
        ("type", _MODIFIERS + r"typealias NAME"),
        ("constant", _MODIFIERS + r"const val NAME"),
    ],
    "swift": [
        ("function", _MODIFIERS + r"func NAME"),
        ("method", _MODIFIERS + r"(?P<name>init)(?=[?!]?[(<])"),
        ("class", _MODIFIERS + r"(?:class|actor) (?!(?:var|let|func|override|subscript)\b)NAME"),
        ("struct", _MODIFIERS + r"struct NAME"),
        ("enum", _MODIFIERS + r"enum NAME"),
        ("interface", _MODIFIERS + r"protocol NAME"),
        ("type", _MODIFIERS + r"typealias NAME"),
        ("class", _MODIFIERS + r"extension (?P<owner>[\w.]++)"),
    ],
    "lua": [
        ("function", r"(?:local )?function (?P<owner>(?:WORD[.:])*+)NAME"),
        ("function", r"(?:local )?(?P<owner>(?:WORD\.)*+)NAME(?=~=~function\b)"),
    ],
    "dart": [
        ("class", r"(?:(?:abstract|base|final|interface|sealed|mixin) )*+class NAME"),
        ("trait", r"(?:base )?mixin NAME"),
        ("enum", r"enum NAME"),
        ("class", r"extension (?:type (?:const )?)?+(?!on\b)NAME"),
        ("type", r"typedef NAME(?=GENERICS~=)"),
        ("property", r"(?:static )?(?:" + _DART_TYPE + r" )?[gs]et NAME"),
        ("function", r"(?:static )?+" + _DART_TYPE + r" NAME" + _DART_HAS_BODY),
        ("constructor", r"factory (?:WORD\.)?+NAME(?=\()"),
    ],
    "scala": [
        ("function", _SCALA + r"def (?P<name>WORD|[-+*/%<>=!&|^:]++)"),
        ("class", _SCALA + r"(?:class|object) NAME"),
        ("trait", _SCALA + r"trait NAME"),
        ("enum", _SCALA + r"enum NAME"),
        ("module", r"package object NAME"),
        ("type", _SCALA + r"type NAME"),
    ],
    "elixir": [
        ("module", r"defmodule (?P<owner>(?:WORD\.)*+)NAME"),
        ("interface", r"defprotocol (?P<owner>(?:WORD\.)*+)NAME"),
        ("module", r"defimpl (?P<owner>[\w.]++), for: (?P<name>[\w.]++)"),
        ("function", r"def(?:p|delegate)? " + _ELIXIR_NAME),
        ("macro", r"def(?:macro|guard)p? " + _ELIXIR_NAME),
        ("type", r"@(?:typep?|opaque) NAME"),
    ],
}

_MAX_HEAD = 4000
_STOP = re.compile(rb"[(\[{;\n]|=>|:(?=[ \t]*+$)| = ", re.MULTILINE)
_HEAD_CONTINUES = re.compile(
    rb"\s*+(?:\{|->|[:>]|(?:where|extends|implements|throws|(?:\w++ ){0,3}constructor)\b)|(?<=[,<:])"
)
_BEFORE_TYPE_LITERAL = (b": ", b"<", b", ", b"| ", b"& ", b"= ", b"extends ", b"interface", b"]struct ", b"struct")
_DECORATOR_LINE = re.compile(rb"[ \t]*+(?=(?:@[\w.:]++(?:\((?:[^()\n]|\([^()\n]*+\))*+\))? *+)++\n|#\[.*\] *+\n)")
_FIRST_MEMBER = re.compile(rb"\{(?:[ \t]*+\n)++(?P<indent>[ \t]*+)")
_DOCSTRING = re.compile(rb':\s*+(?P<quote>")')


def scan_lines(language: Language, source: bytes, masked: bytes) -> Iterator[DefinitionSpan]:
    """Find the definitions that the language's line patterns match. On each line, the earliest pattern wins."""
    blocks = Blocks(masked)
    seen = set()
    classes = _ClassBodies(masked)
    for kind, pattern in _compile_patterns(language.patterns):
        is_for_members = "member" in pattern.groupindex
        for found in pattern.finditer(masked):
            if found.start() not in seen and (not is_for_members or classes.has_member_at(found)):
                seen.add(found.start())
                definition = _build_definition(language, kind, found, blocks)
                if kind == "module" and not definition.is_symbol and masked.startswith(b";", definition.body):
                    definition.end = len(masked)
                if not language.syntax.braces and (opening := _DOCSTRING.match(masked, definition.body)):
                    literal = language.syntax.literals.match(source, opening.start("quote"))
                    definition.docstring = literal.span() if literal else None
                if kind == "class":
                    classes.add(definition)
                yield definition


class _ClassBodies:
    """The bodies of the classes found so far, by the indentation of their members.

    Indentation tells a member from a parameter's default or a statement, even where brackets are left open.
    """

    def __init__(self, masked: bytes) -> None:
        self._masked = masked
        self._bodies_by_indent: dict[int, list[tuple[int, int]]] = {}

    def add(self, definition: DefinitionSpan) -> None:
        """Record a class's body."""
        if first := _FIRST_MEMBER.match(self._masked, definition.body):
            self._bodies_by_indent.setdefault(len(first["indent"]), []).append((definition.body, definition.end))

    def has_member_at(self, line: re.Match[bytes]) -> bool:
        """Tell whether the matched line is inside a class, and indented as its members are."""
        bodies = self._bodies_by_indent.get(line.start("head") - line.start(), [])
        index = bisect_left(bodies, (line.start(),)) - 1
        return index >= 0 and line.start() < bodies[index][1]


@cache
def _compile_patterns(key: str) -> list[tuple[SymbolKind, re.Pattern[bytes]]]:
    compiled = []
    for kind, pattern in _PATTERNS[key]:
        text = f"^~(?P<head>{pattern})"
        text = re.sub("[ ~]", lambda found: _SHORTHANDS[found[0]], text)
        for word in ("TOP", "NAME", "WORD", "GENERICS"):
            text = text.replace(word, _SHORTHANDS[word])
        compiled.append((kind, re.compile(text.encode(), re.MULTILINE)))
    return compiled


def _build_definition(language: Language, kind: SymbolKind, found: re.Match[bytes], blocks: Blocks) -> DefinitionSpan:
    masked, parts, head = found.string, found.groupdict(), found.start("head")
    name = (parts.get("name") or b"").decode()
    has_value = kind in VALUE_KINDS or kind == "type"
    body = found.end() if has_value else _find_head_end(language, masked, blocks, found.end())
    braced = language.syntax.braces and masked.startswith(b"{", body) and body in blocks.closers
    return DefinitionSpan(
        kind,
        name,
        found.start("name") if name else head,
        _first_decorator(masked, found.start(), head),
        head,
        body,
        blocks.closers[body] if braced else max(blocks.indented_end(head), body),
        parse_owner(language, (parts.get("owner") or b"").decode()),
        has_value=has_value,
        is_symbol=bool(name),
    )


def _find_head_end(language: Language, masked: bytes, blocks: Blocks, offset: int) -> int:
    """Find where the signature that goes on at `offset` ends and the body starts."""
    limit = min(offset + _MAX_HEAD, len(masked))
    seen_parameters = False
    while found := _STOP.search(masked, offset, limit):
        at, stop = found.start(), found[0]
        if stop in (b"(", b"[") or (stop == b"{" and masked.endswith(_BEFORE_TYPE_LITERAL, 0, at)):
            if at not in blocks.closers:
                return len(masked[at : at + _MAX_HEAD].partition(b"\n")[0].rstrip()) + at
            offset, seen_parameters = blocks.closers[at], seen_parameters or stop == b"("
        elif (stop == b" = " and not seen_parameters) or (
            stop in b":\n" and language.syntax.braces and _HEAD_CONTINUES.match(masked, at, limit)
        ):
            offset = found.end()
        else:
            return at
    return limit


def _first_decorator(masked: bytes, line_start: int, head: int) -> int:
    """Return the start of the decorator lines above a definition, or `head` if there are none."""
    while line_start:
        line_start = masked.rfind(b"\n", 0, line_start - 1) + 1
        if not (found := _DECORATOR_LINE.match(masked, line_start)):
            break
        head = found.end()
    return head
