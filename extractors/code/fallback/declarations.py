"""Scanning the languages that declare functions as C does, with no keyword.

A call looks like such a declaration, so the scan takes one statement at a time and never enters a function's body.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from postil.extractors.code.definitions import parse_owner
from postil.extractors.code.fallback.blocks import Blocks
from postil.extractors.code.languages import Language
from postil.extractors.code.spans import DefinitionSpan
from postil.extractors.code.syntax import blank_out
from postil.protocol.extracted.entries import SymbolKind

_MAX_HEAD = 4000
_NAME = rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+"
_WORD_START = rb"(?<![\w$\x80-\xff])"
_PATH = rb"(?P<owner>(?:%b\s*+(?:<\s*+>\s*+)?(?:::|\.)\s*+){0,8})" % _NAME

_STOP = re.compile(rb"[;{}(\[]")
_GAP = re.compile(rb"(?:[\s;}]++|(?:(?:public|protected|private)(?: ++\w++)?|signals|Q_SIGNALS)\s*+:(?!:))*+")
_DECORATORS = re.compile(rb"(?:(?:@(?!interface\b)[\w.]++(?:\(\s*+\))?|\[\s*+\])\s*+)*+")
_ANGLES = re.compile(rb"<[^<>]*+>")
_OPERATOR = re.compile(rb"\boperator\b\s*+(?:\(\s*+\)|[^(]{1,80})(?=\s*+\()")
_NAMESPACE = re.compile(rb'(?:\bnamespace\b\s*+%b(?P<name>%b)?[\w\s()]*+|\bextern\s*+"\s*+"\s*+)\Z' % (_PATH, _NAME))
_TYPE = re.compile(
    rb"\b(?P<keyword>class|struct|union|interface|enum|record)\b(?:\s++(?:class|struct)\b)?\s*+"
    rb"(?:(?:\[\s*+\]|(?:__\w++|alignas)\s*+\(\s*+\))\s*+)*+(?:%b(?P<name>%b))?\s*+(?:<\s*+>\s*+)?(?P<parameters>\(\s*+\)\s*+)?"
    rb"(?:\Z|:(?!:)|(?:final|sealed|extends|implements|permits|where)\b)" % (_PATH, _NAME)
)
_ALIAS = re.compile(rb"\busing\s++(?P<name>%b)\s*+=" % _NAME)
_CALLED = re.compile(
    rb"%b%b(?P<name>operator\b_*+|~?%b)\s*+(?:<\s*+>\s*+)?\((?!\s*+\)\s*+\()" % (_WORD_START, _PATH, _NAME)
)
_MACRO_ENDING = re.compile(rb"_[A-Z]{3,}\Z")  # As in `PyAPI_FUNC`.
_POINTER_NAME = re.compile(rb"\(\s*+(?:\w++\s*+)?[*^][\s*]*+(?P<name>%b)\s*+\)" % _NAME)
_LAST_NAME = re.compile(rb"%b(?P<name>%b)\s*+(?:\[\s*+\]\s*+|\(\s*+\)\s*+)*+(?:,|\Z)" % (_WORD_START, _NAME))
_NAME_AFTER_BODY = re.compile(rb"[\s*]*+(?P<name>%b)(?=\s*+[,;])" % _NAME)
_NO_BODY_ELSEWHERE = re.compile(rb"=\s*+(?:0|default|delete)\s*+\Z|\babstract\b|=>")
_INITIALISER = re.compile(rb"\)[\w\s]*+(?P<colon>:)(?!:)")
_STATEMENT = re.compile(rb"(?:return|throw|new|else|do|case|goto|await|delete|using|import|package)\b|[.,)]")
_RESERVED = re.compile(
    rb"if|for|foreach|while|switch|catch|lock|using|return|sizeof|decltype|typeof|noexcept|throw|alignas|requires"
    rb"|explicit|static_assert|new|this|base|super|void|int|char|bool|static|public|private|protected|internal|asm"
    rb"|__\w*(?:__|declspec|pragma)|_Pragma|_Static_assert"
)
_KINDS: dict[bytes, SymbolKind] = {b"struct": "struct", b"union": "struct", b"interface": "interface", b"enum": "enum"}


class _Head(NamedTuple):
    """A statement up to its body."""

    start: int
    flat: bytes
    """Its text, with whatever is in brackets blanked."""
    stop: bytes
    """The character that ends it. Empty where it breaks off."""

    @property
    def end(self) -> int:
        """The offset of `stop`."""
        return self.start + len(self.flat)


def scan_declarations(language: Language, masked: bytes) -> Iterator[DefinitionSpan]:
    """Find the namespaces, types, aliases and functions in masked source."""
    blocks = Blocks(masked)
    offset = 0
    while (gap := _GAP.match(masked, offset)) and gap.end() < len(masked):
        head = _read_head(masked, blocks, gap.end())
        end = blocks.end(head.end) if head.stop == b"{" else head.end
        if head.stop == b";":
            end += 1
        offset = max(end, head.start + 1)
        if len(head.flat) > _MAX_HEAD:
            continue
        head = head._replace(flat=_without_type_arguments(head.flat))
        if found := _NAMESPACE.search(head.flat):
            scope_end = len(masked) if head.stop == b";" or head.end not in blocks.closers else end
            if not head.flat.startswith(b"using") and (head.stop == b"{" or not language.macros):
                yield _build_definition(language, "module", head, found, scope_end, is_symbol=False)
                offset = head.end + 1
        elif head.stop == b"{" and (found := _match_type(language, head)):
            yield from _read_types(language, masked, head, found, end)
            if found["keyword"] != b"enum" or not language.macros:
                offset = head.end + 1
        elif definition := _read_alias(language, masked, head, end) or _read_function(language, masked, head, end):
            yield definition


def _read_head(masked: bytes, blocks: Blocks, start: int) -> _Head:
    flat = bytearray()
    offset = start
    while found := _STOP.search(masked, offset):
        at, stop = found.start(), found[0]
        flat += masked[offset:at]
        if stop in b";}" or (stop == b"{" and not _opens_member_initialiser(flat)):
            return _Head(start, bytes(flat), stop)
        if at not in blocks.closers:
            return _Head(start, bytes(flat) + stop + blank_out(masked[at + 1 : blocks.indented_end(at)]), b"")
        offset = blocks.closers[at]
        flat += stop + blank_out(masked[at + 1 : offset - 1]) + masked[offset - 1 : offset]
    return _Head(start, bytes(flat) + masked[offset:].rstrip(), b"")


def _opens_member_initialiser(flat: bytearray) -> bool:
    """Tell whether the brace after `flat` is like the first one in `Point() : x{0} {}`."""
    if len(flat) > _MAX_HEAD or flat.rstrip().endswith((b")", b"}")) or re.search(rb"\b(?:where|record|class)\b", flat):
        return False
    return bool(_INITIALISER.search(flat))


def _without_type_arguments(flat: bytes) -> bytes:
    """Blank what is between angle brackets. Every offset stays where it was."""
    # An operator's symbol would be taken for a bracket or an assignment.
    flat = _OPERATOR.sub(lambda found: b"operator".ljust(len(found[0]), b"_"), flat)
    # Inner pairs become control characters, so that the pair around them matches in the next pass.
    for _ in range(6):
        flat = _ANGLES.sub(lambda found: b"\1" + b" " * (len(found[0]) - 2) + b"\2", flat)
    return re.sub(rb"\x01[ \x01\x02]*\x02", lambda found: b"<" + b" " * (len(found[0]) - 2) + b">", flat)


def _match_type(language: Language, head: _Head) -> re.Match[bytes] | None:
    found = _TYPE.search(head.flat)
    if not found or b"=" in head.flat[: found.start()] or (language.macros and found["parameters"]):
        return None
    if not found["name"] and not language.macros:
        return None  # As in `where T : class`.
    return found


def _read_types(
    language: Language, masked: bytes, head: _Head, found: re.Match[bytes], end: int
) -> Iterator[DefinitionSpan]:
    """Yield the type that `found` declares, and the name that a `typedef` gives it after its body."""
    kind = _KINDS.get(found["keyword"], "class")
    if found["name"]:
        yield _build_definition(language, kind, head, found, end)
    if b"typedef" in head.flat and (alias := _NAME_AFTER_BODY.match(masked, end)):
        name, start = alias["name"].decode(), head.start
        yield DefinitionSpan(
            "type" if found["name"] else kind, name, alias.start("name"), start, start, head.end, alias.end()
        )


def _read_alias(language: Language, masked: bytes, head: _Head, end: int) -> DefinitionSpan | None:
    found = _ALIAS.search(head.flat) if language.macros else None
    if not found and re.search(rb"\btypedef\b", head.flat):
        found = _POINTER_NAME.search(masked[head.start : head.end]) or _LAST_NAME.search(head.flat)
    return _build_definition(language, "type", head, found, end) if found else None


def _read_function(language: Language, masked: bytes, head: _Head, end: int) -> DefinitionSpan | None:
    flat = head.flat
    first = _after_decorators(flat)
    if head.stop == b"}" or _STATEMENT.match(flat, first):
        return None
    initialiser = _INITIALISER.search(flat) if b"where" not in flat else None
    stop = min(len(flat.partition(b"=")[0]), initialiser.start("colon") if initialiser else len(flat))
    calls = [
        found
        for found in _CALLED.finditer(flat, first, stop)
        if not _RESERVED.fullmatch(found["name"])
        and flat[found.start() - 1 : found.start()] != b"@"
        and not masked.startswith((b"*", b"^"), head.start + found.end())
    ]
    if not calls:
        return None
    # A name in capitals is a macro before or after the declaration, unless there is no other.
    plain = (call for call in calls if not (call["name"].isupper() or _MACRO_ENDING.search(call["name"])))
    found = next(plain, calls[-1 if calls[0].start() == first else 0])
    if not language.macros and head.stop != b"{" and found.start() == first:
        return None
    definition = _build_definition(language, "function", head, found, end)
    definition.name = " ".join(masked[slice(*_name_span(found, head))].decode().partition("\n")[0].split())
    if initialiser or b"=>" in flat:
        definition.body = head.start + stop
    if language.macros and head.stop == b";":
        definition.declared_only = not _NO_BODY_ELSEWHERE.search(flat)
    if b"delegate " in flat[: found.start()] and not language.macros:
        definition.kind = "type"
    return definition


def _build_definition(
    language: Language, kind: SymbolKind, head: _Head, found: re.Match[bytes], end: int, *, is_symbol: bool = True
) -> DefinitionSpan:
    name = (found["name"] or b"").decode()
    name_start = _name_span(found, head)[0] if name else head.start
    owner = parse_owner(language, (found.groupdict().get("owner") or b"").decode())
    first = head.start + _after_decorators(head.flat)
    return DefinitionSpan(kind, name, name_start, head.start, first, head.end, end, owner, is_symbol=is_symbol)


def _name_span(found: re.Match[bytes], head: _Head) -> tuple[int, int]:
    """Return the offsets in the file of a name that was matched within `head`."""
    return head.start + found.start("name"), head.start + found.end("name")


def _after_decorators(flat: bytes) -> int:
    found = _DECORATORS.match(flat)
    return found.end() if found else 0
